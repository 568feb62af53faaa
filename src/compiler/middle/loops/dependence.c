// Whether the iterations of a loop touch separate memory.
//
// Strides and extents are mostly known only at launch, so the test is built as IR. Where they are
// constants it folds to true or false.
//
// The claim is about one run of the loop, in any iteration of the loops around it: if the condition
// holds, no iteration writes a byte that another reads or writes. It is enough to take each write
// with each access, itself included, since memory_accesses lists all that the loop does to memory,
// and a call with unknown effects ends the test. A pair depends on each other unless one of these
// rules shows otherwise:
//
// 1. The memory is an iteration's own (loop_owns), or the pass that made the store vouches for it
//    (TAG_APART).
// 2. Both are atomic updates that commute. They may meet, but no order of them can be told from
//    another, apart from the rounding of reals.
// 3. The language keeps them apart: by distinct objects, `restrict`, Fortran's rules for dummy
//    arguments, or C's for types. See memory_may_overlap.
// 4. The bases differ, and all that one access reaches in the whole scope lies apart from all that
//    the other does. That is its range of addresses (ranges.c), or else the whole device copy that
//    its base points into.
// 5. The base is the same and does not change, and footprints.c separates the iterations.
//
// What is taken on trust is that the program is valid: signed arithmetic does not overflow, an
// access stays within its object, so that offsets are far below 2^63, and the rules of 3 are kept.
// What happens on the way to a stop is not counted. Scalars in registers are not memory, and are
// left to recurrence.c.
//
// What is left to the launch is the values of strides, bounds and bases, and that arithmetic which
// may wrap does not. The condition includes the latter as the absence of doubt. It is made only of
// values that are known before the scope, and it cannot fault, so it can be evaluated there even if
// the loop is never reached. Where it is false, one executor runs the iterations in order.
#include "middle/loops/dependence.h"

#include "middle/intrinsics.h"
#include "middle/loops/conditions.h"
#include "middle/loops/footprints.h"

#include <assert.h>

// The pairs grow with the square of the accesses, and each may add to the test at launch.
enum { MOST_PAIRS = 20000 };

typedef struct Test {
  Affine affine;
  const Loop *loop;
  Proof proof;
  bool may_use_mappings;
} Test;

static const char *name_of(const Test *test, const Site *site) {
  const char *text =
      memory_path(test->affine.forest->region, memory_base(site->access.address)).text;
  return text ? arena_format("`%s`", text) : "an array";
}

// The first address that it may touch, and the end. Null if they are not known.
static const Value *build_reach(Test *test, Site *site) {
  if (site_build_range(&test->affine, site))
    return site->range;
  if (!test->may_use_mappings || !site_build_mapping(&test->affine, site))
    return NULL;
  test->proof.rests_on_mappings = true;
  return site->mapping;
}

static Value build_bases_apart(Test *test, Site *write, Site *other) {
  test->proof.rests_on_aliasing = true;
  const Value *own = build_reach(test, write);
  if (!own)
    return ir_bool(false);
  const Value *its = build_reach(test, other);
  return its ? condition_apart(own, its) : ir_bool(false);
}

static Value build_undoubted(const Affine *affine, Value condition) {
  if (!affine->doubt)
    return condition;
  return ir_and(condition, condition_not(affine->doubt));
}

static void explain(Test *test, const Site *write, const Site *other) {
  const char *name = name_of(test, write);
  test->proof.condition = NULL;
  test->proof.cure = "if the iterations are independent, add `loop independent`";
  if (loop_has(test->loop, write->address.base) && ir_is(write->address.base, LLVMLoad)) {
    test->proof.obstacle = arena_format("%s may point to the same place in two iterations", name);
  } else if (write->address.base != other->address.base && write != other) {
    test->proof.obstacle = arena_format("%s may overlap %s", name, name_of(test, other));
    if (!unit_is_fortran())
      test->proof.cure =
          "if they do not, declare the pointers `restrict` or add `loop independent`";
  } else if (site_is_irregular(write) || site_is_irregular(other) ||
             loop_has(test->loop, write->address.base)) {
    test->proof.obstacle = arena_format("the subscripts of %s at line %u cannot be followed", name,
                                        location_of(write->access.instruction).line);
  } else if (!shape_coefficient(&write->shape, test->loop)) {
    test->proof.obstacle = arena_format("every iteration writes the same part of %s", name);
    test->proof.cure = "make it `private`, or use `reduction` or `atomic`";
  } else {
    test->proof.obstacle = arena_format(
        "loop carried dependence of %s, written at line %u and %s at line %u", name,
        location_of(write->access.instruction).line, other->access.writes ? "written" : "read",
        location_of(other->access.instruction).line);
    test->proof.cure = "write to a second array, or reorder the loops";
  }
}

static bool is_blind_update(Value instruction) {
  if (!ir_is(instruction, LLVMAtomicRMW) || !ir_is_unused(instruction))
    return false;
  LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
  return operation >= LLVMAtomicRMWBinOpAdd && operation <= LLVMAtomicRMWBinOpFMin &&
         operation != LLVMAtomicRMWBinOpNand;
}

// Atomic updates of one kind may come in any order, if nothing looks at the values between them.
static bool commute(Value first, Value second) {
  return is_blind_update(first) && is_blind_update(second) &&
         LLVMTypeOf(first) == LLVMTypeOf(second) &&
         LLVMGetAtomicRMWBinOp(first) == LLVMGetAtomicRMWBinOp(second);
}

static bool language_keeps_apart(const Test *test, const Site *write, const Site *other) {
  if (write->address.base != other->address.base)
    return !memory_may_overlap(test->affine.forest->region, &write->access, &other->access);
  return write != other && !unit_is_fortran() &&
         shim_types_differ(write->access.instruction, other->access.instruction);
}

static Value build_pair_test(Test *test, Site *write, Site *other) {
  if (write->address.base != other->address.base)
    return build_bases_apart(test, write, other);
  if (!affine_is_invariant(&test->affine, write->address.base))
    return ir_bool(false);
  return footprints_build_separate(&test->affine, test->loop, write, other);
}

// Adds to the proof's condition, or else gives it an obstacle and returns false.
static bool test_pair(Test *test, Site *write, Site *other) {
  if (commute(write->access.instruction, other->access.instruction) ||
      language_keeps_apart(test, write, other))
    return true;
  Value condition = build_pair_test(test, write, other);
  if (condition == ir_bool(false) || test->affine.doubt == ir_bool(true)) {
    explain(test, write, other);
    return false;
  }
  test->proof.condition = ir_and(test->proof.condition, condition);
  return true;
}

// An access that runs under other conditions may reach further.
static bool is_repeat(Site *sites, const Site *site) {
  FOR_EACH (known, sites)
    if (ir_block_of(known.access.instruction) == ir_block_of(site->access.instruction) &&
        known.access.address == site->access.address && known.access.bytes == site->access.bytes &&
        ir_get_tag(known.access.instruction, "tbaa") ==
            ir_get_tag(site->access.instruction, "tbaa") &&
        known.access.writes >= site->access.writes && !is_blind_update(known.access.instruction))
      return true;
  return false;
}

static Site *collect_sites(Test *test) {
  Site *sites = NULL;
  FOR_EACH_OF (access, memory_accesses(test->loop->blocks)) {
    if (!access.address) {
      Value callee = ir_callee(access.instruction);
      test->proof = (Proof){NULL,
                            arena_format("it calls `%s`, whose effects are not known",
                                         callee ? function_name(callee) : "a function"),
                            "if the calls are independent, add `loop independent`", false};
      return NULL;
    }
    if (ir_has_tag(access.instruction, TAG_APART) ||
        loop_owns(test->loop, memory_base(access.address)))
      continue;
    Site site = site_describe(&test->affine, access);
    if (!is_repeat(sites, &site))
      arrput(sites, site);
  }
  return sites;
}

Proof dependence_test(const Forest *forest, const Loop *loop, const Loop *scope,
                      bool may_use_mappings) {
  assert(loop->trips && scope->preheader && loop_is_within(loop, scope));
  Test test = {{forest, scope, NULL}, loop, {.condition = ir_bool(true)}, may_use_mappings};
  Site *sites = collect_sites(&test);
  int pairs = 0;
  ir_at_end(scope->preheader);
  for (ptrdiff_t i = 0; i < arrlen(sites); i++)
    for (ptrdiff_t j = 0; j < arrlen(sites) && sites[i].access.writes; j++) {
      if (j < i && sites[j].access.writes)
        continue;
      if (++pairs > MOST_PAIRS)
        return (Proof){NULL, "it has too many accesses to compare",
                       "if the iterations are independent, add `loop independent`", false};
      if (!test_pair(&test, &sites[i], &sites[j]))
        return test.proof;
    }
  if (test.proof.condition)
    test.proof.condition = build_undoubted(&test.affine, test.proof.condition);
  return test.proof;
}

Value dependence_build_apart(const Forest *forest, const Loop *loop, Access *writes,
                             Access *others) {
  enum { MOST_PAIRS_APART = 256 }; // as this test only makes a parallel loop faster
  Test test = {{forest, loop, NULL}, loop};
  Site *sites = NULL;
  Value condition = ir_bool(true);
  int pairs = 0;
  FOR_EACH (other, others)
    arrput(sites, site_describe(&test.affine, other));
  ir_at_end(loop->preheader);
  FOR_EACH (access, writes) {
    Site write = site_describe(&test.affine, access);
    for (ptrdiff_t i = 0; i < arrlen(sites); i++) {
      if (language_keeps_apart(&test, &write, &sites[i]))
        continue;
      if (write.address.base == sites[i].address.base || ++pairs > MOST_PAIRS_APART)
        return ir_bool(false);
      condition = ir_and(condition, build_bases_apart(&test, &write, &sites[i]));
    }
  }
  return build_undoubted(&test.affine, condition);
}
