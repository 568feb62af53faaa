// Addresses as polynomials in loop counters and in values that the loops do not change.
//
// Scalar evolution stops at each sign extension of `i * n + j` whose wrap flags it cannot prove.
// Here a polynomial equals its value, read as a signed number, in all of the 64 bits of an address.
// An operation that may wrap in fewer is an atom, which ranges.c can look into.
#include "middle/loops/affine.h"

#include "middle/intrinsics.h"

#include <string.h>

enum { MOST_TERMS = 96 };

typedef struct AffineMemo {
  Value key;
  Polynomial value;
} AffineMemo;

bool terms_match(const Term *first, const Term *second) {
  return first->count == second->count &&
         memcmp(first->atoms, second->atoms, first->count * sizeof(Value)) == 0;
}

static void add_term(Polynomial *sum, Term term) {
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

static void add_multiple(Polynomial *sum, Polynomial other, int64_t scale) {
  FOR_EACH (term, other) {
    term.factor = (int64_t)((uint64_t)term.factor * (uint64_t)scale);
    add_term(sum, term);
  }
}

static void insert_atom(Term *term, Value atom) {
  int place = term->count++;
  for (; place > 0 && (uintptr_t)term->atoms[place - 1] > (uintptr_t)atom; place--)
    term->atoms[place] = term->atoms[place - 1];
  term->atoms[place] = atom;
}

static bool add_product(Polynomial *sum, Polynomial first, Polynomial second) {
  FOR_EACH (a, first)
    FOR_EACH (b, second) {
      if (a.count + b.count > MOST_ATOMS || arrlen(*sum) > MOST_TERMS)
        return false;
      Term product = a;
      product.factor = (int64_t)((uint64_t)a.factor * (uint64_t)b.factor);
      for (int i = 0; i < b.count; i++)
        insert_atom(&product, b.atoms[i]);
      add_term(sum, product);
    }
  return true;
}

static Polynomial single(int64_t factor, Value atom) {
  Polynomial polynomial = NULL;
  add_term(&polynomial, (Term){factor, atom != NULL, {atom}});
  return polynomial;
}

Polynomial polynomial_multiple(Polynomial polynomial, int64_t factor) {
  Polynomial multiple = NULL;
  add_multiple(&multiple, polynomial, factor);
  return multiple;
}

Polynomial polynomial_difference(Polynomial first, Polynomial second) {
  Polynomial difference = NULL;
  add_multiple(&difference, first, 1);
  add_multiple(&difference, second, -1);
  return difference;
}

bool polynomial_substitute(Polynomial *polynomial, Value atom, Polynomial replacement) {
  Polynomial sum = NULL, coefficient = NULL;
  FOR_EACH (term, *polynomial) {
    Term rest = {.factor = term.factor};
    for (int i = 0; i < term.count; i++)
      if (term.atoms[i] != atom || rest.count < i)
        rest.atoms[rest.count++] = term.atoms[i];
    add_term(rest.count < term.count ? &coefficient : &sum, rest);
  }
  *polynomial = sum;
  return add_product(polynomial, coefficient, replacement);
}

bool polynomial_is_constant(Polynomial polynomial, int64_t *constant) {
  *constant = arrlen(polynomial) ? polynomial[0].factor : 0;
  return !arrlen(polynomial) || (arrlen(polynomial) == 1 && !polynomial[0].count);
}

static const Loop *loop_of_phi(const Affine *affine, Value phi) {
  const Loop *loop = ir_is(phi, LLVMPHI) ? loop_around(affine->forest, ir_block_of(phi)) : NULL;
  bool is_followed =
      loop && loop_induction(loop, phi) && (!affine->scope || loop_is_within(loop, affine->scope));
  return is_followed ? loop : NULL;
}

// After a loop its counter has passed the last iteration, so what it computed is not followed.
static bool is_left_behind(const Affine *affine, Value value, Value user) {
  const Loop *loop =
      LLVMIsAInstruction(value) ? loop_around(affine->forest, ir_block_of(value)) : NULL;
  return loop && !loop_has(loop, user);
}

Polynomial affine_value_in(Affine *affine, Value value, Value user) {
  return is_left_behind(affine, value, user) ? single(1, value) : affine_value(affine, value);
}

Polynomial affine_operand(Affine *affine, Value user, unsigned index) {
  return affine_value_in(affine, LLVMGetOperand(user, index), user);
}

static bool add_advance(Affine *affine, Polynomial *sum, const Loop *loop, Value phi) {
  return add_product(sum, affine_value_in(affine, loop_induction(loop, phi)->step, phi),
                     single(1, LLVMBasicBlockAsValue(loop->header)));
}

static bool is_number(Value value) {
  return ir_is_integer(value) && ir_width_of(value) >= 8;
}

// Whether to wrap at the value's width changes none of the bits that matter.
static bool wraps_unseen(const Affine *affine, Value value) {
  return ir_width_of(value) >= (affine->bits ? affine->bits : 64);
}

static bool expand_induction(Affine *affine, Value phi, Value start, Polynomial *sum) {
  add_multiple(sum, affine_value_in(affine, start, phi), 1);
  return add_advance(affine, sum, loop_of_phi(affine, phi), phi);
}

static const Induction *induction_of(const Affine *affine, Value phi) {
  const Loop *loop = loop_of_phi(affine, phi);
  return loop ? loop_induction(loop, phi) : NULL;
}

static bool expand_operation(Affine *affine, Value value, Polynomial *sum) {
  const Induction *induction = induction_of(affine, value);
  if (induction)
    return (induction->is_signed || wraps_unseen(affine, value)) &&
           expand_induction(affine, value, induction->start, sum);
  Value first =
      LLVMIsABinaryOperator(value) || ir_is_integer_cast(value) ? LLVMGetOperand(value, 0) : NULL;
  if (!first || !is_number(first))
    return false;
  if (ir_is(value, LLVMZExt) && !wraps_unseen(affine, first)) {
    induction = is_left_behind(affine, first, value) ? NULL : induction_of(affine, first);
    return induction && induction->unsigned_start &&
           expand_induction(affine, first, induction->unsigned_start, sum);
  }
  bool is_linear = ir_is_integer_cast(value) || ir_is(value, LLVMAdd) || ir_is(value, LLVMSub) ||
                   ir_is(value, LLVMMul) || ir_is(value, LLVMShl);
  if (!is_linear || !(wraps_unseen(affine, value) || loop_keeps_sign(value)))
    return false;
  int64_t shift = 0;
  if (ir_is(value, LLVMMul))
    return add_product(sum, affine_operand(affine, value, 0), affine_operand(affine, value, 1));
  // Fortran's shifts do drop bits.
  if (ir_is(value, LLVMShl) && (!ir_constant_of(LLVMGetOperand(value, 1), &shift) || shift < 0 ||
                                shift > 30 || !(wraps_unseen(affine, value) || LLVMGetNSW(value))))
    return false;
  if (ir_is(value, LLVMAdd) || ir_is(value, LLVMSub))
    add_multiple(sum, affine_operand(affine, value, 1), ir_is(value, LLVMSub) ? -1 : 1);
  add_multiple(sum, affine_operand(affine, value, 0), (int64_t)1 << shift);
  return true;
}

Polynomial affine_value(Affine *affine, Value value) {
  int64_t constant;
  if (ir_constant_of(value, &constant))
    return single(constant, NULL);
  if (hmgeti(affine->memo, value) < 0) {
    Polynomial sum = NULL;
    if (!is_number(value) || !expand_operation(affine, value, &sum)) {
      sum = single(1, value);
      // The parts of a trip count are built just before their loop.
      if (affine->scope && affine->scope->preheader)
        loop_make_invariant(affine->scope, value, false);
    }
    hmput(affine->memo, value, sum);
  }
  return hmget(affine->memo, value);
}

bool affine_wrap_of(const Affine *affine, Value atom, Wrap *wrap) {
  bool is_extension = ir_is(atom, LLVMZExt);
  Value number = is_extension ? LLVMGetOperand(atom, 0) : atom;
  if (!is_number(number) || wraps_unseen(affine, number))
    return false;
  Affine ring = {affine->forest, affine->scope, .bits = ir_width_of(number)};
  *wrap = (Wrap){.bits = ring.bits, .is_signed = !is_extension};
  if (!is_extension)
    return expand_operation(&ring, atom, &wrap->unbounded);
  wrap->unbounded = affine_operand(&ring, atom, 0);
  return true;
}

typedef struct Indexing {
  Affine *affine;
  Polynomial *sum;
  Value element;
} Indexing;

static void add_index(void *context, Value index, int64_t scale) {
  Indexing *indexing = context;
  add_multiple(indexing->sum, affine_value_in(indexing->affine, index, indexing->element), scale);
}

Address affine_address(Affine *affine, Value pointer, Value access) {
  Address address = {pointer, NULL};
  for (Value user = access; !is_left_behind(affine, address.base, user);) {
    user = address.base;
    const Loop *loop = loop_of_phi(affine, address.base);
    Polynomial advance = NULL;
    if (ir_is(address.base, LLVMGetElementPtr)) {
      Indexing indexing = {affine, &address.offset, address.base};
      int64_t constant = shim_element_offsets(address.base, add_index, &indexing);
      add_term(&address.offset, (Term){.factor = constant});
      address.base = LLVMGetOperand(address.base, 0);
    } else if (loop && add_advance(affine, &advance, loop, address.base)) {
      add_multiple(&address.offset, advance, 1);
      address.base = loop_induction(loop, address.base)->start;
    } else {
      break;
    }
  }
  return address;
}

// Before a construct's data is mapped, the host knows the values of its scalars.
static bool is_known_to_host(const Region *region, Value argument) {
  const Capture *capture = region ? region_capture_of(region, argument) : NULL;
  return capture ? capture->kind == CAPTURE_SCALAR && capture->host_value
                 : !ir_is_pointer(argument) && LLVMTypeOf(argument) != ir_i1;
}

static bool rests_on_scalars(const Region *region, Value value, Set **seen) {
  if (LLVMIsAArgument(value))
    return is_known_to_host(region, value);
  if (!LLVMIsAInstruction(value) || !set_add(seen, value))
    return true;
  if (!ir_is_pure(value) || !(shim_can_speculate(value) || ir_has_tag(value, TAG_SAFE)))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!rests_on_scalars(region, operand, seen))
      return false;
  return true;
}

bool affine_is_invariant(const Affine *affine, Value value) {
  if (LLVMValueIsBasicBlock(value))
    return false;
  if (affine->scope)
    return !loop_has(affine->scope, value);
  Set *seen = NULL;
  bool is_invariant = rests_on_scalars(affine->forest->region, value, &seen);
  hmfree(seen);
  return is_invariant;
}

static void add_stride(Shape *shape, const Loop *loop, Term term, Value varying) {
  ptrdiff_t i = 0;
  while (i < arrlen(shape->strides) && (!loop || shape->strides[i].loop != loop))
    i++;
  if (i == arrlen(shape->strides))
    arrput(shape->strides, ((Stride){loop, NULL, varying}));
  add_term(&shape->strides[i].coefficient, term);
}

Shape affine_shape(const Affine *affine, Polynomial offset) {
  Shape shape = {0};
  FOR_EACH (term, offset) {
    Term fixed = {.factor = term.factor};
    Value varying = NULL;
    for (int i = 0; i < term.count; i++)
      if (affine_is_invariant(affine, term.atoms[i]))
        fixed.atoms[fixed.count++] = term.atoms[i];
      else if (!varying || LLVMValueIsBasicBlock(varying))
        varying = term.atoms[i];
    bool is_counter = fixed.count + 1 == term.count && LLVMValueIsBasicBlock(varying);
    if (varying)
      add_stride(&shape,
                 is_counter ? loop_around(affine->forest, LLVMValueAsBasicBlock(varying)) : NULL,
                 fixed, varying);
    else
      add_term(&shape.rest, term);
  }
  return shape;
}

Polynomial shape_coefficient(const Shape *shape, const Loop *loop) {
  FOR_EACH (stride, shape->strides)
    if (stride.loop == loop)
      return stride.coefficient;
  return NULL;
}

Value polynomial_build(Polynomial polynomial) {
  Value sum = ir_int64(0);
  FOR_EACH (term, polynomial) {
    Value product = ir_int64(term.factor);
    for (int i = 0; i < term.count; i++)
      product = ir_multiply(ir_resize(term.atoms[i], ir_i64), product);
    sum = ir_add(sum, product);
  }
  return sum;
}
