// Spares a CPU thread its atomic updates.
//
// An atomic instruction waits for all loads and stores before it, and takes its cache line from the
// other cores. An update needs none:
//
// - if its target is the gang's own, since a gang is one thread;
// - if the runtime says that the thread is alone;
// - if it has a slot, in a register, in a window, or in the thread's copy of the page. The runtime
//   makes such a copy once a page has had some updates, and merges it when all gangs have ended;
//   see runtime/devices/page_copies.c.
#include "back/atomics/threads.h"

#include "abi/machine.h"
#include "abi/tally.h"
#include "back/atomics/registers.h"
#include "back/atomics/tally.h"
#include "back/atomics/windows.h"
#include "back/host.h"

#include <assert.h>

// ---- Plain updates ----

static bool is_gangs_own(Value address) {
  Value base = memory_base(address);
  return memory_is_local(base) && !memory_leaks(base);
}

// Stronger orders are for talking to other threads.
static bool is_relaxed_update(Value instruction) {
  if (ir_is(instruction, LLVMAtomicCmpXchg))
    return LLVMGetCmpXchgSuccessOrdering(instruction) == LLVMAtomicOrderingMonotonic &&
           !LLVMGetVolatile(instruction);
  return ir_is(instruction, LLVMAtomicRMW) &&
         LLVMGetOrdering(instruction) == LLVMAtomicOrderingMonotonic &&
         !LLVMGetVolatile(instruction);
}

static void make_plain_if(Value update, Value condition) {
  Value stand_in = ir_begin_alternative(update, condition), plain = ir_clone(update);
  ir_replace(stand_in, plain);
  shim_lower_atomic(plain);
}

static Value build_is_alone(Value function, Value *updates) {
  bool contends = false;
  FOR_EACH (update, updates)
    contends |= !ir_has_tag(update, TAG_IN_PAGES);
  ir_at_entry(function);
  return ir_compare(LLVMIntNE, ir_call("accord_is_alone", ir_i32, ir_int32(contends)), ir_int32(0));
}

// Gives the updates that still need their atomics, unless the thread is alone.
static Value *make_own_updates_plain(Value function) {
  Value *rest = NULL;
  FOR_EACH_OF (update, ir_all_instructions(function)) {
    if (!is_relaxed_update(update) || ir_has_tag(update, TAG_IN_THREAD_REGISTER))
      continue;
    if (is_gangs_own(ir_address_of(update)))
      shim_lower_atomic(update);
    else
      arrput(rest, update);
  }
  return rest;
}

// ---- Copies of pages ----

// An AccordMerge. Other threads of the program may be using the elements that have had no update.
// So their slots are merged into themselves, which takes no branch.
static Value build_merge(const Tally *tally) {
  Type parameters[] = {ir_pointer, ir_pointer};
  Value function =
      LLVMAddFunction(ir_module, "accord.merge", LLVMFunctionType(ir_void, parameters, 2, false));
  ir_make_internal(function);
  host_always_optimize(function);
  ir_at_end(LLVMAppendBasicBlockInContext(ir_context, function, ""));
  ir_before(LLVMBuildRetVoid(ir_builder));
  int64_t size = ir_size_of(tally->type);
  Value after, index = ir_begin_loop(ir_int64(ACCORD_PAGE_BYTES / size), &after);
  Value offset = ir_multiply(index, ir_int64(size));
  Value slots = LLVMGetParam(function, 1), part = ir_load(tally->type, ir_offset(slots, offset));
  Value page = ir_select(tally_build_is_touched(tally, part), LLVMGetParam(function, 0), slots);
  ir_tag(page, "unpredictable", NULL);
  Value target = ir_offset(page, offset);
  ir_store(reduction_apply(tally->code, ir_load(tally->type, target), part), target);
  return function;
}

static Value build_directory(const Lowering *lowering, const Tally *tally) {
  Value merge = build_merge(tally), identity = tally_identity(tally);
  ir_at_entry(lowering->function);
  if (ir_size_of(tally->type) < ir_size_of(ir_i64))
    identity = LLVMConstVector((Value[]){identity, identity}, 2);
  return ir_call("accord_open_directory", ir_pointer, ir_int32(tally->number),
                 LLVMBuildBitCast(ir_builder, identity, ir_i64, ""), merge);
}

// An element that is not aligned matches no page.
static Slot build_slot(const Tally *tally, Value directory, Value element) {
  Value address = ir_resize(element, ir_i64);
  Value number = ir_and(LLVMBuildLShr(ir_builder, address, ir_int64(ACCORD_PAGE_BITS), ""),
                        ir_int64(ACCORD_DIRECTORY_ENTRIES - 1));
  Value entry = ir_offset(directory, ir_multiply(number, ir_int64(sizeof(AccordPageEntry))));
  Value page = ir_load(ir_i64, ir_offset(entry, ir_int64(offsetof(AccordPageEntry, page))));
  Value origin = ir_load(ir_pointer, ir_offset(entry, ir_int64(offsetof(AccordPageEntry, origin))));
  Value key = ir_and(address, ir_int64(-ACCORD_PAGE_BYTES + ir_size_of(tally->type) - 1));
  return (Slot){ir_compare(LLVMIntEQ, key, page), ir_offset(origin, address), element};
}

static void keep_in_pages(const Lowering *lowering, const Tally *tally) {
  Value directory = build_directory(lowering, tally);
  FOR_EACH (follower, tally->followers)
    tally_settle(tally, build_slot(tally, directory, tally_begin_elements(tally, &follower)));
  FOR_EACH (update, tally->updates) {
    ir_before(update);
    tally_redirect(tally, update, build_slot(tally, directory, ir_address_of(update)));
    ir_before(update);
    Value miss = ir_call("accord_note_miss", ir_void, directory, ir_address_of(update));
    ir_add_attribute(miss, LLVMAttributeFunctionIndex, "cold");
  }
}

// ---- The hull ----

// Each follower would search a window and a directory for each tally, also in a loop that seldom
// updates. Nearly all read other arrays, and one comparison shows that.
static Hull build_hull(Value function, const Tally *tallies) {
  ir_at_entry(function);
  Hull hull = {ir_variable(ir_int64(-1)), ir_variable(ir_int64(0))};
  FOR_EACH (tally, tallies)
    FOR_EACH (update, tally.updates) {
      ir_before(update);
      Value start = ir_resize(ir_address_of(update), ir_i64);
      Value end = ir_add(start, ir_int64(ir_size_of(tally.type)));
      ir_store(ir_intrinsic("llvm.umin", ir_i64, IR_LIST(ir_load(ir_i64, hull.start), start)),
               hull.start);
      ir_store(ir_intrinsic("llvm.umax", ir_i64, IR_LIST(ir_load(ir_i64, hull.end), end)),
               hull.end);
    }
  return hull;
}

void threads_spare_atomics(Lowering *lowering) {
  assert(lowering->is_kernel && !lowering->has_lanes && lowering_has_shares(lowering));
  Value *updates = make_own_updates_plain(lowering->function);
  Tally *in_windows = tallies_kept_in_nests(lowering, TAG_IN_PAGES);
  Tally *in_pages = tallies_kept(lowering, TAG_IN_PAGES);
  registers_keep_tallies(lowering, TAG_IN_THREAD_REGISTER);
  if (!updates)
    return;
  Value is_alone = build_is_alone(lowering->function, updates);
  FOR_EACH (update, updates)
    make_plain_if(update, is_alone);
  Hull hull = build_hull(lowering->function, in_pages);
  for (ptrdiff_t i = 0; i < arrlen(in_pages); i++)
    in_pages[i].hull = in_windows[i].hull = hull;
  windows_keep_tallies(in_windows, is_alone);
  FOR_EACH (tally, in_pages)
    keep_in_pages(lowering, &tally);
}
