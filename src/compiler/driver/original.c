// Hands the user's own file to clang or flang.
#include "driver/original.h"

#include "driver/dependencies.h"
#include "driver/installation.h"
#include "driver/module.h"
#include "driver/plugin.h"
#include "driver/tool.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

static Words base_command(const Unit *unit) {
  Words command = tool_command(unit->options, unit->source->language, AT_ORIGINAL);
  if (isatty(STDERR_FILENO)) // the tool itself writes to us, and would see no terminal
    arrins(command, 1, "-fcolor-diagnostics");
  return command;
}

static Words producing_command(const Unit *unit) {
  Words command = base_command(unit);
  words_append(&command, dependencies_clang_flags(unit->options, unit->source, unit->rule));
  if (unit->options->verbose)
    WORDS_ADD(&command, "-v");
  if (unit->options->goal != GOAL_SYNTAX)
    WORDS_ADD(&command, "-o", unit->output);
  return command;
}

// The driver links by itself, so a source on its way to a program stops at its object too.
static const char *goal_flag(Goal goal) {
  assert(goal != GOAL_PREPROCESS);
  if (goal == GOAL_SYNTAX)
    return "-fsyntax-only";
  if (goal == GOAL_ASSEMBLY)
    return "-S";
  return "-c";
}

Outcome original_compile(const Unit *unit, const char *graph) {
  assert(!graph || !unit_is_fortran(unit));
  const Options *options = unit->options;
  Words command = producing_command(unit);
  WORDS_ADD(&command, goal_flag(options->goal));
  if (options->emit_llvm)
    WORDS_ADD(&command, "-emit-llvm");
  if (unit_is_fortran(unit)) // see plugin.c
    WORDS_ADD(&command, arena_format("-fpass-plugin=%s", installation_path(MODULE_LIBRARY)));
  if (options->defers_everywhere && !unit->source->is_opaque)
    WORDS_ADD(&command, arena_format("-fpass-plugin=%s", installation_path(WAITS_PLUGIN_LIBRARY)));
  if (unit_is_fortran(unit) && options->module_folder)
    WORDS_ADD(&command, "-J", options->module_folder);
  // Such files as coverage notes are named after the program, and not the temporary object.
  if (options->names_side_files && options->goal == GOAL_LINK && !unit_is_fortran(unit))
    WORDS_ADD(&command, "-dumpdir", arena_format("%s-", options->output ? options->output : "a"));
  if (graph)
    WORDS_ADD(&command, "-Xclang", "-dependency-dot", "-Xclang", graph);
  return tool_run_on_source(command, unit->source);
}

static bool has_openmp(Words command) {
  FOR_EACH (word, command)
    if (text_equals(word, "-fopenmp") || text_equals(word, "-fopenmp-simd") ||
        text_equals(word, "-fopenmp=libomp"))
      return true;
  return false;
}

// Flang keeps the directives of every kind, unless some kinds are named: then it keeps only those.
Outcome original_preprocess(const Unit *unit, bool may_have_directives) {
  assert(unit->options->goal == GOAL_PREPROCESS);
  Words command = producing_command(unit);
  Source source = *unit->source;
  WORDS_ADD(&command, "-E");
  if (unit_is_fortran(unit) && (has_openmp(command) || source.has_cuf_suffix))
    tool_keep_directives(&command, unit->options, &source);
  if (!unit_is_fortran(unit) && !source.is_opaque && may_have_directives)
    tool_expand_pragmas(&command);
  return tool_run_on_source(command, &source);
}

static bool mentions(const char *text, const char *name) {
  size_t length = strlen(name);
  for (const char *at = text; length && (at = strstr(at, name)); at++)
    if ((at == text || !is_name_character(at[-1])) && !is_name_character(at[length]))
      return true;
  return false;
}

// Clang skips directives here, and so calls a variable unused if only they use it.
static bool misjudges_use(const char *messages, Directive **directives) {
  Words lines = words_split(messages, "\n");
  FOR_EACH (line, lines) {
    const char *quote = strchr(line, '\'');
    if (!quote || !(strstr(line, "-Wunused-") || strstr(line, "-Wunneeded-")))
      continue;
    const char *name = arena_copy(quote + 1, strcspn(quote + 1, "'"));
    FOR_EACH (directive, directives) {
      if (mentions(directive->text, name))
        return true;
    }
  }
  return false;
}

static Outcome check_syntax(const Unit *unit, bool judge_use) {
  const char *modules = unit->options->module_folder;
  Words command = base_command(unit);
  WORDS_ADD(&command, "-fsyntax-only");
  if (unit_is_fortran(unit)) // the real .mod files come from the lowered text
    WORDS_ADD(&command, "-J", unit->folder, "-I", modules ? modules : ".");
  else
    WORDS_ADD(&command, "-Wno-source-uses-openacc");
  if (!judge_use)
    WORDS_ADD(&command, "-Wno-unused", "-Wno-unused-parameter", "-Wno-unused-but-set-parameter");
  return tool_run_on_source(command, unit->source);
}

Outcome original_diagnose(const Unit *unit, Directive **directives) {
  Outcome outcome = check_syntax(unit, true);
  if (!unit_is_fortran(unit) && misjudges_use(outcome.messages, directives))
    return check_syntax(unit, false);
  return outcome;
}
