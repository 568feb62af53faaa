// Marks what the checker must know of a region but could not tell from its final code.
#include "instrument/marks.h"

#include "abi/check.h"
#include "instrument/instrument.h"
#include "instrument/results.h"
#include "instrument/sites.h"
#include "middle/intrinsics.h"

#include <assert.h>
#include <strings.h>

#define TAG_LOOP "accord.loop"
#define TAG_PER_ITERATION "accord.per_iteration"

static LoopMark *loop_marks; // list: the unit's, by the number in TAG_LOOP

void marks_start(void) {
  loop_marks = NULL;
}

Value mark_build(const char *mark, Value *arguments, size_t count) {
  Value call = ir_call_with(mark, ir_void, arguments, count);
  ir_set_number_attribute(ir_callee(call), IR_ANNOTATION_ATTRIBUTE, 1);
  return call;
}

static bool is_mark(Value instruction) {
  return ir_is_annotation(instruction) && !LLVMIsAIntrinsicInst(instruction);
}

const LoopMark *mark_loop(Value mark) {
  int64_t number = number_of(mark, TAG_LOOP);
  assert(number >= 0 && number < arrlen(loop_marks));
  return &loop_marks[number];
}

Value mark_record(const LoopMark *mark) {
  assert(arrlen(mark->indices) <= ACCORD_CHECK_INDICES);
  Value indices[ACCORD_CHECK_INDICES];
  for (int i = 0; i < ACCORD_CHECK_INDICES; i++)
    indices[i] = i < arrlen(mark->indices) ? site_text(mark->indices[i]) : ir_null();
  return ir_global("accord.loop",
                   ir_struct(site_text(mark->location.file), ir_int32(mark->location.line),
                             ir_int32(mark->flags),
                             LLVMConstArray2(ir_pointer, indices, ACCORD_CHECK_INDICES)),
                   true);
}

static Value first_use(Value parameter) {
  Value first = NULL;
  FOR_EACH_OF (user, ir_users(parameter))
    if (LLVMGetDebugLocLine(user) &&
        (!first || LLVMGetDebugLocLine(user) < LLVMGetDebugLocLine(first)))
      first = user;
  return first;
}

// The host reads a scalar for the kernel, from its own memory or else from the device's.
static void name_scalar(const Capture *capture) {
  Value address = ir_address_of(capture->host_value), use = first_use(capture->value.parameter);
  Naming naming = {.name = capture->variable.name,
                   .is_written_by_user = true,
                   .is_temporary = capture->is_written};
  if (use)
    arrput(naming.notes, ((Note){location_of(use), "the construct uses that value here"}));
  naming_attach(capture->host_value, naming);
  if (!LLVMIsAAllocaInst(address) || address == capture->root)
    return;
  FOR_EACH_OF (user, ir_users(address))
    if (ir_is(user, LLVMStore)) {
      naming_attach(LLVMGetOperand(user, 0), (Naming){.is_exempt = true});
    } else if (ir_calls(user, "accord_fetch_scalar")) {
      site_announce(user, "accord_check_fetch", site_of(use ? use : user, naming.name));
    }
}

static void name_pointer(const Region *region, Value instruction) {
  Value base = memory_base(ir_address_of(instruction));
  Naming naming = naming_of(instruction) ? *naming_of(instruction) : (Naming){0};
  naming.pointer = memory_is_local(base) ? NULL : memory_path(region, base).text;
  naming_attach(instruction, naming);
}

// The variable that a reduction's results go to.
static void name_target(const Region *region, Value call) {
  Intrinsic intrinsic = intrinsic_of(call);
  if (intrinsic != INTRINSIC_CONTRIBUTE && intrinsic != INTRINSIC_FOLD_MEMORY)
    return;
  Value target = LLVMGetOperand(call, intrinsic == INTRINSIC_CONTRIBUTE ? 1 : ARRAY_TO);
  naming_attach(call, (Naming){.pointer = memory_path(region, memory_base(target)).text});
}

void instrument_region(const Region *region) {
  assert(region->stage == REGION_READ);
  sites_start();
  results_follow(region);
  FOR_EACH (capture, region->captures)
    if (ir_is(capture.host_value, LLVMLoad))
      name_scalar(&capture);
  FOR_EACH_OF (instruction, ir_all_instructions(region->function))
    if (ir_address_of(instruction))
      name_pointer(region, instruction);
    else
      name_target(region, instruction);
}

static const char *index_name(const Loop *loop) {
  if (!loop->directive || loop->position >= arrlen(loop->directive->index_names))
    return "";
  return loop->directive->index_names[loop->position];
}

// The induction that a loop is written in terms of, or null.
static const Induction *index_of(const Loop *loop) {
  const Induction *named = NULL, *other = NULL;
  for (const Induction *next = loop->inductions; next < loop->inductions + arrlen(loop->inductions);
       next++) {
    const char *name = naming_stem(next->phi);
    if (*name && !strcasecmp(name, index_name(loop)))
      return next;
    if (*name && !named)
      named = next;
    // Flang counts the iterations down beside the index.
    if (!other && !(unit_is_fortran() && next->step == ir_int64(-1)))
      other = next;
  }
  // Where the directive knows the index, an induction of another name is not it.
  if (named && !*index_name(loop))
    return named;
  return other;
}

static Value body_start(const Loop *loop) {
  Block first = loop->header;
  FOR_EACH_OF (next, ir_successors(loop->header))
    if (loop->exit && next != loop->exit && arrlen(ir_predecessors(next)) == 1)
      first = next;
  return ir_first_after_phis(first);
}

static bool is_asserted(const Planner *planner, const Plan *plan) {
  bool any = false;
  FOR_EACH (loop, plan->nest)
    any |= plan_of(planner, loop)->is_asserted;
  return any && plan->proof.condition == ir_bool(true);
}

static void add_index(LoopMark *mark, Value *values, const Loop *loop) {
  const Induction *index = index_of(loop);
  if (!index || ir_is_pointer(index->phi) || arrlen(mark->indices) == ACCORD_CHECK_INDICES)
    return;
  values[arrlen(mark->indices)] = ir_resize(index->phi, ir_i64);
  arrput(mark->indices, *index_name(loop) ? index_name(loop) : naming_stem(index->phi));
}

// What a clause makes private is set aside before the loop, but belongs to each iteration.
static void tag_private_storage(const Plan *plan, Value token) {
  FOR_EACH_OF (user, ir_users(token))
    if (intrinsic_of(user) == INTRINSIC_STORAGE && !loop_has(plan->loop, user))
      ir_tag(user, TAG_PER_ITERATION, NULL);
}

static LoopMark describe_plan(const Planner *planner, const Plan *plan) {
  LoopMark mark = {.location = plan->loop->location, .depth = arrlen(plan->nest)};
  if (plan->loop->directive)
    mark.location = plan->loop->directive->location;
  if (is_asserted(planner, plan))
    mark.flags |= ACCORD_LOOP_ASSERTED;
  if (plan->inside != plan->outside || plan->levels & LEVEL_LANES)
    mark.flags |= ACCORD_LOOP_LANES;
  return mark;
}

static void mark_plan(const Planner *planner, const Plan *plan) {
  LoopMark mark = describe_plan(planner, plan);
  Value values[ACCORD_CHECK_INDICES] = {ir_int64(0), ir_int64(0), ir_int64(0)};
  ir_before(body_start(plan_innermost(plan)));
  FOR_EACH (loop, plan->nest) {
    add_index(&mark, values, loop);
    if (loop->directive)
      tag_private_storage(plan, loop->token);
  }
  Value call = mark_build(MARK_ITERATION, values, ACCORD_CHECK_INDICES);
  number_attach(call, TAG_LOOP, arrlen(loop_marks));
  arrput(loop_marks, mark);
}

void instrument_loops(const Planner *planner) {
  Set *done = NULL;
  FOR_EACH (loop, planner->forest->loops) {
    const Plan *plan = plan_of(planner, loop);
    FOR_EACH (recurrence, plan->recurrences)
      if (plan->is_asserted && recurrence.kind == RECURRENCE_CARRIED)
        ir_tag(recurrence.phi, TAG_CARRIED, NULL);
    if (set_has(done, loop) || !(plan->is_shared || is_asserted(planner, plan)))
      continue;
    FOR_EACH (member, plan->nest)
      set_add(&done, member);
    mark_plan(planner, plan);
  }
}

static void mark_reduction(Value call, Value target, Value bytes) {
  Naming naming = {0};
  arrput(naming.arguments, naming_of(call));
  naming_attach(mark_build(MARK_REDUCE, IR_LIST(target, bytes)), naming);
}

// What lies between the elements is not touched.
static void mark_elements(Value fold) {
  Value bytes = ir_int64(ir_size_of(LLVMTypeOf(LLVMGetOperand(fold, ARRAY_SAMPLE))));
  Value to = LLVMGetOperand(fold, ARRAY_TO);
  if (LLVMGetNumArgOperands(fold) == FOLD_DIMENSIONS && LLVMGetOperand(fold, ARRAY_STRIDE) == bytes)
    mark_reduction(fold, to, ir_multiply(LLVMGetOperand(fold, ARRAY_COUNT), bytes));
  else
    mark_reduction(fold, ir_offset(to, intrinsic_begin_elements(fold)), bytes);
}

static void mark_intrinsic(Value call) {
  ir_after(call);
  if (intrinsic_of(call) == INTRINSIC_STORAGE) {
    bool is_per_iteration = ir_has_tag(call, TAG_PER_ITERATION);
    Value owner = ir_int32(is_per_iteration ? ACCORD_OWNER_ITERATION : ACCORD_OWNER_HERE);
    mark_build(MARK_PRIVATE, IR_LIST(call, LLVMGetOperand(call, 1), owner));
  }
  ir_before(call);
  if (intrinsic_of(call) == INTRINSIC_CONTRIBUTE) {
    mark_reduction(call, LLVMGetOperand(call, 1),
                   ir_int64(ir_size_of(LLVMTypeOf(LLVMGetOperand(call, 2)))));
  } else if (intrinsic_of(call) == INTRINSIC_FOLD_MEMORY) {
    mark_elements(call);
  }
}

void instrument_kernel(const Region *region, Value function) {
  assert(region->stage == REGION_SPLIT);
  bool is_calm = !region_is(region, DIRECTIVE_PARALLEL);
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    if (ir_calls(instruction, MARK_ITERATION))
      is_calm &= !(mark_loop(instruction)->flags & ACCORD_LOOP_ASSERTED);
    if (ir_address_of(instruction) || LLVMIsAMemIntrinsic(instruction))
      ir_tag(instruction, TAG_CHECKED, NULL);
    else if (intrinsic_of(instruction) != INTRINSIC_NONE)
      mark_intrinsic(instruction);
  }
  ir_set_text_attribute(function, ATTRIBUTE_CALM, is_calm ? "" : NULL);
}

void instrument_strip(Value function) {
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    if (is_mark(instruction))
      ir_erase(instruction);
}
