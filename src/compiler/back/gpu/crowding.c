// Keeps a loop over many arrays from holding an address for each.
//
// LLVM hoists what it can of each address, and its code generator makes the rest a pointer that
// advances with the loop. That is two registers for each array and slice. In a loop over dozens of
// them they are spilled, and then cost memory traffic in every iteration. A parameter costs no
// register, and arrays of one shape share their offsets. So here each address is put together where
// it is used: the terms that vary, then the fixed ones, commonest first, and then the base.
//
// The address is the same, since sums and products modulo 2^64 can be reordered freely, and the new
// operations promise nothing about overflow.
#include "back/gpu/crowding.h"

#include "middle/loops/loops.h"

// Their pointers alone take a third of the registers that a heavy kernel should have.
enum { FEWEST_ARRAYS = 20 };
enum { DEEPEST_SUM = 12 };

typedef struct Summand {
  Value value;
  uint64_t scale;
} Summand;

typedef struct Sum {
  Value access, base;
  Summand *terms;
  uint64_t constant;
} Sum;

// In how many sums a term occurs. The map's order is that in which they were met.
typedef struct Frequency {
  Summand key;
  int value;
} Frequency;

// ---- Addresses as sums ----

static void add_term(Sum *sum, Value value, uint64_t scale) {
  FOR_EACH (term, sum->terms)
    if (term.value == value) {
      sum->terms[term_index].scale += scale;
      return;
    }
  arrput(sum->terms, ((Summand){value, scale}));
}

static bool is_addition(Value value) {
  return ir_is(value, LLVMAdd) || (ir_is(value, LLVMOr) && LLVMGetIsDisjoint(value));
}

// For a product with a constant, or such a shift; otherwise 0.
static uint64_t constant_factor(Value value) {
  int64_t constant;
  if (ir_is(value, LLVMMul) && ir_constant_of(LLVMGetOperand(value, 1), &constant))
    return constant;
  if (ir_is(value, LLVMShl) && ir_constant_of(LLVMGetOperand(value, 1), &constant))
    return (uint64_t)constant < 64 ? 1ULL << constant : 0;
  return 0;
}

static void add_value(Sum *sum, Value value, uint64_t scale, int depth) {
  int64_t constant;
  bool may_split = depth < DEEPEST_SUM && LLVMTypeOf(value) == ir_i64;
  if (ir_constant_of(value, &constant)) {
    sum->constant += constant * scale;
  } else if (may_split && (is_addition(value) || ir_is(value, LLVMSub))) {
    add_value(sum, LLVMGetOperand(value, 0), scale, depth + 1);
    add_value(sum, LLVMGetOperand(value, 1), ir_is(value, LLVMSub) ? -scale : scale, depth + 1);
  } else if (may_split && constant_factor(value)) {
    add_value(sum, LLVMGetOperand(value, 0), scale * constant_factor(value), depth + 1);
  } else {
    add_term(sum, value, scale);
  }
}

static void add_index(void *sum, Value index, int64_t scale) {
  add_value(sum, index, scale, 0);
}

static Sum split_address(Value access) {
  Sum sum = {.access = access, .base = ir_address_of(access)};
  for (; ir_is(sum.base, LLVMGetElementPtr); sum.base = LLVMGetOperand(sum.base, 0)) {
    int64_t constant = shim_element_offsets(sum.base, add_index, &sum);
    sum.constant += constant;
  }
  return sum;
}

static bool varies(const Loop *loop, const Sum *sum) {
  FOR_EACH (term, sum->terms)
    if (loop_has(loop, term.value))
      return true;
  return false;
}

// Those that step through memory outside the stack, from a base that the loop does not change.
static Sum *moving_addresses(const Loop *loop) {
  Sum *sums = NULL;
  FOR_EACH_OF (access, ir_instructions_of(loop->blocks)) {
    if (!ir_address_of(access))
      continue;
    Sum sum = split_address(access);
    if (!LLVMIsAAllocaInst(sum.base) && !loop_has(loop, sum.base) && varies(loop, &sum))
      arrput(sums, sum);
  }
  return sums;
}

static bool is_crowded(Sum *sums) {
  Set *bases = NULL;
  FOR_EACH (sum, sums)
    set_add(&bases, sum.base);
  return hmlen(bases) >= FEWEST_ARRAYS;
}

// ---- Putting them together ----

// Sums that start alike share their first steps.
static Summand *order_terms(Sum *sums) {
  Frequency *frequencies = NULL;
  FOR_EACH (sum, sums)
    FOR_EACH (term, sum.terms) {
      int count = hmget(frequencies, term) + 1;
      hmput(frequencies, term, count);
    }
  Summand *order = NULL;
  for (ptrdiff_t i = 0; i < hmlen(frequencies); i++) {
    Frequency next = frequencies[i];
    ptrdiff_t place = arrlen(order);
    while (place > 0 && hmget(frequencies, order[place - 1]) < next.value)
      place--;
    arrins(order, place, next.key);
  }
  return order;
}

static Value build_terms(const Loop *loop, const Sum *sum, Summand *order, bool varying,
                         Value start) {
  FOR_EACH (next, order)
    FOR_EACH (term, sum->terms)
      if (term.value == next.value && term.scale == next.scale &&
          loop_has(loop, term.value) == varying)
        start = ir_add(start,
                       ir_multiply(ir_resize(term.value, ir_i64), ir_int64((int64_t)term.scale)));
  return start;
}

// The code generator's analysis of loops stops at a freeze.
static void rebuild_address(const Loop *loop, const Sum *sum, Summand *order) {
  Value old = ir_address_of(sum->access);
  ir_before(sum->access);
  Value offset = ir_freeze(build_terms(loop, sum, order, true, ir_int64(0)));
  Value address = ir_offset(sum->base, build_terms(loop, sum, order, false, offset));
  LLVMSetOperand(sum->access, ir_address_position(sum->access),
                 ir_offset(address, ir_int64((int64_t)sum->constant)));
  ir_erase_if_dead(old);
}

// Only the innermost crowded loops change. What the outer ones spill is seldom read.
static bool relieve(Loop **loops) {
  bool has_crowd = false;
  FOR_EACH (loop, loops) {
    if (relieve(loop->children)) {
      has_crowd = true;
      continue;
    }
    Sum *sums = moving_addresses(loop);
    if (!is_crowded(sums))
      continue;
    Summand *order = order_terms(sums);
    FOR_EACH (sum, sums)
      rebuild_address(loop, &sum, order);
    has_crowd = true;
  }
  return has_crowd;
}

bool crowding_relieve(Value function) {
  Forest *forest = forest_build(NULL, function);
  bool has_crowd = relieve(forest->roots);
  forest_free(forest);
  return has_crowd;
}
