// Reads a suppression file, and matches findings against it.
//
//   file:  'accord-suppressions 1' newline { [rule] ['#' comment] newline }
//   rule:  KIND FILE[':' LINE] [NAME]        each may hold the shell's wildcards
#include "checker/output/suppress.h"

#include "runtime/explanations/fail.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char header[] = "accord-suppressions 1";
static const char blanks[] = " \t\r\n";

typedef struct Rule {
  char *kind, *file, *line, *name; // the last two may be null
  struct Rule *next;
  char text[];
} Rule;

static Rule *rules;

static _Noreturn void refuse(const char *path, unsigned line, const char *complaint) {
  accord_fail(&(AccordCause){.site = &(AccordSite){.file = path, .line = line}},
              acc_error_invalid_argument, "%s", complaint);
}

static bool names_a_kind(const char *pattern) {
  for (int kind = 0; kind < ACCORD_FINDING_KIND_COUNT; kind++)
    if (!fnmatch(pattern, accord_finding_name(kind), 0))
      return true;
  return false;
}

static void add_rule(const char *text, const char *path, unsigned line) {
  size_t bytes = strlen(text) + 1;
  Rule *rule = accord_host_allocate(sizeof *rule + bytes);
  char *rest;
  rule->kind = strtok_r(memcpy(rule->text, text, bytes), blanks, &rest);
  rule->file = strtok_r(NULL, blanks, &rest);
  rule->name = strtok_r(NULL, blanks, &rest);
  if (!rule->file || strtok_r(NULL, blanks, &rest))
    refuse(path, line, "a suppression is written KIND FILE[:LINE] [NAME]");
  if (!names_a_kind(rule->kind))
    refuse(path, line, "this is not a kind of finding\n  help: `accord explain` lists them");
  if ((rule->line = strrchr(rule->file, ':')))
    *rule->line++ = '\0';
  rule->next = rules;
  rules = rule;
}

static bool is_header(const char *text) {
  size_t length = strlen(header);
  return !strncmp(text, header, length) && !text[length + strspn(text + length, blanks)];
}

void accord_suppress_read(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    accord_fail(NULL, acc_error_system, "cannot read the suppression file %s: %s", path,
                strerror(errno));
  char *text = NULL;
  size_t capacity = 0;
  if (getline(&text, &capacity, file) < 0 || !is_header(text))
    refuse(path, 1, "a suppression file starts with the line `accord-suppressions 1`");
  for (unsigned line = 2; !ferror(file) && getline(&text, &capacity, file) >= 0; line++) {
    text[strcspn(text, "#")] = '\0';
    if (text[strspn(text, blanks)])
      add_rule(text, path, line);
  }
  free(text);
  fclose(file);
}

// A pattern may leave out the folders at the front.
static bool matches_file(const char *pattern, const char *file) {
  if (!file)
    file = "";
  while (fnmatch(pattern, file, 0) != 0) {
    const char *slash = strchr(file, '/');
    if (!slash)
      return false;
    file = slash + 1;
  }
  return true;
}

// The name is what the headline quotes, less its final subscripts.
static bool matches_name(const char *pattern, const char *headline) {
  for (const char *open = strchr(headline, '`'), *close; open && (close = strchr(open + 1, '`'));
       open = strchr(close + 1, '`')) {
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(open + 1, "`[("), open + 1);
    if (!fnmatch(pattern, name, 0))
      return true;
  }
  return false;
}

bool accord_suppress_matches(const AccordFinding *finding) {
  char line[16];
  snprintf(line, sizeof line, "%u", finding->place.line);
  for (const Rule *rule = rules; rule; rule = rule->next)
    if (!fnmatch(rule->kind, accord_finding_name(finding->kind), 0) &&
        matches_file(rule->file, finding->place.file) &&
        (!rule->line || !fnmatch(rule->line, line, 0)) &&
        (!rule->name || matches_name(rule->name, accord_text_string(&finding->headline))))
      return true;
  return false;
}
