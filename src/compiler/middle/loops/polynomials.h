// Polynomials over values of the IR, with arithmetic modulo 2^64.
#ifndef ACCORD_MIDDLE_LOOPS_POLYNOMIALS_H
#define ACCORD_MIDDLE_LOOPS_POLYNOMIALS_H

#include "llvm/ir.h"

enum { MOST_ATOMS = 5 };

// factor * atoms. An atom is a value, or a loop's header standing for its counter.
typedef struct Term {
  int64_t factor;
  int count;
  Value atoms[MOST_ATOMS]; // their order does not count when terms are matched
} Term;

typedef Term *Polynomial; // a list, in which no two terms have the same atoms; null is 0

bool terms_match(const Term *first, const Term *second);

// factor * atom, or just the factor if the atom is null.
Polynomial polynomial_single(int64_t factor, Value atom);
Polynomial polynomial_multiple(Polynomial polynomial, int64_t factor);
Polynomial polynomial_difference(Polynomial first, Polynomial second);
Polynomial polynomial_plus(Polynomial polynomial, int64_t constant);
bool polynomial_is_constant(Polynomial polynomial, int64_t *constant);
bool polynomials_are_equal(Polynomial first, Polynomial second);
// The first of those with the most atoms.
// Needs: a polynomial that is not 0.
Term polynomial_leading_term(Polynomial polynomial);

void polynomial_add_term(Polynomial *sum, Term term);
void polynomial_add_multiple(Polynomial *sum, Polynomial other, int64_t scale);
// These two return false if the result would be too large, and then leave nothing of use.
bool polynomial_add_product(Polynomial *sum, Polynomial first, Polynomial second);
// Replaces an atom, once in each term.
bool polynomial_substitute(Polynomial *polynomial, Value atom, Polynomial replacement);

// Builds it in 64 bits, with each atom read as a signed number.
// Needs: no counter among the atoms, and the builder where all of them are known.
// Spoils: nothing.
Value polynomial_build(Polynomial polynomial);

#endif
