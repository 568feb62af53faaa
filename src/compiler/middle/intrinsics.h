// The operations that stand for OpenACC's semantics in the IR until a target's lowering.
//
// A token names one loop directive's instance, and survives inlining. NO_LOOP stands for the code
// around the operation. A code packs a ReductionOperator and a NumberKind.
//
//   token = loop(id, routine's id)    before the loops
//   body(token)                       in the innermost of them
//   fold(token, code, old, part)      after them: old, combined with the part of each lane
//   contribute(code, address, part)   combines each gang's part into memory that all gangs share
//   storage(token, bytes)             private memory for whatever runs one iteration
//   copy_of(source, bytes)            a gang's own copy
//   release(memory)                   ends either
//   fill(token, code, memory, count, stride, sample, dimensions...)
//                                     with the operator's identity
//   fold_memory(token, code, memory, count, stride, sample, to, shared, dimensions...)
//                                     as fold, per element. In both, any dimensions give the
//                                     elements, and the count and stride then only their range
//   overlay(origin, copy, ...)        an object with a private part; see overlay.h
//   result(address, value)            the last value of a scalar that a compute construct captured
//   share(condition, total, ...)      before a parallel nest; see loops/nest.h
#ifndef ACCORD_MIDDLE_INTRINSICS_H
#define ACCORD_MIDDLE_INTRINSICS_H

#include "middle/operators.h"

#define INTRINSICS(X)                                                                              \
  X(LOOP, "loop")                                                                                  \
  X(BODY, "body")                                                                                  \
  X(FOLD, "fold")                                                                                  \
  X(CONTRIBUTE, "contribute")                                                                      \
  X(STORAGE, "storage")                                                                            \
  X(RELEASE, "release")                                                                            \
  X(COPY_OF, "copy_of")                                                                            \
  X(FILL, "fill")                                                                                  \
  X(FOLD_MEMORY, "fold_memory")                                                                    \
  X(OVERLAY, "overlay")                                                                            \
  X(RESULT, "result")                                                                              \
  X(SHARE, "share")

#define AS_INTRINSIC(name, spelling) INTRINSIC_##name,
typedef enum Intrinsic { INTRINSICS(AS_INTRINSIC) INTRINSIC_NONE } Intrinsic;

// The arguments of fold, contribute and storage.
enum { FOLD_CODE = 1, FOLD_OLD, FOLD_PART };
enum { CONTRIBUTE_CODE, CONTRIBUTE_ADDRESS, CONTRIBUTE_PART };
enum { STORAGE_BYTES = 1 };
// The arguments of fill and fold_memory.
enum {
  ARRAY_CODE = 1,
  ARRAY_MEMORY,
  ARRAY_COUNT,
  ARRAY_STRIDE,
  ARRAY_SAMPLE,
  ARRAY_TO,
  ARRAY_SHARED,
  FOLD_DIMENSIONS,
  FILL_DIMENSIONS = ARRAY_TO
};

#define NO_LOOP ir_int32(-1)

#define TAG_PER_LANE "accord.per_lane" // an alloca that lanes never share
#define TAG_ONCE "accord.once"         // a contribution that every gang makes exactly once
#define TAG_HOST "accord.host"         // stays in the host's share of a kernels construct
#define TAG_SAFE "accord.safe"         // a division or load that cannot fault, wherever it is
#define TAG_APART "accord.apart"       // a store to a place that no other iteration touches
// On a fold of a real maximum or minimum: each step has this tag too, with the number of its
// operand that is not the running value.
#define TAG_EXTREME "accord.extreme"
#define TAG_STRAY "accord.stray" // an access that runs only if a subscript leaves a private section

Value intrinsic_build_with(Intrinsic intrinsic, Type result, Value *arguments, size_t count);
#define intrinsic_build(intrinsic, result, ...)                                                    \
  intrinsic_build_with(intrinsic, result, IR_LIST(__VA_ARGS__))
Intrinsic intrinsic_of(Value instruction);
// The token that a fold or private memory names; null for any other instruction.
Value intrinsic_token(Value instruction);
Value *intrinsics_in(Value function, Intrinsic intrinsic);
// Starts loops over the elements of a fill or fold_memory, and gives the offset of each.
// Spoils: the function's analyses.
Value intrinsic_begin_elements(Value call);

// What storage and copy_of are aligned to. It is the least, unless it has been raised.
enum { LEAST_STORAGE_ALIGNMENT = 16 };
unsigned intrinsic_alignment(Value memory);
void intrinsic_raise_alignment(Value memory, unsigned alignment);

#endif
