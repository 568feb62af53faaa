// Polynomials over values of the IR, with arithmetic modulo 2^64.
//
// Terms and their atoms stay in the order in which the program's arithmetic brought them in, since
// that order shows in the code that is built. Sorted by address, they would vary from run to run.
#include "middle/loops/polynomials.h"

#include <assert.h>

enum { MOST_TERMS = 96 };

static int power_of(const Term *term, Value atom) {
  int power = 0;
  for (int i = 0; i < term->count; i++)
    power += term->atoms[i] == atom;
  return power;
}

bool terms_match(const Term *first, const Term *second) {
  if (first->count != second->count)
    return false;
  for (int i = 0; i < first->count; i++)
    if (power_of(first, first->atoms[i]) != power_of(second, first->atoms[i]))
      return false;
  return true;
}

void polynomial_add_term(Polynomial *sum, Term term) {
  for (ptrdiff_t i = 0; i < arrlen(*sum); i++)
    if (terms_match(&(*sum)[i], &term)) {
      (*sum)[i].factor = (int64_t)((uint64_t)(*sum)[i].factor + (uint64_t)term.factor);
      if (!(*sum)[i].factor)
        arrdel(*sum, i);
      return;
    }
  if (term.factor)
    arrput(*sum, term);
}

void polynomial_add_multiple(Polynomial *sum, Polynomial other, int64_t scale) {
  FOR_EACH (term, other) {
    term.factor = (int64_t)((uint64_t)term.factor * (uint64_t)scale);
    polynomial_add_term(sum, term);
  }
}

bool polynomial_add_product(Polynomial *sum, Polynomial first, Polynomial second) {
  FOR_EACH (a, first)
    FOR_EACH (b, second) {
      if (a.count + b.count > MOST_ATOMS || arrlen(*sum) > MOST_TERMS)
        return false;
      Term product = a;
      product.factor = (int64_t)((uint64_t)a.factor * (uint64_t)b.factor);
      for (int i = 0; i < b.count; i++)
        product.atoms[product.count++] = b.atoms[i];
      polynomial_add_term(sum, product);
    }
  return true;
}

Polynomial polynomial_single(int64_t factor, Value atom) {
  Polynomial polynomial = NULL;
  polynomial_add_term(&polynomial, (Term){factor, atom != NULL, {atom}});
  return polynomial;
}

Polynomial polynomial_multiple(Polynomial polynomial, int64_t factor) {
  Polynomial multiple = NULL;
  polynomial_add_multiple(&multiple, polynomial, factor);
  return multiple;
}

Polynomial polynomial_difference(Polynomial first, Polynomial second) {
  Polynomial difference = NULL;
  polynomial_add_multiple(&difference, first, 1);
  polynomial_add_multiple(&difference, second, -1);
  return difference;
}

Polynomial polynomial_plus(Polynomial polynomial, int64_t constant) {
  Polynomial sum = polynomial_multiple(polynomial, 1);
  polynomial_add_term(&sum, (Term){.factor = constant});
  return sum;
}

bool polynomial_substitute(Polynomial *polynomial, Value atom, Polynomial replacement) {
  Polynomial sum = NULL, coefficient = NULL;
  FOR_EACH (term, *polynomial) {
    Term rest = {.factor = term.factor};
    for (int i = 0; i < term.count; i++)
      if (term.atoms[i] != atom || rest.count < i)
        rest.atoms[rest.count++] = term.atoms[i];
    polynomial_add_term(rest.count < term.count ? &coefficient : &sum, rest);
  }
  *polynomial = sum;
  return polynomial_add_product(polynomial, coefficient, replacement);
}

bool polynomial_is_constant(Polynomial polynomial, int64_t *constant) {
  *constant = arrlen(polynomial) ? polynomial[0].factor : 0;
  return !arrlen(polynomial) || (arrlen(polynomial) == 1 && !polynomial[0].count);
}

bool polynomials_are_equal(Polynomial first, Polynomial second) {
  return !arrlen(polynomial_difference(first, second));
}

Term polynomial_leading_term(Polynomial polynomial) {
  assert(arrlen(polynomial));
  Term leading = polynomial[0];
  FOR_EACH (term, polynomial)
    if (term.count > leading.count)
      leading = term;
  return leading;
}

Value polynomial_build(Polynomial polynomial) {
  Value sum = ir_int64(0);
  FOR_EACH (term, polynomial) {
    Value product = ir_int64(term.factor);
    for (int i = 0; i < term.count; i++) {
      assert(!LLVMValueIsBasicBlock(term.atoms[i]));
      product = ir_multiply(ir_resize(term.atoms[i], ir_i64), product);
    }
    sum = ir_add(sum, product);
  }
  return sum;
}
