// Integer constant expressions, as in `collapse(2 * RANK)`.
#ifndef ACCORD_FRONT_DIRECTIVES_CONSTANT_H
#define ACCORD_FRONT_DIRECTIVES_CONSTANT_H

#include "front/directives/token.h"

// How the parser learns what a name stands for at the directive being parsed.
typedef struct Names {
  // The initialiser of a named constant; for `/name/`, the members of that common block, separated
  // by commas. Null if it is not known.
  const char *(*find)(void *context, const char *name);
  void *context;
} Names;

// False if the expression is no constant, or depends on what only the compiler knows.
bool constant_evaluate(Span expression, const Names *names, long *value);

#endif
