// Runs the preprocessor, the lowerer, and clang or flang on the lowered text.
#include "driver/frontend.h"

#include "driver/dependencies.h"
#include "driver/installation.h"
#include "driver/original.h"
#include "driver/reword.h"
#include "driver/tool.h"
#include "front/fortran/modules.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <string.h>

typedef struct Step {
  Words command;
  Source input;
} Step;

static Outcome run(const Step *step, bool quietly) {
  Words command = NULL;
  words_append(&command, step->command);
  if (quietly)
    WORDS_ADD(&command, "-w");
  return tool_run_on_source(command, &step->input);
}

// By itself flang takes `!@acc` lines for comments, and would miss what they declare. Nor can it
// compile CUDA Fortran.
static bool original_stands_alone(const Frontend *frontend) {
  const char *text = frontend->preprocessed.text;
  if (unit_is_fortran(frontend->unit) && frontend->unit->options->cuda)
    return false;
  return !unit_is_fortran(frontend->unit) || !text || !strcasestr(text, "@acc");
}

static bool original_is_sound(Frontend *frontend) {
  if (frontend->checked_original || !original_stands_alone(frontend))
    return true;
  frontend->checked_original = true;
  return process_show(original_diagnose(frontend->unit, frontend->lowered.directives)) == 0;
}

// A step can fail on a warning that the user made an error and that only our text draws.
static bool run_step(Frontend *frontend, const Step *step) {
  Outcome outcome = run(step, false);
  frontend->has_messages |= outcome.messages[0] != '\0';
  if (outcome.status == 0)
    return true;
  if (!original_is_sound(frontend))
    return false;
  outcome = run(step, true);
  if (outcome.status != 0)
    reword_failure(outcome.messages, frontend->unit->source, frontend->lowered.directives);
  return outcome.status == 0;
}

static const char *form_flag(const Source *source) {
  return source->is_fixed_form ? "-ffixed-form" : "-ffree-form";
}

static const char *preprocessed_path(const Unit *unit) {
  return path_join(unit->folder, "preprocessed");
}

static Step preprocess_step(const Unit *unit, Source input) {
  const Source *source = unit->source;
  Words command = tool_command(unit->options, source->language, AT_PREPROCESS);
  WORDS_ADD(&command, "-E", "-o", preprocessed_path(unit));
  words_append(&command, dependencies_clang_flags(unit->options, source, unit->rule));
  if (unit_is_fortran(unit)) {
    WORDS_ADD(&command, form_flag(source), "-I", path_folder(source->name));
    tool_keep_directives(&command, unit->options, &input);
    return (Step){command, input};
  }
  tool_expand_pragmas(&command);
  // Clang does nothing when asked to preprocess what it takes for preprocessed.
  input.type = source->language == LANGUAGE_C ? "c" : "c++";
  return (Step){command, input};
}

// An included file sees the macros of the command line only if the source does.
static const char *included_type(const Source *source) {
  const char *suffix = path_suffix(source->name);
  if (source->type)
    return source->type;
  bool has_macros = strchr(suffix, 'F') || text_equals(suffix, ".fpp");
  return has_macros ? "f95-cpp-input" : "f95";
}

static const char *preprocess_included(void *context, const char *path, size_t *length) {
  const Unit *unit = ((const Frontend *)context)->unit;
  Source included = {.name = path, .path = path, .type = included_type(unit->source)};
  Step step = preprocess_step(unit, included);
  if (run(&step, true).status != 0)
    return NULL;
  return file_read(preprocessed_path(unit), length);
}

static FortranOptions fortran_options(const Unit *unit) {
  FortranOptions options = {.fixed_form = unit->source->is_fixed_form,
                            .cuda = unit->options->cuda,
                            .managed = unit->options->compile.managed,
                            .module_folder = unit->options->module_folder};
  words_append(&options.include_folders, unit->options->include_folders);
  WORDS_ADD(&options.include_folders, installation_path("include"),
            path_folder(unit->source->name));
  return options;
}

bool frontend_module_declares(const Unit *unit, const char *module, const char *name) {
  FortranOptions options = fortran_options(unit);
  return fortran_module_declares(&options, module, name);
}

static Lowered lower(Frontend *frontend) {
  const Source *source = frontend->unit->source;
  const Lowered *input = &frontend->preprocessed;
  if (!unit_is_fortran(frontend->unit))
    return lower_c(input->text, input->length, source->name, source->language);
  FortranOptions options = fortran_options(frontend->unit);
  options.preprocess = preprocess_included;
  options.context = frontend;
  return lower_fortran(input->text, input->length, source->name, &options);
}

bool frontend_lower(Frontend *frontend) {
  const Unit *unit = frontend->unit;
  assert(!frontend->preprocessed.text && !unit->source->is_opaque);
  Step step = preprocess_step(unit, *unit->source);
  if (!run_step(frontend, &step))
    return false;
  Lowered *preprocessed = &frontend->preprocessed;
  preprocessed->text = (char *)file_read(preprocessed_path(unit), &preprocessed->length);
  if (!preprocessed->text)
    diagnose_internal((Location){unit->source->name, 0, 0}, "the preprocessor left no output");
  unsigned earlier_errors = diagnostic_error_count();
  frontend->lowered = lower(frontend);
  return diagnostic_error_count() == earlier_errors;
}

static const char *lowered_path(const Unit *unit, const char *suffix) {
  const char *prefix = unit->keep_prefix ? unit->keep_prefix : path_join(unit->folder, "unit");
  return arena_format("%s.lowered%s", prefix, suffix);
}

static const char *lowered_suffix(const Source *source) {
  if (source->language == LANGUAGE_C)
    return ".i";
  if (source->language == LANGUAGE_CXX)
    return ".ii";
  return source->is_fixed_form ? ".f" : ".f90";
}

// -O2 with LLVM's passes off: -O3 would duplicate markers, and -O0 leave array intrinsics as calls.
static Words bitcode_command(const Unit *unit, Stage stage, const char *bitcode) {
  Words command = tool_command(unit->options, unit->source->language, stage);
  WORDS_ADD(&command, "-c", "-emit-llvm", "-O2", "-g", "-o", bitcode);
  if (!unit_is_fortran(unit)) {
    WORDS_ADD(&command, "-fstandalone-debug", "-Xclang", "-disable-llvm-passes");
    // Other files call a constructor or destructor by a symbol that would else be an alias, and
    // only a function gets a device version.
    WORDS_ADD(&command, "-Xclang", "-mno-constructor-aliases");
    return command;
  }
  WORDS_ADD(&command, "-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false");
  // The preprocessor writes strings with escapes: it has doubled each backslash that was none.
  if (stage == AT_LOWERED)
    WORDS_ADD(&command, "-nocpp", "-fbackslash", "-I", path_folder(unit->source->name));
  if (unit->options->module_folder)
    WORDS_ADD(&command, "-J", unit->options->module_folder);
  return command;
}

// A file with no directives comes here for the checker. C is still compiled from its preprocessed
// text, where our -O2 cannot change what the macros mean.
static bool compile_to(Frontend *frontend, const char *bitcode) {
  const Unit *unit = frontend->unit;
  if (!frontend->lowered.text && unit_is_fortran(unit))
    return run_step(frontend,
                    &(Step){bitcode_command(unit, AT_PREPROCESS, bitcode), *unit->source});
  const Lowered *input = frontend->lowered.text ? &frontend->lowered : &frontend->preprocessed;
  const char *path = lowered_path(unit, lowered_suffix(unit->source));
  Step step = {bitcode_command(unit, AT_LOWERED, bitcode), {.name = path, .path = path}};
  return file_write(path, input->text, input->length) && run_step(frontend, &step);
}

const char *frontend_make_bitcode(Frontend *frontend) {
  assert(frontend->preprocessed.text);
  const char *bitcode = lowered_path(frontend->unit, ".bc");
  if (!compile_to(frontend, bitcode) || (frontend->has_messages && !original_is_sound(frontend)))
    return NULL;
  return bitcode;
}
