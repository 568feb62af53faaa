// Fortran's scopes, and the little that the lowerer must know of the names declared in them.
#ifndef ACCORD_FRONT_FORTRAN_SCOPE_H
#define ACCORD_FRONT_FORTRAN_SCOPE_H

#include "front/fortran_source.h"
#include "front/fortran_syntax.h"

typedef struct Entity {
  const char *key;   // its name; a common block's is `/name/`
  const char *value; // a named constant's initialiser, or a common block's members
  bool optional, array;
} Entity;

typedef struct Scope {
  Form form; // of the statement that opened it
  struct Scope *parent;
  int depth;
  const char *name;
  Entity *entities; // a map
  bool has_use, has_contains, is_block_data, is_submodule;
  bool executable; // its first executable statement has been seen
  // The list of lines after its prologue, where declarations can go.
  Line **declarations;
  bool declares_markers;
  Directive **declares; // list of the declare directives that wait for their place
} Scope;

Scope *scope_open(Scope *parent, Classified statement);
// Takes note of what a specification statement declares.
void scope_declare(Scope *scope, Classified statement);
// The innermost scope that declares `name`, or null. Modules in use are not searched.
Scope *scope_declaring(Scope *scope, const char *name);
// What that scope knows; all zero if there is none.
Entity scope_find(Scope *scope, const char *name);
// The innermost scope that one of two forms opened, or null.
Scope *scope_enclosing(Scope *scope, Form one, Form other);
// Whether an assignment before the first executable statement defines a statement function.
bool scope_is_statement_function(Scope *scope, const char *assignment);
Position scope_position(const Scope *scope);

#endif
