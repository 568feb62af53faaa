// A routine cannot use the cache for read-only data, since its kernel may write the same memory
// before or after the call. ptxas then lets no load pass a store, and spends registers on unrolling
// that gains nothing. What a `noalias` and `readonly` parameter points to cannot change during the
// call, though. So the loop is unrolled here, and gpu/traffic.c moves those loads to its start.
#include "back/teams/streams.h"

#include "back/lowering/nests.h"
#include "middle/loops/loops.h"

// The registers that the loads take must leave a multiprocessor enough lanes.
enum { UNROLLING = 4, MOST_LOADS = 6, MOST_INSTRUCTIONS = 100 };

static bool is_unchanging(Value instruction) {
  if (!ir_is(instruction, LLVMLoad) || shim_has_effects(instruction))
    return false;
  Value base = memory_base(ir_address_of(instruction));
  return ir_parameter_has(base, "noalias") && ir_parameter_has(base, "readonly");
}

static bool is_light_stream(const Loop *loop) {
  int loads = 0;
  bool writes = false;
  FOR_EACH_OF (access, memory_accesses(loop->blocks)) {
    if (!access.address)
      return false;
    loads += is_unchanging(access.instruction);
    writes |= access.writes;
  }
  return writes && loads > 0 && loads <= MOST_LOADS &&
         arrlen(ir_instructions_of(loop->blocks)) <= MOST_INSTRUCTIONS;
}

// The loops that lanes share out have a hint already.
void streams_unroll(Value version) {
  Forest *forest = forest_build(NULL, version);
  FOR_EACH (loop, forest->loops)
    if (!loop->children && loop->latch && !ir_has_tag(ir_terminator(loop->latch), "llvm.loop") &&
        is_light_stream(loop))
      latch_unroll(loop->latch, UNROLLING);
  forest_free(forest);
}
