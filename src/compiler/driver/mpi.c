// Builds mpif.h and the mpi module for flang from the headers of the MPI in use.
#include "driver/mpi.h"

#include "driver/process.h"
#include "driver/workspace.h"
#include "support/arena.h"
#include "support/list.h"

#include <string.h>

#define UNUSABLE_PART "mpif-sizeof.h"

typedef struct Name {
  char *key;
  bool value;
} Name;

static bool holds_foreign_mpi(const char *folder) {
  if (!file_is_regular(path_join(folder, UNUSABLE_PART)))
    return false;
  const char *module = file_read(path_join(folder, "mpi.mod"), NULL);
  return !module || !strstr(module, "!mod$"); // how flang's modules begin
}

static const char *read_header(const char *folder, const char *name) {
  return file_text(path_join(folder, name));
}

static bool write_header(const char *theirs, const char *ours) {
  Text text = {0};
  Words lines = words_split(read_header(theirs, "mpif.h"), "\n");
  FOR_EACH (line, lines) {
    if (!strstr(line, UNUSABLE_PART))
      text_format(&text, "%s\n", line);
  }
  return file_write(path_join(ours, "mpif.h"), text_finish(&text), text_length(&text));
}

// `use mpi, only: mpi_send` needs the routines declared. They are the ones that mpi.h declares.
static bool write_module(const char *theirs, const char *path) {
  static const char DECLARATION[] = " int MPI_";
  Text text = {0};
  text_add_string(&text, "module mpi\ninclude 'mpif.h'\n");
  Name *declared = NULL; // a hash map
  for (const char *at = read_header(theirs, "mpi.h"); (at = strstr(at, DECLARATION));) {
    at += strlen(DECLARATION);
    char *name = arena_copy(at, strcspn(at, "(; \t\n"));
    if (at[strlen(name)] == '(' && shgeti(declared, name) < 0) {
      shput(declared, name, true);
      text_format(&text, "external MPI_%s\n", name);
    }
  }
  text_add_string(&text, "end module\n");
  return file_write(path, text_finish(&text), text_length(&text));
}

static bool build(const char *theirs, const char *ours) {
  const char *source = path_join(ours, "mpi.f90");
  if (!write_header(theirs, ours) || !write_module(theirs, source))
    return false;
  Words command = NULL;
  WORDS_ADD(&command, ACCORD_FLANG, "-fsyntax-only", "-w", "-I", theirs, "-J", ours, source);
  return process_show(process_run_tool(command, NULL)) == 0;
}

static bool compiles_fortran(const Options *options) {
  FOR_EACH (source, options->sources) {
    if (source->language == LANGUAGE_FORTRAN)
      return true;
  }
  return false;
}

bool mpi_adapt(Options *options) {
  FOR_EACH (theirs, options->include_folders) {
    if (!compiles_fortran(options) || !holds_foreign_mpi(theirs))
      continue;
    const char *ours = workspace_new_folder();
    Argument search = {arena_format("-I%s", ours), IN_FORTRAN | TO_COMPILER, NULL};
    arrins(options->arguments, 0, search);
    arrins(options->include_folders, 0, ours);
    return build(theirs, ours);
  }
  return true;
}
