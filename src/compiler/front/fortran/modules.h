// Flang's module files, and what the front leaves in them for the files that use a module.
#ifndef ACCORD_FRONT_FORTRAN_MODULES_H
#define ACCORD_FRONT_FORTRAN_MODULES_H

#include "front/fortran/scope.h"

// The text of a module's file, found as flang finds it. Empty if there is none.
const char *fortran_module_text(const FortranOptions *options, const char *module);
// The modules that such a text uses, as a list.
const char **fortran_module_uses(const char *text);
// Declares a constant that takes a list of items, which have no commas, into the module's file.
void fortran_module_record(FortranScope *module, const char *constant, const char **items,
                           Location where);
// That list, from the file's text.
const char **fortran_module_list(const char *text, const char *constant);

// Declares a constant that lists the variables in the module's `declare` directives.
void fortran_module_record_declares(FortranScope *module);
// Whether that list has the name. A submodule is called `ancestor-name`, as its file is.
bool fortran_module_declares(const FortranOptions *options, const char *module, const char *name);

#endif
