// A directive in one function's IR: its markers, the blocks between them, and what encloses it.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_CONSTRUCT_H
#define ACCORD_MIDDLE_CONSTRUCTS_CONSTRUCT_H

#include "middle/unit.h"
#include "middle/variables.h"

typedef struct Construct {
  const Directive *directive;
  struct Construct *parent; // the innermost data, compute or loop construct around it
  struct Construct **children, **declares; // lists; the second is of the whole function
  Value open, begin, body;
  Value *ends;              // list
  Value *values, *operands; // markers by the directive's numbering; null where there is none
  Value *named;             // list: the addresses of the variables in its data clauses
  Value handle, enter;      // the calls of accord_open and accord_enter
  Value *slots;             // by operand: a local that holds the runtime's number for it, or -1
  Set *firstprivates;       // scalars and lambdas, by address
  Set *device_values;       // pointers from outside that already are device addresses
  Value *index_results;     // list: stores that leave a `seq` loop's indices to the code after it
  struct Privatee *reductions; // list: those in force inside it
} Construct;

// The blocks between a construct's begin and end, the entry first.
typedef struct Span {
  Block *blocks;
  Set *members;
} Span;

const Directive *marker_directive(Value marker);
bool function_has_markers(Value function);
// Whether it has a directive that device code cannot hold. Needs its markers.
bool function_has_host_directives(Value function);
// The function's constructs, each after its parent. Leaves begin last in its block and end alone.
Construct **constructs_find(Value function);
// The innermost construct around a block of the function last searched, as it was then.
Construct *construct_around(Block block);

bool construct_is_compute(const Construct *construct);
// The compute construct that it is, or lies in; null if there is none.
Construct *construct_compute(Construct *construct);
bool construct_has(const Construct *construct, ClauseKind kind);
// Whether the variable's declaration stands within the construct's text.
bool construct_declares(const Construct *construct, const Variable *variable);
// Whether the directive is that of the construct, or of one within it.
bool construct_holds(const Construct *construct, const Directive *directive);
const Clause *construct_clause_of(const Construct *construct, ptrdiff_t operand);

Span construct_span(const Construct *construct);
bool span_has(Span span, Value instruction);
void span_replace(Span span, Value old, Value replacement);
Value *span_users(Span span, Value value);
// Whether an alloca belongs to the construct: a temporary or scalar that only it uses, or a
// variable declared in it.
bool span_owns(Span span, const Construct *construct, Value memory);

#endif
