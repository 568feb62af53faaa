// Flang's module files, and what the front leaves in them for the files that use a module.
#include "front/fortran/modules.h"

#include "support/arena.h"
#include "support/list.h"
#include "support/path.h"
#include "support/text.h"

#include <assert.h>
#include <string.h>

#define DECLARED "accord_declared"

const char *fortran_module_text(const FortranOptions *options, const char *module) {
  const char *name = arena_format("%s.mod", module), *path = name;
  if (!file_is_regular(path) && options->module_folder)
    path = path_join(options->module_folder, name);
  for (ptrdiff_t i = 0; i < arrlen(options->include_folders) && !file_is_regular(path); i++)
    path = path_join(options->include_folders[i], name);
  return file_text(path);
}

const char **fortran_module_uses(const char *text) {
  static const char opening[] = "\nuse ";
  const char **modules = NULL;
  for (const char *at = text; (at = strstr(at, opening));) {
    at += strlen(opening);
    arrput(modules, arena_copy(at, skip_name(at) - at));
  }
  return modules;
}

// Private constants are in the module's file too, and cannot clash with those of other modules.
void fortran_module_record(FortranScope *module, const char *constant, const char **items,
                           Location where) {
  assert(module->form == FORM_MODULE);
  Text text = {0};
  text_format(&text, "character(*),parameter%s::%s=\",", module->ancestor ? "" : ",private",
              constant);
  FOR_EACH (item, items)
    text_format(&text, "%s,", item);
  text_add_string(&text, "\"");
  Line line = {.location = where, .text = text_finish(&text)};
  arrput(*module->declarations, line);
}

const char **fortran_module_list(const char *text, const char *constant) {
  const char *opening = arena_format("::%s=\",", constant), *at = strstr(text, opening);
  const char **items = NULL;
  if (!at)
    return NULL;
  at += strlen(opening);
  for (size_t length; at[length = strcspn(at, ",\n")] == ','; at += length + 1)
    arrput(items, arena_copy(at, length));
  return items;
}

void fortran_module_record_declares(FortranScope *module) {
  assert(arrlen(module->declares) > 0);
  const char **names = NULL;
  FOR_EACH (declare, module->declares)
    FOR_EACH (operand, declare->operands)
      arrput(names, operand.root);
  fortran_module_record(module, DECLARED, names, module->declares[0]->location);
}

bool fortran_module_declares(const FortranOptions *options, const char *module, const char *name) {
  FOR_EACH_OF (declared, fortran_module_list(fortran_module_text(options, module), DECLARED))
    if (text_equals(declared, name))
      return true;
  return false;
}
