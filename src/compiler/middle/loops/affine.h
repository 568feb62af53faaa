// Addresses as polynomials in loop counters and in values that the loops do not change.
//
// A loop that has not been through loop_count has no induction variables, and its phis are atoms.
// An Affine remembers what it has expanded, so it goes stale with the inductions; see loops.h.
#ifndef ACCORD_MIDDLE_LOOPS_AFFINE_H
#define ACCORD_MIDDLE_LOOPS_AFFINE_H

#include "middle/loops/loops.h"
#include "middle/loops/polynomials.h"

// Loops within `scope` are followed. With no scope, all are, and only the scalars are invariant.
typedef struct Affine {
  const Forest *forest;
  const Loop *scope;
  struct AffineMemo *memo;
  unsigned bits; // if not 0, only so many low bits of a polynomial need be right
  Value doubt;   // under which what ranges.h has built is wrong; null stands for false
} Affine;

typedef struct Address {
  Value base;
  Polynomial offset; // in bytes
} Address;

// An offset as rest + the sum of coefficient * counter + the sum of scale * something unknown.
typedef struct Stride {
  const Loop *loop; // null for the unknown
  Polynomial coefficient;
  Value unknown; // an atom of it
} Stride;

typedef struct Shape {
  Polynomial rest;
  Stride *strides;
} Shape;

// An atom that equals a polynomial, but for a multiple of 2^bits.
typedef struct Wrap {
  Polynomial unbounded;
  unsigned bits;
  bool is_signed;
} Wrap;

// These four expand a value. An atom that could stand before the scope is moved there.
Polynomial affine_value(Affine *affine, Value value);
// The same as an instruction sees it, which may stand after the loop that computed it.
Polynomial affine_value_in(Affine *affine, Value value, Value user);
Polynomial affine_operand(Affine *affine, Value user, unsigned index);
Address affine_address(Affine *affine, Value pointer, Value access);

bool affine_wrap_of(const Affine *affine, Value atom, Wrap *wrap);
bool affine_is_invariant(const Affine *affine, Value value);
Shape affine_shape(const Affine *affine, Polynomial offset);
// With no loop, that of the first unknown. Null is 0.
Polynomial shape_coefficient(const Shape *shape, const Loop *loop);

#endif
