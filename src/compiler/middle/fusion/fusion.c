// Lets neighbouring nests of a kernels construct share launches.
//
// The nests stay as they are, and a fused copy goes before the first:
//
//   plan = the route will be taken, and each nest is parallel ? accord_plan_fusion(...) : 0
//   for each round of the plan: launch the copy
//   ... if (!plan) launch the first nest ... if (!plan) launch the last; plan = 0
//
// With a plan, the host is sure to come to each of the nests once, in their order, and to do
// nothing between them that could tell their work has been done already (route.h, group.c). The
// runtime has seen to it that the copy keeps the order of any two accesses that meet. Without a
// plan, the launches are those that there would have been with no copy.
//
// The runtime's call and the branches come only after the split, which thus treats the nests, and
// the loads around them, as it would have.
#include "middle/fusion/fusion.h"

#include "abi/fusion.h"
#include "middle/fusion/group.h"
#include "middle/info.h"
#include "middle/loops/conditions.h"

// Its arguments are the condition, and then an offset in AccordFusion and a word, for each word.
#define CALL_QUESTION "accord.fusion"

typedef struct Question {
  const Group *group;
  ValueMap *copies;
  Value *arguments;
} Question;

// ---- Before the split ----

// A later condition may be poison unless the earlier ones hold.
static Value build_also(Question *question, Value so_far, Value condition, bool holds) {
  Value copy = route_rebuild(&question->group->route, condition, &question->copies);
  return ir_select(so_far, holds ? copy : condition_not(copy), ir_bool(false));
}

static Value build_condition(Question *question) {
  const Group *group = question->group;
  Value condition = ir_bool(true);
  FOR_EACH (turn, group->route.turns)
    if (turn_index < arrlast(group->partners)->turns)
      condition = build_also(question, condition, turn.condition, turn.holds);
  FOR_EACH (partner, group->partners)
    condition = build_also(question, condition, partner->condition, true);
  return condition;
}

static void add_word(Question *question, size_t offset, Value word) {
  arrput(question->arguments, ir_int64((int64_t)offset));
  arrput(question->arguments, route_rebuild(&question->group->route, word, &question->copies));
}

static void add_word_per_loop(Question *question, size_t offset, Value *words, int64_t otherwise) {
  for (ptrdiff_t loop = 0; loop < ACCORD_MOST_FUSED_LOOPS; loop++)
    add_word(question, offset + loop * sizeof(int64_t),
             loop < arrlen(words) ? words[loop] : ir_int64(otherwise));
}

static void add_footprint(Question *question, size_t number, ptrdiff_t nest,
                          const Footprint *footprint) {
  size_t start = offsetof(AccordFusion, footprints) + number * sizeof(AccordFootprint);
  const Access *access = &footprint->site.access;
  add_word(question, start + offsetof(AccordFootprint, nest), ir_int64(nest));
  add_word(question, start + offsetof(AccordFootprint, writes), ir_int64(access->writes));
  add_word(question, start + offsetof(AccordFootprint, bytes), access->bytes);
  add_word(question, start + offsetof(AccordFootprint, address), footprint->address);
  add_word_per_loop(question, start + offsetof(AccordFootprint, strides), footprint->strides, 0);
}

static Value build_question(Question *question) {
  const Group *group = question->group;
  int64_t count = 0;
  arrput(question->arguments, build_condition(question));
  FOR_EACH (partner, group->partners) {
    size_t trips = partner_index * sizeof(int64_t[ACCORD_MOST_FUSED_LOOPS]);
    add_word_per_loop(question, offsetof(AccordFusion, trips) + trips, partner->trips, 1);
    FOR_EACH (footprint, partner->footprints)
      if (group_must_test(group, partner, &footprint))
        add_footprint(question, count++, partner_index, &footprint);
  }
  add_word(question, offsetof(AccordFusion, is_in_step), ir_int64(group->is_in_step));
  add_word(question, offsetof(AccordFusion, nest_count), ir_int64(arrlen(group->partners)));
  add_word(question, offsetof(AccordFusion, footprint_count), ir_int64(count));
  Value call =
      ir_call_with(CALL_QUESTION, ir_i64, question->arguments, arrlen(question->arguments));
  ir_make_pure(call);
  return call;
}

static Value keep_on_host(Value instruction) {
  ir_tag(instruction, TAG_HOST, NULL);
  return instruction;
}

static void report(const Region *region, const Group *group) {
  unsigned line = group->partners[0]->nest.line;
  FOR_EACH (partner, group->partners)
    if (partner_index && group->is_in_step)
      info_add(region->function_name, partner->loops[0]->location,
               "Loop is fused with the loop at line %u if they meet only within an iteration, "
               "which is tested at launch",
               line);
    else if (partner_index)
      info_add(region->function_name, partner->loops[0]->location,
               "Loop shares a launch with the loop at line %u if they are short and independent, "
               "which is tested at launch",
               line);
}

// The copy gets the plan through the cell, so that the question does not follow it into the kernel.
static Fusion fuse(const Group *group, Nest **nests) {
  Question question = {group};
  ir_before(group->route.start);
  Fusion fusion = {keep_on_host(build_question(&question)), keep_on_host(ir_alloca(ir_i64))};
  keep_on_host(ir_store(fusion.question, fusion.cell));
  Value plan = keep_on_host(ir_load(ir_i64, fusion.cell)), after;
  Value round = ir_begin_loop(ir_and(plan, ir_int64((1 << ACCORD_ROUND_BITS) - 1)), &after);
  Nest copy = group_build_copy(group, plan, round, &question.copies);
  arrput(*nests, copy);
  FOR_EACH (partner, group->partners)
    arrput(fusion.shares, partner->nest.share);
  return fusion;
}

Fusion *fusions_add(const Region *region, Nest **nests) {
  assert(region->stage == REGION_SCHEDULED && region_is(region, DIRECTIVE_KERNELS));
  if (arrlen(*nests) < 2)
    return NULL;
  Forest *forest = forest_build(region, region->function);
  Group *groups = groups_find(forest, *nests);
  forest_free(forest);
  Fusion *fusions = NULL;
  FOR_EACH (group, groups) {
    report(region, &group);
    Fusion fusion = fuse(&group, nests);
    arrput(fusions, fusion);
  }
  return fusions;
}

// ---- After the split ----

static void ask_runtime(const Region *region, Value question) {
  Value stand_in = ir_begin_alternative(question, LLVMGetOperand(question, 0));
  Value words =
      keep_on_host(ir_alloca(LLVMArrayType2(ir_i64, sizeof(AccordFusion) / sizeof(int64_t))));
  for (unsigned i = 1; i < LLVMGetNumArgOperands(question); i += 2)
    ir_store(LLVMGetOperand(question, i + 1), ir_offset(words, LLVMGetOperand(question, i)));
  ir_replace(stand_in, ir_call("accord_plan_fusion", ir_i64, region->handle.parameter, words));
  ir_replace(question, ir_int64(0));
}

// Returns the instruction that follows.
static Value skip_if_planned(Value call, Value cell) {
  assert(LLVMTypeOf(call) == ir_void);
  ir_before(call);
  Value next = LLVMGetNextInstruction(call);
  ir_run_only_if(call, LLVMBuildIsNull(ir_builder, keep_on_host(ir_load(ir_i64, cell)), ""));
  return next;
}

static void forget_plan(Value cell) {
  keep_on_host(ir_store(ir_int64(0), cell));
}

// The host may come to a later nest by another way, which has passed no question.
void fusion_finish(const Region *region, const Fusion *fusion) {
  assert(region->stage == REGION_SPLIT);
  ask_runtime(region, fusion->question);
  ir_after(fusion->cell);
  forget_plan(fusion->cell);
  Value after_last = NULL;
  FOR_EACH (share, fusion->shares)
    after_last = skip_if_planned(ir_users(ir_function_of(share))[0], fusion->cell);
  ir_before(after_last);
  forget_plan(fusion->cell);
}
