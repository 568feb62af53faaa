// Tests, for the launch of a kernel, that a read stays clear of a write.
//
// Unless the language keeps the two apart, one of these does.
//
// 1. Each iteration of a parallel loop around both makes the same reads, as of `b[k][j]` in the
//    loop over `i`. If there are two iterations, whatever one wrote there the other would read, and
//    they would not be independent. That does not hold of private memory.
// 2. All that the two reach in the outermost loop lies apart. This is not tried for one base, where
//    it would seldom hold.
#include "middle/loops/apart.h"

#include "middle/loops/conditions.h"
#include "middle/loops/invariants.h"
#include "middle/loops/sites.h"

enum { DEEPEST_ADDRESS = 16 };

const Nest *nest_of_loop(Nest *nests, const Loop *loop) {
  FOR_EACH (nest, nests)
    FOR_EACH (counter, nest.counters)
      if (ir_block_of(counter) == loop->header)
        return &nests[nest_index];
  return NULL;
}

static const Loop *outermost_around(const Forest *forest, Value instruction) {
  return loop_root(loop_around_value(forest, instruction));
}

// ---- Reads that iterations share ----

// Whether it goes through the same values in each iteration of the loop.
static bool is_alike(const Forest *forest, const Loop *loop, Value value, int depth) {
  if (!loop_has(loop, value))
    return true;
  if (depth > DEEPEST_ADDRESS)
    return false;
  const Loop *inner = loop_around_value(forest, value);
  const Induction *induction = inner == loop ? NULL : loop_induction(inner, value);
  if (induction)
    return inner->trips && is_alike(forest, loop, inner->trips, depth + 1) &&
           is_alike(forest, loop, induction->start, depth + 1) &&
           is_alike(forest, loop, induction->step, depth + 1);
  if (!ir_is_pure(value) && !ir_is_read_only_load(value))
    return false;
  FOR_EACH_OF (operand, ir_operands(value))
    if (!is_alike(forest, loop, operand, depth + 1))
      return false;
  return true;
}

static bool runs_alike(const Forest *forest, const Loop *loop, Value instruction) {
  Block block = ir_block_of(instruction);
  for (const Loop *inner = loop_around(forest, block); inner != loop; inner = inner->parent) {
    if (!inner->trips || !is_alike(forest, loop, inner->trips, 0) ||
        !loop_always_runs(forest, inner, block))
      return false;
    block = inner->header;
  }
  return loop_always_runs(forest, loop, block);
}

// Private memory has one address here, but each iteration has a copy of its own.
static bool is_in_common_memory(Value address) {
  Value base = memory_base(address);
  if (ir_is(base, LLVMLoad))
    return is_in_common_memory(ir_address_of(base));
  return LLVMIsAArgument(base) || LLVMIsAGlobalVariable(base);
}

static Value build_is_shared(const Forest *forest, Nest *nests, Access write, Access read) {
  if (!is_in_common_memory(read.address))
    return NULL;
  const Loop *outermost = outermost_around(forest, read.instruction);
  for (const Loop *loop = loop_around_value(forest, read.instruction); loop; loop = loop->parent) {
    const Nest *nest = nest_of_loop(nests, loop);
    if (!nest || !loop->trips || !loop_has(loop, write.instruction) ||
        !is_alike(forest, loop, read.address, 0) || !runs_alike(forest, loop, read.instruction))
      continue;
    Value is_parallel = LLVMGetOperand(nest->share, SHARE_CONDITION);
    if (!loop_make_invariant(outermost, loop->trips, false) ||
        !loop_make_invariant(outermost, is_parallel, false))
      continue;
    ir_at_end(outermost->preheader);
    return ir_and(is_parallel, ir_compare(LLVMIntSGT, loop->trips, ir_int64(1)));
  }
  return NULL;
}

// ---- Ranges ----

static Value build_ranges_apart(const Forest *forest, Access write, Access other) {
  Affine affine = {forest, outermost_around(forest, write.instruction), .doubt = ir_bool(false)};
  Site own = site_describe(&affine, write), its = site_describe(&affine, other);
  ir_at_end(affine.scope->preheader);
  if (own.address.base == its.address.base || !site_build_range(&affine, &own) ||
      !site_build_range(&affine, &its))
    return NULL;
  return ir_and(condition_apart(own.range, its.range), condition_not(affine.doubt));
}

Value apart_build_test(const Forest *forest, Nest *nests, Access write, Access other) {
  if (ir_is_read_only_load(other.instruction) || !memory_may_overlap(NULL, &write, &other))
    return ir_bool(true);
  if (!outermost_around(forest, write.instruction)->preheader)
    return NULL;
  Value is_shared = other.writes ? NULL : build_is_shared(forest, nests, write, other);
  return is_shared ? is_shared : build_ranges_apart(forest, write, other);
}
