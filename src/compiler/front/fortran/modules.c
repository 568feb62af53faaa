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

// Private constants are in the module's file too, and cannot clash with those of other modules.
void fortran_module_record_declares(FortranScope *module) {
  assert(module->form == FORM_MODULE && arrlen(module->declares) > 0);
  Text text = {0};
  text_format(&text, "character(*),parameter%s::" DECLARED "=\",",
              module->ancestor ? "" : ",private");
  FOR_EACH (declare, module->declares)
    FOR_EACH (operand, declare->operands)
      text_format(&text, "%s,", operand.root);
  text_add_string(&text, "\"");
  Line line = {.location = module->declares[0]->location, .text = text_finish(&text)};
  arrput(*module->declarations, line);
}

bool fortran_module_declares(const FortranOptions *options, const char *module, const char *name) {
  const char *list = strstr(fortran_module_text(options, module), "::" DECLARED "=\"");
  if (!list)
    return false;
  const char *found = strstr(list, arena_format(",%s,", name));
  return found && found < line_end(list);
}
