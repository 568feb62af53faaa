// Which lanes run a piece of code together, and how that code asks where it runs.
#include "back/lowering/scopes.h"

#include "abi/kernel.h"
#include "back/lowering/nests.h"

typedef struct BlockNest {
  const void *key;
  const Nest *value;
} BlockNest;

void scopes_find(Lowering *lowering) {
  hmfree(lowering->nest_of_block);
  // An inner nest comes later in the list, and so has the last word.
  for (const Nest *nest = lowering->nests; nest < lowering->nests + arrlen(lowering->nests);
       nest++) {
    Block header = nest->share ? nest_header(nest, 0) : NULL;
    if (!header)
      continue;
    FOR_EACH_OF (block, ir_blocks_from(header, LLVMGetSuccessor(ir_terminator(header), 1)))
      hmput(lowering->nest_of_block, (const void *)block, nest);
  }
}

const Nest *nest_around(const Lowering *lowering, Value instruction) {
  BlockNest *map = lowering->nest_of_block;
  return map ? hmget(map, (const void *)ir_block_of(instruction)) : NULL;
}

Scope scope_of(const Lowering *lowering, Value instruction) {
  const Nest *nest = nest_around(lowering, instruction);
  return nest ? nest->inside : SCOPE_GANG;
}

Value build_is_leader(const Lowering *lowering, Scope scope) {
  if (scope == SCOPE_LANE)
    return ir_bool(true);
  return ir_compare(LLVMIntEQ, scope == SCOPE_GANG ? lowering->thread : lowering->lane,
                    ir_int32(0));
}

void build_barrier(Lowering *lowering, Scope scope) {
  lowering->needs.flags |= ACCORD_KERNEL_BARRIERS;
  Value call = ir_call_with(scope == SCOPE_GANG ? "accord_gang_barrier" : "accord_worker_barrier",
                            ir_void, NULL, 0);
  ir_add_attribute(call, LLVMAttributeFunctionIndex, "convergent");
}

Value build_query(const char *name, int dimension) {
  Value answer = dimension < 0 ? ir_call_with(name, ir_i32, NULL, 0)
                               : ir_call(name, ir_i32, ir_int32(dimension));
  shim_set_memory_effects(answer, false);
  ir_add_attribute(answer, LLVMAttributeFunctionIndex, "willreturn");
  return LLVMBuildZExt(ir_builder, answer, ir_i64, "");
}

Value build_gang_number(void) {
  Value number = ir_int64(0);
  for (int dimension = 2; dimension >= 0; dimension--)
    number = ir_add(ir_multiply(number, build_query("accord_gangs", dimension)),
                    build_query("accord_gang", dimension));
  return number;
}

Value build_gang_count(void) {
  Value count = ir_int64(1);
  for (int dimension = 0; dimension < 3; dimension++)
    count = ir_multiply(count, build_query("accord_gangs", dimension));
  return count;
}
