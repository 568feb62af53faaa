// Carries out what the table in flags.c says of each flag.
#include "driver/actions.h"

#include "driver/dependencies.h"
#include "support/arena.h"
#include "support/list.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// Device code needs the atomics and shuffles that came with this compute capability.
enum { OLDEST_CAPABILITY = 70, MOST_REGISTERS = 255 };
enum { HIGHEST_LEVEL = 3 };

static void pass(const Use *use, unsigned scope) {
  options_add(use->options, use->word, scope);
  if (use->took_next)
    options_add(use->options, use->value, scope);
}

static const char *as_written(const Use *use) {
  if (use->took_next)
    return arena_format("%s %s", use->word, use->value);
  return use->word;
}

void use_warn_no_effect(const Use *use, const char *reason) {
  diagnose_warning(NOWHERE, "%s has no effect: %s", as_written(use), reason);
}

static void *field(const Use *use) {
  return (char *)use->options + use->number;
}

void action_pass(const Use *use) {
  pass(use, use->number);
}

void action_enable(const Use *use) {
  *(bool *)field(use) = true;
}

void action_disable(const Use *use) {
  *(bool *)field(use) = false;
}

void action_store(const Use *use) {
  *(const char **)field(use) = use->value;
}

void action_nothing(const Use *use) {
  (void)use;
}

void action_warn(const Use *use) {
  use_warn_no_effect(use, use->text);
}

void action_refuse(const Use *use) {
  diagnose_error(NOWHERE, "unknown value `%s` in %s", use->value, use->word);
  diagnose_help("the values are %s", use->text);
}

void action_goal(const Use *use) {
  if (use->number > use->options->goal)
    use->options->goal = (Goal)use->number;
}

void action_type(const Use *use) {
  use->options->input_type = text_equals(use->value, "none") ? NULL : use->value;
}

static unsigned optimization_level(const char *level) {
  if (!*level || text_equals(level, "g"))
    return 1;
  if (!is_digit(level[0])) // -Os and -Oz
    return 2;
  if (level[1])
    return HIGHEST_LEVEL;
  return MIN(level[0] - '0', HIGHEST_LEVEL);
}

// The lowered text is always compiled at -O2; the user's level decides the macros and the passes.
void action_optimize(const Use *use) {
  unsigned level = optimization_level(use->value);
  const char *by_number = arena_format("-O%u", level);
  bool is_number = is_digit(use->value[0]);
  use->options->compile.optimization = level;
  options_add(use->options, is_number ? by_number : use->word, IN_CLANG | TO_SOURCE | AT_LINK);
  options_add(use->options, by_number, IN_FORTRAN | TO_SOURCE | AT_LINK); // flang has no -Os
}

// The lowered text is always compiled with -g, and the middle drops what was not asked for.
void action_debug(const Use *use) {
  if (!starts_with(use->value, "no-") && use->value[0] != 'z')
    use->options->compile.debug_info = !text_equals(use->value, "0");
  if (starts_with(use->value, "dwarf")) // the version holds for the lowered text too
    pass(use, IN_ANY | TO_ALL);
  else
    pass(use, IN_ANY | AT_ORIGINAL | AT_LINK);
}

static unsigned language_of_standard(const char *standard) {
  if (standard[0] == 'f')
    return IN_FORTRAN;
  if (strstr(standard, "++"))
    return IN_CXX;
  return IN_C;
}

void action_standard(const Use *use) {
  pass(use, language_of_standard(use->value) | TO_COMPILER);
}

void action_quiet(const Use *use) {
  diagnostic_set_warnings(WARNINGS_HIDDEN);
  pass(use, IN_ANY | TO_ALL);
}

void action_include_folder(const Use *use) {
  arrput(use->options->include_folders, use->value);
  pass(use, use->number);
}

void action_define(const Use *use) {
  use->options->hides_text |= strstr(use->value, "acc ") || strstr(use->value, "=acc");
  pass(use, IN_ANY | TO_SOURCE);
}

void action_force_include(const Use *use) {
  use->options->hides_text = true;
  pass(use, IN_CLANG | TO_SOURCE);
}

void action_link_input(const Use *use) {
  use->options->has_linker_inputs = true;
  pass(use, IN_ANY | AT_LINK);
}

void action_link_kind(const Use *use) {
  action_enable(use);
  pass(use, IN_ANY | AT_LINK);
}

void action_depend(const Use *use) {
  Dependencies *dependencies = &use->options->dependencies;
  arrput(dependencies->flags, use->word);
  dependencies->wanted |= (use->number & DEPEND_WANTED) != 0;
  dependencies->phony |= (use->number & DEPEND_PHONY) != 0;
  if (use->number & DEPEND_ONLY) {
    dependencies->only = true;
    use->options->goal = GOAL_PREPROCESS;
  }
}

void action_depend_target(const Use *use) {
  bool needs_quoting = use->number;
  arrput(use->options->dependencies.targets,
         needs_quoting ? dependencies_quote(use->value) : use->value);
}

void action_instrument(const Use *use) {
  arrput(use->options->instrumentation, use->word);
  pass(use, IN_ANY | AT_ORIGINAL | AT_LINK);
}

void action_side_files(const Use *use) {
  use->options->names_side_files = true;
  action_instrument(use);
}

void action_form(const Use *use) {
  use->options->form = (SourceForm)use->number;
  pass(use, IN_FORTRAN | TO_SOURCE);
}

void action_device(const Use *use) {
  use->options->compile.devices |= use->number;
}

// PTX also runs on every later GPU, so that of the oldest serves them all.
void action_capability(const Use *use) {
  CompileOptions *compile = &use->options->compile;
  unsigned asked = strtoul(use->value, NULL, 10);
  if (asked < OLDEST_CAPABILITY) {
    use_warn_no_effect(use, "Accord has no code for that GPU, and builds for the current ones");
    return;
  }
  FOR_EACH (known, compile->machine_code_for)
    if (known == asked)
      return;
  arrput(compile->machine_code_for, asked);
  if (!compile->compute_capability || asked < compile->compute_capability)
    compile->compute_capability = asked;
}

void action_registers(const Use *use) {
  char *end;
  unsigned long count = strtoul(use->value, &end, 10);
  if (*end || count < 1 || count > MOST_REGISTERS)
    diagnose_error(NOWHERE, "%s needs a number from 1 to %d", use->word, MOST_REGISTERS);
  use->options->compile.max_registers = count;
}

void action_fast_functions(const Use *use) {
  use->options->compile.fast_math = use->options->compile.fast_functions = true;
}

void action_fast_math(const Use *use) {
  use->options->compile.fast_math = use->number;
  use->options->compile.fast_functions &= use->number;
  pass(use, IN_ANY | TO_ALL);
}

void action_contract(const Use *use) {
  use->options->compile.fma = !text_equals(use->value, "off");
  pass(use, IN_ANY | TO_COMPILER);
}
