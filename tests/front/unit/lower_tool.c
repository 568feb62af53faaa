// Runs the front alone: accord-lower [--directives] FILE [PREPROCESSOR-FLAGS]
// Prints the lowered text, or what the parser made of each directive.
#include "abi/abi.h"
#include "front/lower.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Job {
  const char *path;
  Language language;
  bool fixed_form;
  char **flags; // ends in null
} Job;

static const char *output_of(const char **command, size_t *length) {
  int channel[2], status;
  posix_spawn_file_actions_t actions;
  pid_t child;
  if (pipe(channel) || posix_spawn_file_actions_init(&actions) ||
      posix_spawn_file_actions_adddup2(&actions, channel[1], STDOUT_FILENO) ||
      posix_spawn(&child, command[0], &actions, NULL, (char **)command, environ))
    return NULL;
  posix_spawn_file_actions_destroy(&actions);
  close(channel[1]);
  Text text = {0};
  char block[BUFSIZ];
  for (ssize_t count; (count = read(channel[0], block, sizeof block)) > 0;)
    text_add(&text, block, (size_t)count);
  close(channel[0]);
  *length = text_length(&text);
  return waitpid(child, &status, 0) == child && status == 0 ? text_finish(&text) : NULL;
}

static const char *preprocess(void *context, const char *path, size_t *length) {
  const Job *job = context;
  const char *c[] = {
      CLANG, "-E", "-w", "-fms-extensions", "-U_WCHAR_T_DEFINED", "-U_NATIVE_WCHAR_T_DEFINED",
      NULL};
  const char *fortran[] = {FLANG,
                           "-E",
                           "-fopenacc",
                           "-x",
                           "f95-cpp-input",
                           job->fixed_form ? "-ffixed-form" : "-ffree-form",
                           NULL};
  const char **command = NULL;
  for (const char **word = job->language == LANGUAGE_FORTRAN ? fortran : c; *word; word++)
    arrput(command, *word);
  for (char **flag = job->flags; *flag; flag++)
    arrput(command, *flag);
  arrput(command, path);
  arrput(command, NULL);
  return output_of(command, length);
}

static void print_operand(const Operand *operand) {
  printf(" {%s base=%s root=%s%s", operand->text, operand->base, operand->root,
         operand->implicit ? " implicit" : "");
  FOR_EACH (bounds, operand->bounds)
    printf(" %s..%s", bounds.lower ? bounds.lower : "", bounds.extent ? bounds.extent : "");
  printf("}");
}

static void print_clause(const Directive *directive, unsigned index) {
  Clause clause = directive->clauses[index];
  printf("  %s%s%s%s%s", clause_spelling(clause.kind), clause.zero ? " zero" : "",
         clause.readonly ? " readonly" : "", clause.force ? " force" : "",
         clause.default_none ? " none" : "");
  if (clause.devices != ACCORD_ON_ALL)
    printf(" devices=%u", clause.devices);
  if (clause.kind == CLAUSE_REDUCTION)
    printf(" operator=%d", clause.reduction);
  if (clause.dimension)
    printf(" dim=%u", clause.dimension);
  if (clause.name)
    printf(clause.name_is_string ? " \"%s\"" : " %s", clause.name);
  FOR_EACH (value, directive->values)
    if (value.clause == index)
      printf(" %s(%s)", value.is_devnum ? "devnum" : "", value.text);
  FOR_EACH (operand, directive->operands)
    if (operand.clause == index)
      print_operand(&operand);
  printf("\n");
}

static void print_directive(const Directive *directive) {
  printf("%s:%u-%u: %s%s%s%s", basename(directive->location.file), directive->location.line,
         directive->end_line, directive_spelling(directive->kind),
         directive->combined ? " combined" : "", directive->implicit ? " implicit" : "",
         directive->global ? " global" : "");
  FOR_EACH (name, directive->index_names)
    printf(" [%s]", name);
  if (directive->routine)
    printf(" routine=%s", directive->routine);
  if (directive->module)
    printf(" module=%s", directive->module);
  printf("\n");
  for (unsigned i = 0; i < arrlenu(directive->clauses); i++)
    print_clause(directive, i);
}

static Lowered lower(Job *job) {
  size_t length;
  const char *text = preprocess(job, job->path, &length);
  if (!text)
    exit(2);
  if (job->language != LANGUAGE_FORTRAN)
    return lower_c(text, length, job->path, job->language);
  FortranOptions options = {
      .fixed_form = job->fixed_form, .preprocess = preprocess, .context = job};
  for (char **flag = job->flags; *flag; flag++)
    if (after_prefix(*flag, "-I"))
      arrput(options.include_folders, *flag + 2);
  return lower_fortran(text, length, job->path, &options);
}

int main(int count, char **arguments) {
  bool directives = count > 1 && strcmp(arguments[1], "--directives") == 0;
  arguments += 1 + directives;
  if (!*arguments || !strchr(*arguments, '.')) {
    fputs("usage: accord-lower [--directives] FILE [PREPROCESSOR-FLAGS]\n", stderr);
    return 2;
  }
  const char *suffix = lower_case(strrchr(*arguments, '.'));
  Job job = {*arguments, LANGUAGE_FORTRAN, strcmp(suffix, ".f") == 0, arguments + 1};
  if (suffix[1] == 'c')
    job.language = suffix[2] ? LANGUAGE_CXX : LANGUAGE_C;
  Lowered lowered = lower(&job);
  if (diagnostic_error_count() > 0)
    return 1;
  if (directives)
    FOR_EACH (directive, lowered.directives)
      print_directive(directive);
  else if (lowered.text)
    fwrite(lowered.text, 1, lowered.length, stdout);
  return 0;
}
