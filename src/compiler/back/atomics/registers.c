// Keeps the updates of one fixed element in a register.
//
// Each lane has a slot for the updates that it runs itself. When the nest ends, the gang combines
// its slots as for a reduction, and its leader delivers the total.
#include "back/atomics/registers.h"

#include "abi/kernel.h"
#include "back/atomics/tally.h"
#include "back/lowering/reductions.h"
#include "back/lowering/scopes.h"

#include <assert.h>

// A CPU lets the element lie across two aligned ones.
static Value build_overlap(const Tally *tally, Value element, Value aligned) {
  int64_t reach = ir_size_of(tally->type) - 1;
  Value distance = ir_subtract(ir_resize(aligned, ir_i64), ir_resize(element, ir_i64));
  return ir_compare(LLVMIntULE, ir_add(distance, ir_int64(reach)), ir_int64(2 * reach));
}

static void deliver_total(Lowering *lowering, const Tally *tally, Slot slot) {
  assert(!(lowering->needs.flags & ACCORD_KERNEL_SLICES)); // whose gangs may end within the nest
  tally_after_nest(tally->nest);
  Value total = build_combination(lowering, tally->code, ir_load(tally->type, slot.address),
                                  SCOPE_GANG, SCOPE_LANE);
  tally_deliver(tally, slot.element,
                ir_select(build_is_leader(lowering, SCOPE_GANG), total, tally_identity(tally)));
  if (lowering->has_lanes)
    build_barrier(lowering, SCOPE_GANG);
  lowering->needs.flags |= ACCORD_KERNEL_REDUCES;
}

static void keep(Lowering *lowering, const Tally *tally) {
  ir_before(tally->nest->share);
  Slot slot = {ir_bool(true), ir_variable(tally_identity(tally)), ir_address_of(tally->updates[0])};
  deliver_total(lowering, tally, slot);
  FOR_EACH (follower, tally->followers) {
    Value aligned = tally_begin_elements(tally, &follower);
    tally_settle(tally,
                 (Slot){build_overlap(tally, slot.element, aligned), slot.address, slot.element});
  }
  FOR_EACH (update, tally->updates) {
    assert(ir_address_of(update) == slot.element);
    ir_before(update);
    tally_redirect(tally, update, slot);
  }
}

void registers_keep_tallies(Lowering *lowering, const char *keeper) {
  assert(lowering_has_shares(lowering));
  FOR_EACH_OF (tally, tallies_kept_in_nests(lowering, keeper))
    keep(lowering, &tally);
}
