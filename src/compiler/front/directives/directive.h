// An OpenACC directive as the front parsed it. The front knows syntax only: expressions stay text.
#ifndef ACCORD_FRONT_DIRECTIVES_DIRECTIVE_H
#define ACCORD_FRONT_DIRECTIVES_DIRECTIVE_H

#include "support/diagnostic.h"

#include <stdbool.h>

typedef enum Language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN } Language;

// X(name, spelling). A combined construct becomes two directives: the compute one and its loop.
#define DIRECTIVE_KINDS(X)                                                                         \
  X(PARALLEL, "parallel")                                                                          \
  X(SERIAL, "serial")                                                                              \
  X(KERNELS, "kernels")                                                                            \
  X(LOOP, "loop")                                                                                  \
  X(DATA, "data")                                                                                  \
  X(ENTER_DATA, "enter data")                                                                      \
  X(EXIT_DATA, "exit data")                                                                        \
  X(HOST_DATA, "host_data")                                                                        \
  X(UPDATE, "update")                                                                              \
  X(WAIT, "wait")                                                                                  \
  X(ATOMIC, "atomic")                                                                              \
  X(CACHE, "cache")                                                                                \
  X(DECLARE, "declare")                                                                            \
  X(ROUTINE, "routine")                                                                            \
  X(INIT, "init")                                                                                  \
  X(SHUTDOWN, "shutdown")                                                                          \
  X(SET, "set")

// X(name, spelling). Other spellings (pcopy, dtype, `update host`) are folded into these.
#define CLAUSE_KINDS(X)                                                                            \
  X(COPY, "copy")                                                                                  \
  X(COPYIN, "copyin")                                                                              \
  X(COPYOUT, "copyout")                                                                            \
  X(CREATE, "create")                                                                              \
  X(NO_CREATE, "no_create")                                                                        \
  X(PRESENT, "present")                                                                            \
  X(DEVICEPTR, "deviceptr")                                                                        \
  X(ATTACH, "attach")                                                                              \
  X(DETACH, "detach")                                                                              \
  X(DELETE, "delete")                                                                              \
  X(DEVICE_RESIDENT, "device_resident")                                                            \
  X(LINK, "link")                                                                                  \
  X(USE_DEVICE, "use_device")                                                                      \
  X(HOST, "host")     /* also `self` on update */                                                  \
  X(DEVICE, "device") /* on update */                                                              \
  X(PRIVATE, "private")                                                                            \
  X(FIRSTPRIVATE, "firstprivate")                                                                  \
  X(REDUCTION, "reduction")                                                                        \
  X(CACHE, "cache") /* the list of a cache directive */                                            \
  X(IF, "if")                                                                                      \
  X(SELF, "self") /* on compute constructs */                                                      \
  X(ASYNC, "async")                                                                                \
  X(WAIT, "wait") /* also the argument of a wait directive */                                      \
  X(NUM_GANGS, "num_gangs")                                                                        \
  X(NUM_WORKERS, "num_workers")                                                                    \
  X(VECTOR_LENGTH, "vector_length")                                                                \
  X(DEFAULT, "default")                                                                            \
  X(FINALIZE, "finalize")                                                                          \
  X(IF_PRESENT, "if_present")                                                                      \
  X(DEVICE_TYPE, "device_type") /* kept only on init, shutdown and set */                          \
  X(DEVICE_NUM, "device_num")                                                                      \
  X(DEFAULT_ASYNC, "default_async")                                                                \
  X(COLLAPSE, "collapse")                                                                          \
  X(TILE, "tile")                                                                                  \
  X(GANG, "gang")                                                                                  \
  X(WORKER, "worker")                                                                              \
  X(VECTOR, "vector")                                                                              \
  X(SEQ, "seq")                                                                                    \
  X(INDEPENDENT, "independent")                                                                    \
  X(AUTO, "auto")                                                                                  \
  X(BIND, "bind")                                                                                  \
  X(NOHOST, "nohost")                                                                              \
  X(READ, "read")                                                                                  \
  X(WRITE, "write")                                                                                \
  X(UPDATE, "update")                                                                              \
  X(CAPTURE, "capture")

#define AS_DIRECTIVE(name, spelling) DIRECTIVE_##name,
typedef enum DirectiveKind { DIRECTIVE_KINDS(AS_DIRECTIVE) DIRECTIVE_KIND_COUNT } DirectiveKind;
#define AS_CLAUSE(name, spelling) CLAUSE_##name,
typedef enum ClauseKind { CLAUSE_KINDS(AS_CLAUSE) CLAUSE_KIND_COUNT } ClauseKind;

typedef enum ReductionOperator {
  REDUCTION_ADD, // also `-`
  REDUCTION_MULTIPLY,
  REDUCTION_MAX,
  REDUCTION_MIN,
  REDUCTION_BIT_AND,
  REDUCTION_BIT_OR,
  REDUCTION_BIT_XOR,
  REDUCTION_AND,
  REDUCTION_OR,
  REDUCTION_EQV,
  REDUCTION_NEQV,
} ReductionOperator;

// In C and in Fortran; empty where the language lacks the operator.
extern const char *const reduction_spellings[REDUCTION_NEQV + 1][2];

typedef struct Clause {
  ClauseKind kind;
  // The devices that the clause applies to once device_type overrides are resolved, as ACCORD_ON_*
  // bits. On a kept device_type clause: the devices that it names, and 0 for `default` or `*`.
  unsigned devices;
  ReductionOperator reduction;
  bool zero, readonly, force; // modifiers
  bool default_none;          // default(none), as opposed to default(present)
  bool has_chunks;            // gang(static:n), as opposed to gang(static:*)
  unsigned dimension;         // gang(dim:n); 0 if absent
  const char *size;           // gang, worker, vector: the size as written, or null
  long *tile_sizes;           // tile: list; 0 for `*`, and for what the front cannot work out
  const char *name;           // bind: without quotes
  bool name_is_string;        // bind("name")
  bool name_is_annotated;     // bind: an annotation marks the functions that the name means
  unsigned definition_line;   // bind: as in Directive
  unsigned value_count;       // how many of the directive's values belong to this clause
} Clause;

// One subscript of a section. A part that was left out is null.
typedef struct Bounds {
  const char *lower;
  const char *extent; // the length in C, the upper bound in Fortran
} Bounds;

// A variable, member or section in a clause.
typedef struct Operand {
  unsigned clause;        // index into the directive's clauses
  const char *text;       // as written, macros expanded: `mesh.u[0:n]`
  const char *base;       // without the final section: `mesh.u`
  const char *root;       // the first name: `mesh`; lower case in Fortran
  const char *common;     // the block, if the clause names it as `/block/`; else null
  Bounds *bounds;         // list, in the order written
  bool implicit;          // added by the front: a private loop index, or a reduction's copy
  bool optional;          // its root is an optional dummy argument
  bool has_declared_size; // a C parameter, whose bounds the front has taken from its declaration
} Operand;

// An integer or logical expression in a clause that is evaluated when the program runs.
typedef struct Expression {
  unsigned clause;
  unsigned position; // among the clause's values: 1 for the second argument of num_gangs
  bool is_devnum;    // wait(devnum: e)
  const char *text;
} Expression;

typedef struct Directive {
  unsigned id; // its index in the unit's list, and the first argument of its markers
  DirectiveKind kind;
  Location location;
  unsigned end_line; // the last line of the construct
  const char *text;  // the whole directive on one line, without the sentinel
  bool combined;     // half of `parallel loop` and its kin
  bool implicit;     // a loop that the front made of `do concurrent`
  bool global;       // a declare at file, namespace or module scope
  Clause *clauses;   // lists, all three
  Operand *operands;
  Expression *values;
  unsigned depth;           // loop: how many loops are associated (collapse, tile)
  const char **index_names; // loop: list, outermost first; an entry is "" if there is no name
  const char *routine;      // routine: the function's name; null if an annotation marks it
  unsigned definition_line; // routine, in Fortran: where this file defines it, or 0
  const char *module;       // routine, declare: the enclosing Fortran module, or null
  bool is_cuda;             // it stands for `!$cuf kernel do`, whose scalars need no clauses
} Directive;

const char *directive_spelling(DirectiveKind kind);
const char *clause_spelling(ClauseKind kind);
// The first clause of that kind which applies to one of `devices`, or null.
const Clause *directive_find(const Directive *directive, ClauseKind kind, unsigned devices);

#endif
