// Keeps the updates of a small array in a table in the gang's shared memory.
//
// The lanes fill the table before the nest, and deliver it afterwards. Barriers keep both apart
// from the updates, and the delivery from what comes next. A small table has several copies, and a
// lane always uses the same one: shared memory takes the updates of one slot in turn, and those of
// reals as a loop that retries.
#include "back/atomics/tables.h"

#include "abi/machine.h"
#include "abi/tally.h"
#include "back/lowering/nests.h"
#include "back/lowering/scopes.h"

#include <assert.h>
#include <sys/param.h>

enum { MOST_SHARED = 48 << 10, COPIES_AT_ONCE = 4 };

typedef struct Table {
  const Tally *tally;
  Value start, bytes, shift;
  Value element_bytes; // 32 bits, as is all that counts within shared memory
  Value slots;         // the first
} Table;

static Table describe(const Lowering *lowering, const Tally *tally, int64_t room_start) {
  Value function = lowering->function;
  unsigned first = (unsigned)tally_number_in(tally->updates[0], TAG_IN_TABLE);
  assert(first + TABLE_PARAMETERS <= LLVMCountParams(function));
  Value offset = ir_add(ir_int32(room_start), LLVMGetParam(function, first + TABLE_OFFSET));
  return (Table){.tally = tally,
                 .start = LLVMGetParam(function, first + TABLE_START),
                 .bytes = LLVMGetParam(function, first + TABLE_BYTES),
                 .shift = LLVMGetParam(function, first + TABLE_SHIFT),
                 .element_bytes = ir_int32(ir_size_of(tally->type)),
                 .slots = ir_offset(ir_call_with(CALL_SHARED, ir_pointer, NULL, 0), offset)};
}

static Value build_in_all_copies(const Table *table, Value number) {
  return LLVMBuildShl(ir_builder, ir_resize(number, ir_i32), table->shift, "");
}

// The slot in one of the copies, by any number, for the element at an offset in the stretch.
static Value build_slot_address(const Table *table, Value offset, Value copy) {
  Value mask = ir_subtract(build_in_all_copies(table, ir_int32(1)), ir_int32(1));
  Value first = ir_offset(table->slots, ir_multiply(ir_and(copy, mask), table->element_bytes));
  return ir_offset(first, build_in_all_copies(table, offset));
}

static Slot build_slot(const Lowering *lowering, const Table *table, Value element) {
  Value offset = ir_subtract(ir_resize(element, ir_i64), ir_resize(table->start, ir_i64));
  return (Slot){ir_compare(LLVMIntULT, offset, table->bytes),
                build_slot_address(table, offset, lowering->thread), element, true};
}

// Shares out the elements in so many bytes among the gang's lanes, and gives the offset of each.
static Value begin_shared_loop(const Lowering *lowering, const Table *table, Value bytes,
                               Value *after) {
  Value step = ir_multiply(lowering->threads, table->element_bytes);
  Value first = ir_multiply(lowering->thread, table->element_bytes);
  Value rest = ir_subtract(ir_add(bytes, ir_subtract(step, ir_int32(1))), first);
  Value count = ir_widen(ir_divide(rest, step), false);
  Value round = ir_begin_loop(count, after);
  latch_hint(LLVMGetInsertBlock(ir_builder), "llvm.loop.unroll.disable", NULL);
  return ir_add(first, ir_multiply(ir_resize(round, ir_i32), step));
}

static void fill(const Lowering *lowering, const Table *table) {
  Value after;
  Value offset =
      begin_shared_loop(lowering, table, build_in_all_copies(table, table->bytes), &after);
  ir_store(tally_identity(table->tally), ir_offset(table->slots, offset));
  ir_before(after);
}

// Neighbouring lanes start with different copies, and so read different banks.
static Value build_total(const Lowering *lowering, const Table *table, Value offset) {
  const Tally *tally = table->tally;
  Value total = ir_variable(tally_identity(tally)), after;
  Value round = ir_begin_loop(ir_widen(build_in_all_copies(table, ir_int32(1)), false), &after);
  latch_unroll(LLVMGetInsertBlock(ir_builder), COPIES_AT_ONCE);
  Value copy = ir_add(ir_resize(round, ir_i32), lowering->thread);
  Value part = ir_load(tally->type, build_slot_address(table, offset, copy));
  ir_store(reduction_apply(tally->code, ir_load(tally->type, total), part), total);
  ir_before(after);
  return ir_load(tally->type, total);
}

static void deliver(const Lowering *lowering, const Table *table) {
  Value after;
  Value offset = begin_shared_loop(lowering, table, ir_resize(table->bytes, ir_i32), &after);
  Value total = build_total(lowering, table, offset);
  tally_deliver(table->tally, ir_offset(table->start, offset), total);
  ir_before(after);
}

static void redirect(const Lowering *lowering, const Table *table) {
  const Tally *tally = table->tally;
  FOR_EACH (follower, tally->followers)
    tally_settle(tally, build_slot(lowering, table, tally_begin_elements(tally, &follower)));
  FOR_EACH (update, tally->updates) {
    ir_before(update);
    tally_redirect(tally, update, build_slot(lowering, table, ir_address_of(update)));
  }
}

static void keep_in_nest(Lowering *lowering, const Nest *nest, const Tally *tallies,
                         int64_t room_start) {
  Table *tables = NULL;
  ir_before(nest->share);
  FOR_EACH (tally, tallies)
    if (tally.nest == nest)
      arrput(tables, describe(lowering, &tallies[tally_index], room_start));
  if (!tables)
    return;
  FOR_EACH (table, tables)
    fill(lowering, &table);
  build_barrier(lowering, SCOPE_GANG);
  tally_after_nest(nest);
  build_barrier(lowering, SCOPE_GANG);
  FOR_EACH (table, tables)
    deliver(lowering, &table);
  build_barrier(lowering, SCOPE_GANG);
  FOR_EACH (table, tables)
    redirect(lowering, &table);
}

// Without lanes or without the room, the version is the kernel over again.
void tables_keep_tallies(Lowering *lowering) {
  assert(lowering_has_shares(lowering) && lowering_has_placed_storage(lowering));
  const Tally *tallies = tallies_kept_in_nests(lowering, TAG_IN_TABLE);
  int64_t start = roundup(lowering->needs.shared_bytes, ACCORD_WIDEST_ACCESS_BYTES);
  int64_t end = start + ir_number_attribute(lowering->function, TABLE_ROOM_ATTRIBUTE);
  if (!tallies || !lowering->has_lanes || end > MOST_SHARED)
    return;
  assert(!(lowering->needs.flags & ACCORD_KERNEL_SLICES)); // whose gangs may end within the nest
  lowering->needs.shared_bytes = end;
  lowering->needs.flags |= ACCORD_KERNEL_TABLES;
  for (ptrdiff_t i = 0; i < arrlen(lowering->nests); i++)
    keep_in_nest(lowering, &lowering->nests[i], tallies, start);
}
