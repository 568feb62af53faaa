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
  Value *ends;              // list; empty if the program cannot get there
  Value *values, *operands; // markers by the directive's numbering; null where there is none
  Value *named;             // list: the addresses of the variables in its data clauses
  Value handle, enter;      // the calls of accord_open and accord_enter
  Value *slots;             // by operand: a local that holds the runtime's number for it, or -1
  Set *firstprivates;       // scalars and lambdas, by address
  Set *device_values;       // pointers from outside that already are device addresses
  Value *index_results;     // list: stores that leave a `seq` loop's indices to the code after it
  struct Privatee *reductions;                     // list: those in force inside it
  bool has_one_gang, has_one_worker, has_one_lane; // by constants in its clauses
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
// Makes the invoke that ends a block, if one does, a plain call.
// Needs: the function's variables.
// Spoils: the invoke. Its handler may become unreachable.
void block_stop_unwinding(Block block);

bool construct_is_compute(const Construct *construct);
// The compute construct that it is, or lies in; null if there is none.
Construct *construct_compute(Construct *construct);
bool construct_has(const Construct *construct, ClauseKind kind);
// Whether the inner one is the outer one, or lies in it. Null stands for the function itself.
bool construct_encloses(const Construct *outer, const Construct *inner);
// Whether a data clause that is visible from the construct names the variable.
// Needs: host_calls_lower for it, for those around it and for the function's `declare`s.
bool construct_maps(const Construct *construct, Value address);
// Whether the variable's declaration stands within the construct's text.
bool construct_declares(const Construct *construct, const Variable *variable);
// Whether the directive is that of the construct, or of one within it.
bool construct_holds(const Construct *construct, const Directive *directive);
const Clause *construct_clause_of(const Construct *construct, ptrdiff_t operand);

// Needs: its begin and end markers. A loop has them until it is privatised, a compute construct
// until it is outlined, and any other until its calls of the runtime are built.
Span construct_span(const Construct *construct);
// Null if it never ends.
Block construct_end_block(const Construct *construct);
// These put an empty block before the span and after it, and return the branch that ends that
// block. There is no exit if the construct never ends. The next construct_span has both blocks.
Value construct_make_entry(const Construct *construct, Span span);
Value construct_make_exit(const Construct *construct);
bool span_has(Span span, Value instruction);
void span_replace(Span span, Value old, Value replacement);
Value *span_users(Span span, Value value);
// Whether an alloca belongs to the construct: a temporary or scalar that only it uses, or a
// variable declared in it.
// Needs: the function's variables.
bool span_owns(Span span, const Construct *construct, Value memory);

#endif
