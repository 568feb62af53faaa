// Addresses as polynomials in loop counters and in values that the loops do not change.
//
// Scalar evolution stops at each sign extension of `i * n + j` whose wrap flags it cannot prove.
// Here a polynomial equals its value, read as a signed number, modulo 2^64, which is all that an
// address needs. A loop's counter stands for the number of iterations that have been completed.
//
// That is true of an atom, which stands for itself, and each expansion keeps it true. A sum, a
// product, a shift or a conversion is expanded if it is 64 bits wide, since it then wraps as the
// polynomial does, or if it cannot overflow in a valid program (loop_keeps_sign). An induction
// variable is start + step * counter on the same terms, and only within its loop. Whatever may wrap
// in fewer bits stays an atom, which ranges.c can look into. So does what would grow too large.
#include "middle/loops/affine.h"

#include "middle/loops/invariants.h"

typedef struct AffineMemo {
  Value key;
  Polynomial value;
} AffineMemo;

// The loop that has this induction variable, if that loop is followed.
static const Loop *loop_of_phi(const Affine *affine, Value phi) {
  if (!ir_is(phi, LLVMPHI))
    return NULL;
  const Loop *loop = loop_around_value(affine->forest, phi);
  if (!loop || !loop_induction(loop, phi))
    return NULL;
  if (affine->scope && !loop_is_within(loop, affine->scope))
    return NULL;
  return loop;
}

// After a loop its counter has passed the last iteration, so what it computed is not followed.
static bool is_left_behind(const Affine *affine, Value value, Value user) {
  const Loop *loop = loop_around_value(affine->forest, value);
  return loop && !loop_has(loop, user);
}

Polynomial affine_value_in(Affine *affine, Value value, Value user) {
  if (is_left_behind(affine, value, user))
    return polynomial_single(1, value);
  return affine_value(affine, value);
}

Polynomial affine_operand(Affine *affine, Value user, unsigned index) {
  return affine_value_in(affine, LLVMGetOperand(user, index), user);
}

static bool add_advance(Affine *affine, Polynomial *sum, const Loop *loop, Value phi) {
  return polynomial_add_product(sum, affine_value_in(affine, loop_induction(loop, phi)->step, phi),
                                polynomial_single(1, LLVMBasicBlockAsValue(loop->header)));
}

static bool is_number(Value value) {
  return ir_is_integer(value) && ir_width_of(value) >= 8;
}

// Whether to wrap at the value's width changes none of the bits that matter.
static bool wraps_unseen(const Affine *affine, Value value) {
  return ir_width_of(value) >= (affine->bits ? affine->bits : 64);
}

static bool expand_induction(Affine *affine, Value phi, Value start, Polynomial *sum) {
  polynomial_add_multiple(sum, affine_value_in(affine, start, phi), 1);
  return add_advance(affine, sum, loop_of_phi(affine, phi), phi);
}

static const Induction *induction_of(const Affine *affine, Value phi) {
  const Loop *loop = loop_of_phi(affine, phi);
  return loop ? loop_induction(loop, phi) : NULL;
}

// An unsigned index that is known not to wrap keeps its value when it is extended.
static bool expand_unsigned_index(Affine *affine, Value extension, Polynomial *sum) {
  Value index = LLVMGetOperand(extension, 0);
  const Induction *induction = induction_of(affine, index);
  return induction && induction->unsigned_start && !is_left_behind(affine, index, extension) &&
         expand_induction(affine, index, induction->unsigned_start, sum);
}

// Fortran's shifts do drop bits, so there too a narrow one must be marked.
static bool expand_shift(Affine *affine, Value shift, Polynomial *sum) {
  enum { LONGEST_SHIFT = 30 };
  int64_t bits;
  if (!ir_constant_of(LLVMGetOperand(shift, 1), &bits) || bits < 0 || bits > LONGEST_SHIFT ||
      !(wraps_unseen(affine, shift) || LLVMGetNSW(shift)))
    return false;
  polynomial_add_multiple(sum, affine_operand(affine, shift, 0), (int64_t)1 << bits);
  return true;
}

static bool expand_operation(Affine *affine, Value value, Polynomial *sum) {
  const Induction *induction = induction_of(affine, value);
  if (induction)
    return (induction->is_signed || wraps_unseen(affine, value)) &&
           expand_induction(affine, value, induction->start, sum);
  bool is_sum = ir_is(value, LLVMAdd) || ir_is(value, LLVMSub);
  bool is_linear =
      is_sum || ir_is_integer_cast(value) || ir_is(value, LLVMMul) || ir_is(value, LLVMShl);
  if (!is_linear || !is_number(LLVMGetOperand(value, 0)))
    return false;
  if (ir_is(value, LLVMZExt) && !wraps_unseen(affine, LLVMGetOperand(value, 0)))
    return expand_unsigned_index(affine, value, sum);
  if (ir_is(value, LLVMShl))
    return expand_shift(affine, value, sum);
  if (!wraps_unseen(affine, value) && !loop_keeps_sign(value))
    return false;
  if (ir_is(value, LLVMMul))
    return polynomial_add_product(sum, affine_operand(affine, value, 0),
                                  affine_operand(affine, value, 1));
  if (is_sum)
    polynomial_add_multiple(sum, affine_operand(affine, value, 1), ir_is(value, LLVMSub) ? -1 : 1);
  polynomial_add_multiple(sum, affine_operand(affine, value, 0), 1);
  return true;
}

Polynomial affine_value(Affine *affine, Value value) {
  int64_t constant;
  if (ir_constant_of(value, &constant))
    return polynomial_single(constant, NULL);
  if (hmgeti(affine->memo, value) < 0) {
    Polynomial sum = NULL;
    if (!is_number(value) || !expand_operation(affine, value, &sum)) {
      sum = polynomial_single(1, value);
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
  polynomial_add_multiple(indexing->sum,
                          affine_value_in(indexing->affine, index, indexing->element), scale);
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
      polynomial_add_term(&address.offset, (Term){.factor = constant});
      address.base = LLVMGetOperand(address.base, 0);
    } else if (loop && add_advance(affine, &advance, loop, address.base)) {
      polynomial_add_multiple(&address.offset, advance, 1);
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
  if (capture)
    return capture->kind == CAPTURE_SCALAR && capture->host_value;
  return !ir_is_pointer(argument) && LLVMTypeOf(argument) != ir_i1;
}

static bool rests_on_scalars(const Region *region, Value value, Set **seen) {
  if (LLVMIsAArgument(value))
    return is_known_to_host(region, value);
  if (!LLVMIsAInstruction(value) || !set_add(seen, value))
    return true;
  if (!instruction_can_run_anywhere(value))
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
  polynomial_add_term(&shape->strides[i].coefficient, term);
}

// A term belongs to a loop only if its counter is the one atom that varies. Any other product, such
// as `i * j`, is an unknown multiple of its invariant part, with a stride of its own.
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
    if (is_counter)
      add_stride(&shape, loop_around(affine->forest, LLVMValueAsBasicBlock(varying)), fixed,
                 varying);
    else if (varying)
      add_stride(&shape, NULL, fixed, varying);
    else
      polynomial_add_term(&shape.rest, term);
  }
  return shape;
}

Polynomial shape_coefficient(const Shape *shape, const Loop *loop) {
  FOR_EACH (stride, shape->strides)
    if (stride.loop == loop)
      return stride.coefficient;
  return NULL;
}
