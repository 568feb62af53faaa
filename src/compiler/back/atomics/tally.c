// Reads the tallies of a kernel's copy, and builds what their keepers have in common.
#include "back/atomics/tally.h"

#include "back/lowering/nests.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

// ---- Updates ----

typedef struct Form {
  LLVMAtomicRMWBinOp operation;
  unsigned reduction;
  NumberKind kind;
} Form;

static const Form forms[] = {
    {LLVMAtomicRMWBinOpAdd, REDUCTION_ADD, NUMBER_SIGNED},
    {LLVMAtomicRMWBinOpAnd, REDUCTION_BIT_AND, NUMBER_SIGNED},
    {LLVMAtomicRMWBinOpOr, REDUCTION_BIT_OR, NUMBER_SIGNED},
    {LLVMAtomicRMWBinOpXor, REDUCTION_BIT_XOR, NUMBER_SIGNED},
    {LLVMAtomicRMWBinOpMax, REDUCTION_MAX, NUMBER_SIGNED},
    {LLVMAtomicRMWBinOpMin, REDUCTION_MIN, NUMBER_SIGNED},
    {LLVMAtomicRMWBinOpFAdd, REDUCTION_ADD, NUMBER_REAL},
    {LLVMAtomicRMWBinOpFMax, REDUCTION_MAX, NUMBER_REAL},
    {LLVMAtomicRMWBinOpFMin, REDUCTION_MIN, NUMBER_REAL},
};

// A GPU has no instructions for narrower types.
static bool is_word(Type type) {
  return type == ir_i32 || type == ir_i64 || type == ir_float || type == ir_double;
}

static Value code_of(Value update) {
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    if (forms[i].operation == LLVMGetAtomicRMWBinOp(update))
      return reduction_code(forms[i].reduction, forms[i].kind);
  return NULL;
}

Value tally_code_of(Value instruction) {
  if (!ir_is(instruction, LLVMAtomicRMW) || !ir_is_unused(instruction) ||
      LLVMGetOrdering(instruction) != LLVMAtomicOrderingMonotonic || LLVMGetVolatile(instruction) ||
      !is_word(LLVMTypeOf(instruction)))
    return NULL;
  return code_of(instruction);
}

static Value build_atomic(const Tally *tally, Value address, Value part) {
  const Form *form = forms;
  while (reduction_code(form->reduction, form->kind) != tally->code)
    form++;
  return LLVMBuildAtomicRMW(ir_builder, form->operation, address, part, LLVMAtomicOrderingMonotonic,
                            false);
}

// ---- Reading the tags ----

const Nest *tally_nest_around(const Nest *nests, Value instruction) {
  // An outer nest comes first in the list.
  FOR_EACH (nest, nests)
    if (nest_has(&nest, instruction))
      return nest.gang_dimension ? &nests[nest_index] : NULL;
  return NULL;
}

int64_t tally_number_in(Value instruction, const char *tag) {
  Value node = ir_get_tag(instruction, tag);
  return node ? ir_constant_operand(node, 0) : 0;
}

void tally_set_following(Value instruction, int64_t number, bool follows) {
  int64_t others = tally_number_in(instruction, TAG_FOLLOWS) & ~((int64_t)1 << number);
  ir_tag(instruction, TAG_FOLLOWS,
         LLVMValueAsMetadata(ir_int64(others | (int64_t)follows << number)));
}

static Tally *tally_for(const Lowering *lowering, Tally **tallies, Value update) {
  int64_t number = tally_number_in(update, TAG_TALLY);
  FOR_EACH (tally, *tallies)
    if (tally.number == number)
      return &(*tallies)[tally_index];
  const Nest *nest = tally_nest_around(lowering->nests, update);
  assert(nest);
  arrput(*tallies, ((Tally){number, nest, code_of(update), LLVMTypeOf(update)}));
  return &arrlast(*tallies);
}

static Access *followers_of(const Tally *tally, Block *blocks) {
  Access *followers = NULL;
  FOR_EACH_OF (access, memory_accesses(blocks))
    if (tally_number_in(access.instruction, TAG_FOLLOWS) >> tally->number & 1)
      arrput(followers, access);
  return followers;
}

static Tally *find_updates(const Lowering *lowering, const char *keeper) {
  Tally *tallies = NULL;
  FOR_EACH_OF (update, ir_all_instructions(lowering->function))
    if (ir_is(update, LLVMAtomicRMW) && ir_has_tag(update, keeper)) {
      Tally *tally = tally_for(lowering, &tallies, update);
      arrput(tally->updates, update);
    }
  return tallies;
}

Tally *tallies_kept(const Lowering *lowering, const char *keeper) {
  Tally *tallies = find_updates(lowering, keeper);
  FOR_EACH (tally, tallies)
    tallies[tally_index].followers = followers_of(&tally, ir_blocks(lowering->function));
  return tallies;
}

Tally *tallies_kept_in_nests(const Lowering *lowering, const char *keeper) {
  Tally *tallies = find_updates(lowering, keeper);
  FOR_EACH (tally, tallies)
    tallies[tally_index].followers = followers_of(&tally, nest_blocks(tally.nest));
  return tallies;
}

// ---- Building ----

Value tally_identity(const Tally *tally) {
  return reduction_identity(tally->code, tally->type);
}

void tally_after_nest(const Nest *nest) {
  ir_at_end(shim_split_edge(nest_header(nest, 0), nest_exit(nest)));
}

// A slot is no part of any variable, so it may as well pass for the target. Atomic sums have no
// order, which leaves the vectoriser free.
static void update_plainly(const Tally *tally, Value update, Value slot) {
  Value part = LLVMGetOperand(update, 1);
  Value old = ir_load(tally->type, slot), new = reduction_apply(tally->code, old, part);
  if (ir_is(new, LLVMFAdd))
    LLVMSetFastMathFlags(new, LLVMFastMathAllowReassoc);
  Value store = ir_store(new, slot), alias_tag = ir_get_tag(update, "tbaa");
  ir_tag(old, TAG_REDIRECTED, NULL);
  ir_tag(store, TAG_REDIRECTED, NULL);
  if (alias_tag && !LLVMIsAAllocaInst(slot))
    ir_set_tag(store, "tbaa", LLVMValueAsMetadata(alias_tag));
}

// The scope also keeps LLVM from merging it with the update of the element, into a slow one that
// serves any memory.
static void update_shared(const Tally *tally, Value slot, Value part) {
  Value update = build_atomic(tally, slot, part);
  LLVMSetAtomicSyncScopeID(update, LLVMGetSyncScopeID(ir_context, "block", strlen("block")));
  ir_tag(update, TAG_REDIRECTED, NULL);
}

void tally_redirect(const Tally *tally, Value update, Slot slot) {
  bool is_certain = slot.exists == ir_bool(true);
  ir_tag(update, TAG_REDIRECTED, NULL);
  if (!is_certain)
    ir_begin_alternative(update, slot.exists);
  if (slot.is_shared)
    update_shared(tally, slot.address, LLVMGetOperand(update, 1));
  else
    update_plainly(tally, update, slot.address);
  if (is_certain)
    ir_erase(update);
}

static Value build_is_in_hull(Hull hull, Value address, int64_t bytes) {
  Value start = ir_subtract(ir_load(ir_i64, hull.start), ir_int64(bytes - 1));
  return ir_compare(LLVMIntULT, ir_subtract(ir_resize(address, ir_i64), start),
                    ir_subtract(ir_load(ir_i64, hull.end), start));
}

Value tally_begin_elements(const Tally *tally, const Access *access) {
  Value instruction = access->instruction, after;
  int64_t size = ir_size_of(tally->type), bytes;
  bool is_constant = ir_constant_of(access->bytes, &bytes);
  assert(is_constant);
  ir_before(instruction);
  if (tally->hull.start)
    ir_begin_if(build_is_in_hull(tally->hull, access->address, bytes));
  Value lead = ir_and(ir_resize(access->address, ir_i64), ir_int64(size - 1));
  Value first = ir_offset(access->address, ir_subtract(ir_int64(0), lead));
  if (ir_address_of(instruction) && bytes <= size && bytes <= LLVMGetAlignment(instruction))
    return bytes == size ? access->address : first;
  Value count = ir_divide(ir_add(lead, ir_int64(bytes + size - 1)), ir_int64(size));
  return ir_offset(first, ir_multiply(ir_begin_loop(count, &after), ir_int64(size)));
}

static Value bits_of(Value number) {
  Type type = ir_size_of(LLVMTypeOf(number)) == sizeof(int32_t) ? ir_i32 : ir_i64;
  return LLVMBuildBitCast(ir_builder, number, type, "");
}

// It compares bits, since a sum of +0 turns -0 into +0.
Value tally_build_is_touched(const Tally *tally, Value part) {
  return ir_compare(LLVMIntNE, bits_of(part), bits_of(tally_identity(tally)));
}

// A fault in it is the first update's.
void tally_deliver(const Tally *tally, Value element, Value part) {
  Metadata line = LLVMInstructionGetDebugLoc(tally->updates[0]);
  Value after = ir_begin_if(tally_build_is_touched(tally, part));
  LLVMInstructionSetDebugLoc(build_atomic(tally, element, part), line);
  ir_before(after);
}

static Value build_take(const Tally *tally, Slot slot) {
  if (slot.is_shared)
    return LLVMBuildAtomicRMW(ir_builder, LLVMAtomicRMWBinOpXchg, slot.address,
                              tally_identity(tally), LLVMAtomicOrderingMonotonic, false);
  Value part = ir_load(tally->type, slot.address);
  ir_store(tally_identity(tally), slot.address);
  return part;
}

void tally_settle(const Tally *tally, Slot slot) {
  ir_begin_if(slot.exists);
  tally_deliver(tally, slot.element, build_take(tally, slot));
}
