// Whether the iterations of a loop touch separate memory.
//
// Strides and extents are mostly known only at launch, so the test is built as IR. Where they are
// constants it folds to true or false. A pair of accesses depends on each other unless a rule here
// shows otherwise.
#include "middle/loops/dependence.h"

#include "middle/intrinsics.h"
#include "middle/loops/ranges.h"

#include <stdlib.h>

// Iterations this close are taken to be meant to depend on each other, not to fall outside the
// loop.
enum { NEAR_ITERATIONS = 16, MOST_PAIRS = 20000 };

typedef struct Site {
  Access access;
  Address address;
  Shape shape;
  bool is_unwrapped; // its shape is
  Value range[2];    // as addresses, once built
  Value mapping[2];
} Site;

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

static Value build_absolute(Polynomial polynomial) {
  return ir_absolute(polynomial_build(polynomial));
}

static bool has_fixed_size(const Test *test, const Site *site) {
  return site->access.bytes && affine_is_invariant(&test->affine, site->access.bytes);
}

static bool is_irregular(const Site *site) {
  return shape_coefficient(&site->shape, NULL);
}

static Value build_address(const Site *site, Value offset) {
  Value base = ir_resize(site->address.base, ir_i64);
  if (LLVMIsAInstruction(base))
    ir_tag(base, TAG_SAFE, NULL);
  return ir_add(base, offset);
}

static bool build_extent(Test *test, Site *site) {
  if (site->range[0])
    return true;
  if (!affine_is_invariant(&test->affine, site->address.base) || !has_fixed_size(test, site))
    return false;
  Range range = range_build(&test->affine, site->access.instruction, site->address.offset);
  if (!range.least)
    return false;
  site->range[0] = build_address(site, range.least);
  site->range[1] =
      build_address(site, ir_add(range.greatest, ir_resize(site->access.bytes, ir_i64)));
  return true;
}

// Whatever its subscripts, an access stays within the mapping of the pointer that it starts from.
static bool build_mapping(Test *test, Site *site) {
  const Region *region = test->affine.forest->region;
  const Capture *capture = test->may_use_mappings && LLVMIsAArgument(site->address.base)
                               ? region_capture_of(region, site->address.base)
                               : NULL;
  if (!capture || (capture->kind != CAPTURE_POINTER && capture->kind != CAPTURE_OBJECT))
    return false;
  test->proof.rests_on_mappings = true;
  if (site->mapping[0])
    return true;
  ir_at_entry(region->function);
  Value pointer = build_address(site, ir_int64(0));
  for (int i = 0; i < 2; i++) {
    site->mapping[i] =
        ir_call("accord_data_edge", ir_i64, region->handle.parameter, pointer, ir_int32(i));
    shim_set_memory_effects(site->mapping[i], false);
    ir_add_attribute(site->mapping[i], LLVMAttributeFunctionIndex, "nounwind");
    ir_add_attribute(site->mapping[i], LLVMAttributeFunctionIndex, "willreturn");
    ir_tag(site->mapping[i], TAG_HOST, NULL);
  }
  ir_at_end(test->affine.scope->preheader);
  return true;
}

static const Value *build_reach(Test *test, Site *site) {
  return build_extent(test, site) ? site->range : build_mapping(test, site) ? site->mapping : NULL;
}

static Value build_apart(const Value first[2], const Value second[2]) {
  return ir_or(ir_compare(LLVMIntSLE, first[1], second[0]),
               ir_compare(LLVMIntSLE, second[1], first[0]));
}

// What one iteration touches, from its own start. Strides above the loop's own are left out: they
// move by whole periods, within which the loop must then stay.
typedef struct Footprint {
  Value range[2];
  Value *periods; // each 0 if the stride is not above the loop's
  Value valid;
} Footprint;

static void measure(Test *test, const Site *site, Value step, Footprint *footprint) {
  footprint->range[0] = ir_int64(0);
  footprint->range[1] = ir_resize(site->access.bytes, ir_i64);
  FOR_EACH (stride, site->shape.strides) {
    if (stride.loop && loop_is_within(test->loop, stride.loop))
      continue;
    Value coefficient = polynomial_build(stride.coefficient), size = ir_absolute(coefficient);
    Value is_large = ir_compare(LLVMIntSGT, size, step),
          last = range_build_last(&test->affine, stride.loop);
    arrput(footprint->periods, ir_select(is_large, size, ir_int64(0)));
    if (!last)
      footprint->valid = ir_and(footprint->valid, is_large);
    Value reach =
        ir_select(is_large, ir_int64(0), ir_multiply(coefficient, last ? last : ir_int64(0)));
    footprint->range[0] = ir_add(footprint->range[0], ir_min(reach, ir_int64(0)));
    footprint->range[1] = ir_add(footprint->range[1], ir_max(reach, ir_int64(0)));
  }
}

static Value build_period(Footprint *footprint) {
  Value period = ir_int64((int64_t)1 << 60);
  FOR_EACH (next, footprint->periods)
    period = ir_select(ir_compare(LLVMIntEQ, next, ir_int64(0)), period, ir_min(period, next));
  FOR_EACH (next, footprint->periods)
    footprint->valid =
        ir_and(footprint->valid,
               ir_compare(LLVMIntEQ, build_safe_division(LLVMURem, next, period), ir_int64(0)));
  return period;
}

// The remainder of least magnitude.
static Value build_nearest(Value distance, Value period) {
  Value rest = build_safe_division(LLVMURem, ir_absolute(distance), period);
  rest = ir_select(ir_compare(LLVMIntSGT, ir_add(rest, rest), period), ir_subtract(rest, period),
                   rest);
  return ir_select(ir_compare(LLVMIntSLT, distance, ir_int64(0)), ir_subtract(ir_int64(0), rest),
                   rest);
}

static Value build_same_stride_test(Test *test, const Site *write, const Site *other,
                                    Polynomial stride, Polynomial shift) {
  Value step = build_absolute(stride), last = range_build_last(&test->affine, test->loop);
  Footprint footprint = {.valid = ir_bool(last != NULL)};
  measure(test, write, step, &footprint);
  Value own[2] = {footprint.range[0], footprint.range[1]};
  measure(test, other, step, &footprint);
  Value period = footprint.periods ? build_period(&footprint) : NULL,
        distance = polynomial_build(shift);
  distance = period ? build_nearest(distance, period) : distance;
  Value its[2] = {ir_add(footprint.range[0], distance), ir_add(footprint.range[1], distance)};
  Value width = ir_max(ir_subtract(own[1], its[0]), ir_subtract(its[1], own[0]));
  Value sweep = ir_multiply(step, last ? last : ir_int64(0));
  Value gap = ir_max(ir_subtract(its[0], own[1]), ir_subtract(own[0], its[1]));
  Value separate = ir_or(ir_compare(LLVMIntSLE, width, step), ir_compare(LLVMIntSGE, gap, sweep));
  if (period)
    separate = ir_and(separate, ir_compare(LLVMIntSLE, ir_add(sweep, width), period));
  return ir_and(footprint.valid, separate);
}

// Whether the shift is, on its face, a few iterations' worth.
static bool is_near_multiple(Polynomial shift, Polynomial stride) {
  const Term *leading = &stride[0];
  FOR_EACH (term, stride)
    leading = term.count > leading->count ? &stride[term_index] : leading;
  FOR_EACH (term, shift)
    if (terms_match(&term, leading) && llabs(term.factor / leading->factor) >= 1 &&
        llabs(term.factor / leading->factor) < NEAR_ITERATIONS)
      return true;
  return false;
}

static bool has_foreign_term(Polynomial shift, Polynomial stride) {
  FOR_EACH (term, shift) {
    bool is_known = !term.count;
    FOR_EACH (own, stride)
      is_known |= terms_match(&term, &own);
    if (!is_known)
      return true;
  }
  return false;
}

// The loops from the scope down to the tested one must move both accesses alike.
static bool move_alike(const Test *test, const Site *first, const Site *second) {
  for (const Loop *loop = test->loop; loop != test->affine.scope->parent; loop = loop->parent)
    if (arrlen(polynomial_difference(shape_coefficient(&first->shape, loop),
                                     shape_coefficient(&second->shape, loop))))
      return false;
  return true;
}

static void set_shape(Test *test, Site *site, Polynomial offset) {
  site->shape = affine_shape(&test->affine, offset);
  // A loop's condition runs once more than its body.
  FOR_EACH (stride, site->shape.strides)
    if (stride.loop && stride.loop->header == ir_block_of(site->access.instruction))
      site->shape.strides[stride_index].loop = NULL;
}

// This adds to the test at launch, so it waits until a shape is needed.
static void unwrap(Test *test, Site *site) {
  if (!site->is_unwrapped && is_irregular(site))
    set_shape(test, site,
              range_unwrap(&test->affine, site->access.instruction, site->address.offset));
  site->is_unwrapped = true;
}

static Value build_undoubted(const Test *test, Value condition) {
  return test->affine.doubt ? ir_and(condition, LLVMBuildNot(ir_builder, test->affine.doubt, ""))
                            : condition;
}

static Value test_same_base(Test *test, Site *write, Site *other) {
  unwrap(test, write);
  unwrap(test, other);
  Polynomial stride = shape_coefficient(&write->shape, test->loop);
  if (!move_alike(test, write, other) || !has_fixed_size(test, write) ||
      !has_fixed_size(test, other)) {
    bool may_be_apart = !test->loop->children && arrlen(stride) && build_extent(test, write) &&
                        build_extent(test, other);
    return may_be_apart ? build_apart(write->range, other->range) : ir_bool(false);
  }
  if (!arrlen(stride))
    return ir_bool(false);
  Polynomial shift = polynomial_difference(other->shape.rest, write->shape.rest);
  Value condition = build_same_stride_test(test, write, other, stride, shift);
  // `cshift` writes a column in two pieces, the second from its extent less the shift.
  if (other->access.writes && has_foreign_term(shift, stride))
    return condition;
  return condition != ir_bool(true) && is_near_multiple(shift, stride) ? ir_bool(false) : condition;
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
  } else if (is_irregular(write) || is_irregular(other) ||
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

static bool test_pair(Test *test, Site *write, Site *other) {
  if (commute(write->access.instruction, other->access.instruction))
    return true;
  if (write != other && write->address.base != other->address.base &&
      !memory_may_overlap(test->affine.forest->region, &write->access, &other->access))
    return true;
  Value condition = ir_bool(false);
  if (write->address.base != other->address.base) {
    test->proof.rests_on_aliasing = true;
    const Value *own = build_reach(test, write), *its = own ? build_reach(test, other) : NULL;
    if (its)
      condition = build_apart(own, its);
  } else if (write != other && !unit_is_fortran() &&
             shim_types_differ(write->access.instruction, other->access.instruction)) {
    return true;
  } else if (affine_is_invariant(&test->affine, write->address.base)) {
    condition = test_same_base(test, write, other);
  }
  if (condition == ir_bool(false) || test->affine.doubt == ir_bool(true))
    explain(test, write, other);
  else
    test->proof.condition = ir_and(test->proof.condition, condition);
  return test->proof.condition;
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

static Site describe_site(Test *test, Access access) {
  Site site = {access, affine_address(&test->affine, access.address, access.instruction)};
  set_shape(test, &site, site.address.offset);
  return site;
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
    Site site = describe_site(test, access);
    if (!is_repeat(sites, &site))
      arrput(sites, site);
  }
  return sites;
}

Proof dependence_test(const Forest *forest, const Loop *loop, const Loop *scope,
                      bool may_use_mappings) {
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
    test.proof.condition = build_undoubted(&test, test.proof.condition);
  return test.proof;
}

static Value build_equal(Polynomial first, Polynomial second) {
  return ir_compare(LLVMIntEQ, polynomial_build(polynomial_difference(first, second)), ir_int64(0));
}

static Value build_same_place(const Site *first, const Site *second) {
  if (is_irregular(first) || is_irregular(second) || first->access.bytes != second->access.bytes)
    return ir_bool(false);
  Value same = ir_compare(LLVMIntEQ, build_address(first, polynomial_build(first->shape.rest)),
                          build_address(second, polynomial_build(second->shape.rest)));
  FOR_EACH (stride, first->shape.strides)
    same = ir_and(same,
                  build_equal(stride.coefficient, shape_coefficient(&second->shape, stride.loop)));
  FOR_EACH (stride, second->shape.strides)
    same = ir_and(same,
                  build_equal(stride.coefficient, shape_coefficient(&first->shape, stride.loop)));
  return same;
}

// The condition that no two iterations of the nest store to one place.
static Value build_stores_once(Test *test, Site *write) {
  const Loop *nest = test->loop;
  Value condition = ir_bool(true);
  for (test->loop = loop_around(test->affine.forest, ir_block_of(write->access.instruction));
       test->loop != nest->parent; test->loop = test->loop->parent)
    condition = ir_and(condition, test_same_base(test, write, write));
  test->loop = nest;
  return condition;
}

Value dependence_build_may_redirect(const Forest *forest, const Loop *loop, Value store,
                                    Value base) {
  Test test = {{forest, loop, NULL}, loop};
  Value bytes = ir_int64(ir_size_of(ir_accessed_type(store)));
  Site write = describe_site(&test, (Access){store, ir_address_of(store), bytes, true});
  write.address.base = base;
  ir_at_end(loop->preheader);
  if (!build_extent(&test, &write))
    return NULL;
  Value condition = build_stores_once(&test, &write);
  Access target = {ir_terminator(loop->preheader), base};
  FOR_EACH_OF (access, memory_accesses(loop->blocks)) {
    if (!access.address)
      return NULL;
    if (access.instruction == store || (memory_is_local(memory_base(access.address)) &&
                                        !memory_may_overlap(forest->region, &access, &target)))
      continue;
    Site other = describe_site(&test, access);
    if (access.writes || !build_extent(&test, &other))
      return NULL;
    condition = ir_and(
        condition, ir_or(build_apart(write.range, other.range), build_same_place(&write, &other)));
  }
  condition = build_undoubted(&test, condition);
  return condition == ir_bool(false) ? NULL : condition;
}
