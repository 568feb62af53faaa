// Reads the stored units of a program and its libraries, and matches imports to exports.
//
// A symbol belongs to the first unit that exports it, in the order in which the dynamic linker
// searches. That is also the routine that sim calls.
#include "driver/imports.h"

#include "driver/elf_file.h"
#include "driver/libraries.h"
#include "support/arena.h"
#include "support/list.h"

#include <string.h>

typedef struct Program {
  StoredUnit *units; // list, without repeats: the output's, and then its libraries'
  uint64_t **done;   // list of the identities of the code that is already inlined
  struct {
    const char *key;
    ptrdiff_t value; // among the units
  } *owners;
} Program;

static bool has_identity(const Program *program, uint64_t identity) {
  FOR_EACH (unit, program->units)
    if (unit.identity == identity)
      return true;
  return false;
}

static void add_unit(Program *program, StoredUnit unit) {
  FOR_EACH (symbol, unit.exports)
    if (shgeti(program->owners, symbol) < 0)
      shput(program->owners, symbol, arrlen(program->units));
  arrput(program->units, unit);
}

static void add_file(Program *program, Bytes file) {
  StoredUnit *units = stored_units_decode(elf_section(file, STORED_SECTION));
  FOR_EACH (unit, units)
    if (unit.made_from)
      arrput(program->done, unit.made_from);
    else if (!has_identity(program, unit.identity))
      add_unit(program, unit);
}

static void mark_owners(Program *program, Words symbols, bool *is_needed) {
  FOR_EACH (symbol, symbols) {
    if (shgeti(program->owners, symbol) < 0)
      continue;
    ptrdiff_t owner = shget(program->owners, symbol);
    if (is_needed[owner])
      continue;
    is_needed[owner] = true;
    mark_owners(program, program->units[owner].routine_imports, is_needed);
  }
}

static Inlining resolve(Program *program, const StoredUnit *importer) {
  bool *is_needed = arena_allocate(arrlenu(program->units) * sizeof *is_needed);
  mark_owners(program, importer->kernel_imports, is_needed);
  Inlining inlining = {.importer = importer};
  arrput(inlining.identities, importer->identity);
  for (ptrdiff_t i = 0; i < arrlen(program->units); i++) {
    const StoredUnit *unit = &program->units[i];
    if (unit == importer || is_needed[i])
      arrput(inlining.units, unit);
    if (unit != importer && is_needed[i])
      arrput(inlining.identities, unit->identity);
  }
  return inlining;
}

static bool is_done(const Program *program, const uint64_t *identities) {
  FOR_EACH (done, program->done)
    if (arrlen(done) == arrlen(identities) &&
        memcmp(done, identities, arrlenu(done) * sizeof *done) == 0)
      return true;
  return false;
}

Inlining *imports_resolve(const Options *options, const char *path) {
  Program program = {0};
  Bytes output = elf_open(path);
  add_file(&program, output);
  ptrdiff_t own = arrlen(program.units);
  Words arguments = options_select(options, options->personality, AT_LINK);
  FOR_EACH_OF (library, libraries_find(elf_needed(output), arguments))
    add_file(&program, elf_open(library));
  Inlining *inlinings = NULL;
  for (ptrdiff_t i = 0; i < (options->shared ? own : arrlen(program.units)); i++) {
    if (!program.units[i].needs_link)
      continue;
    Inlining inlining = resolve(&program, &program.units[i]);
    if (!is_done(&program, inlining.identities))
      arrput(inlinings, inlining);
  }
  return inlinings;
}
