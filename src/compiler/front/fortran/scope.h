// Fortran's scopes, and the little that the lowerer must know of the names declared in them.
#ifndef ACCORD_FRONT_FORTRAN_SCOPE_H
#define ACCORD_FRONT_FORTRAN_SCOPE_H

#include "front/fortran/source.h"
#include "front/fortran/syntax.h"

typedef struct Entity {
  const char *key;   // its name; a common block's is `/name/`
  const char *value; // a named constant's initialiser, or a common block's members
  struct FortranScope *owner;
  struct FortranScope *procedure; // its definition or interface body
  bool optional, array;
} Entity;

typedef struct Access {
  const char *key;
  bool value; // it is private
} Access;

typedef struct FortranScope {
  Form form; // of the statement that opened it
  struct FortranScope *parent;
  int depth;
  const char *name;
  const char *label; // of a procedure with `bind(c, name=...)`, or null
  Entity *entities;  // a map
  unsigned line;
  UseStatement *uses;   // list
  const char *ancestor; // of a submodule: the module, and the file of its own parent
  const char *parent_file;
  Access *access;  // a map of the names that `public` and `private` list
  bool is_private; // the other names are
  bool has_contains, is_block_data;
  bool is_block;    // a `block` construct, and not `associate` or `select`
  bool is_separate; // a procedure that starts with `module procedure`
  bool executable;  // its first executable statement has been seen
  // The list of lines after its prologue, where declarations can go.
  Line **declarations;
  bool declares_markers;
  bool hides_merge;     // the intrinsic, by a name of the user's
  Directive **declares; // list of the declare directives that wait for their place
} FortranScope;

// `parent` is null for a program unit.
FortranScope *scope_open(FortranScope *parent, Classified statement);
// Takes note of what a specification statement declares.
void scope_declare(FortranScope *scope, Classified statement);
// The innermost scope that declares `name`, or null. Modules in use are not searched.
FortranScope *scope_declaring(FortranScope *scope, const char *name);
// What that scope knows; all zero if there is none.
Entity scope_find(FortranScope *scope, const char *name);
// The innermost scope that one of two forms opened, or null.
FortranScope *scope_enclosing(FortranScope *scope, Form one, Form other);
bool scope_is_interface_body(const FortranScope *scope);
Position scope_position(const FortranScope *scope);

#endif
