// Keeps a CPU thread's updates of a small array in a window on its stack.
//
// The window has slots for the first elements from a pointer that is known before the nest. To find
// one takes a single comparison, where the directory of pages takes as long as a light iteration.
// The first update that falls outside closes the window to further ones, since a branch that goes
// both ways costs more than the directory. The gang delivers the window when the nest ends.
#include "back/atomics/windows.h"

#include "back/lowering/nests.h"
#include "back/lowering/scopes.h"

enum {
  BYTES_OF_ALL_WINDOWS = 64 << 10,
  ASSUMED_INNER_TRIPS = 64,
};

typedef struct Window {
  const Tally *tally;
  Value start, bytes, slots;
} Window;

// Null if the nest itself finds the array.
static Value start_of(const Tally *tally) {
  Value pointer = ir_address_of(tally->updates[0]);
  while (ir_is(pointer, LLVMGetElementPtr) && nest_has(tally->nest, pointer))
    pointer = LLVMGetOperand(pointer, 0);
  return nest_has(tally->nest, pointer) ? NULL : pointer;
}

// A slot costs about as much as a light iteration, so a gang gets no more than it has of those.
static Value build_slot_count(const Nest *nest, int64_t most) {
  Value count = build_safe_division(LLVMUDiv, nest_total(nest), build_gang_count());
  count = ir_min(count, ir_int64(most));
  if (nest->is_innermost)
    return count;
  return ir_min(ir_multiply(count, ir_int64(ASSUMED_INNER_TRIPS)), ir_int64(most));
}

static Slot build_slot(const Window *window, Value bytes, Value element) {
  Value offset = ir_subtract(ir_resize(element, ir_i64), ir_resize(window->start, ir_i64));
  Value excess = ir_and(offset, ir_int64(ir_size_of(window->tally->type) - 1));
  Value exists =
      ir_and(ir_compare(LLVMIntULT, offset, bytes), ir_compare(LLVMIntEQ, excess, ir_int64(0)));
  return (Slot){exists, ir_offset(window->slots, offset), element};
}

static Value begin_slots(const Window *window) {
  Value size = ir_int64(ir_size_of(window->tally->type)), after;
  return ir_multiply(ir_begin_loop(ir_divide(window->bytes, size), &after), size);
}

// A follower looks only at aligned elements.
static Window open_window(const Tally *tally, Value start, int64_t room, Value is_needless) {
  int64_t size = ir_size_of(tally->type);
  ir_at_end(nest_preheader(tally->nest));
  Value excess = ir_and(ir_resize(start, ir_i64), ir_int64(size - 1));
  Value is_empty = ir_or(is_needless, ir_compare(LLVMIntNE, excess, ir_int64(0)));
  Value count = ir_select(is_empty, ir_int64(0), build_slot_count(tally->nest, room / size));
  Window window = {tally, start, ir_multiply(count, ir_int64(size)),
                   ir_alloca(LLVMArrayType2(tally->type, room / size))};
  ir_store(tally_identity(tally), ir_offset(window.slots, begin_slots(&window)));
  return window;
}

static void deliver(const Window *window) {
  tally_after_nest(window->tally->nest);
  Value offset = begin_slots(window);
  tally_deliver(window->tally, ir_offset(window->start, offset),
                ir_load(window->tally->type, ir_offset(window->slots, offset)));
}

static void redirect(const Window *window) {
  const Tally *tally = window->tally;
  ir_at_end(nest_preheader(tally->nest));
  Value open_bytes = ir_variable(window->bytes);
  FOR_EACH (follower, tally->followers)
    tally_settle(tally, build_slot(window, window->bytes, tally_begin_elements(tally, &follower)));
  FOR_EACH (update, tally->updates) {
    ir_before(update);
    tally_redirect(tally, update,
                   build_slot(window, ir_load(ir_i64, open_bytes), ir_address_of(update)));
    ir_before(update);
    ir_store(ir_int64(0), open_bytes);
  }
}

void windows_keep_tallies(const Tally *tallies, Value is_needless) {
  FOR_EACH (tally, tallies) {
    Value start = start_of(&tally);
    if (!start)
      continue;
    Window window = open_window(&tally, start, BYTES_OF_ALL_WINDOWS / arrlen(tallies), is_needless);
    deliver(&window);
    redirect(&window);
  }
}
