// Addresses as polynomials in loop counters and in values that the loops do not change.
#ifndef ACCORD_MIDDLE_LOOPS_AFFINE_H
#define ACCORD_MIDDLE_LOOPS_AFFINE_H

#include "middle/loops/loops.h"

enum { MOST_ATOMS = 5 };

// factor * atoms. An atom is a value, or a loop's header standing for its counter.
typedef struct Term {
  int64_t factor;
  int count;
  Value atoms[MOST_ATOMS];
} Term;

typedef Term *Polynomial; // a list, in which no two terms have the same atoms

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

Polynomial affine_value(Affine *affine, Value value);
// The same as an instruction sees it, which may stand after the loop that computed it.
Polynomial affine_value_in(Affine *affine, Value value, Value user);
Polynomial affine_operand(Affine *affine, Value user, unsigned index);
bool affine_wrap_of(const Affine *affine, Value atom, Wrap *wrap);
Address affine_address(Affine *affine, Value pointer, Value access);
bool affine_is_invariant(const Affine *affine, Value value);
Shape affine_shape(const Affine *affine, Polynomial offset);
Polynomial shape_coefficient(const Shape *shape, const Loop *loop);

Polynomial polynomial_multiple(Polynomial polynomial, int64_t factor);
Polynomial polynomial_difference(Polynomial first, Polynomial second);
bool polynomial_is_constant(Polynomial polynomial, int64_t *constant);
// Replaces an atom, once in each term. False if the result would be too large.
bool polynomial_substitute(Polynomial *polynomial, Value atom, Polynomial replacement);
bool terms_match(const Term *first, const Term *second);
// Builds at the builder, which must stand where the invariant atoms are known.
Value polynomial_build(Polynomial polynomial);

#endif
