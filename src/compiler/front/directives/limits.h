// The sizes past which the front refuses a file. They bound its recursion and its work.
#ifndef ACCORD_FRONT_DIRECTIVES_LIMITS_H
#define ACCORD_FRONT_DIRECTIVES_LIMITS_H

enum {
  LOWER_MAX_DIRECTIVE_LENGTH = 100000, // characters, continuation lines joined and macros expanded
  LOWER_MAX_NESTING = 200,             // constructs within one another; brackets in a directive
  LOWER_MAX_LOOP_DEPTH = 32,           // loops that one directive is associated with
};

#endif
