// Tells LLVM which of a kernel's arrays are apart.
//
// To LLVM they are pointers in a block of parameters, and so each store makes it read everything
// again. Here each array that is written gets an alias scope, and accesses to the arrays that
// memory_overlap.c proves apart from it say that they are outside that scope. The proof holds
// across iterations and lanes, so the scopes hold for the whole launch.
//
// Only plain loads and stores are marked, so barriers, atomics and calls keep their order with all
// of them. Private memory gets no scope, as the lowering is free to place it.
#include "back/lowering/alias_scopes.h"

#include "back/lowering/read_only.h"
#include "middle/memory.h"

#include <assert.h>

// Each of LLVM's questions reads a list of the scopes.
enum { MOST_SCOPES = 32 };

typedef struct Written {
  Value base;
  Metadata scope;
} Written;

static Written *give_scopes(Access *accesses) {
  Metadata domain = shim_distinct_node(ir_context, LLVMMDStringInContext2(ir_context, "arrays", 6));
  Written *written = NULL;
  Set *seen = NULL;
  FOR_EACH (access, accesses) {
    if (!access.writes || !ir_is_plain_access(access.instruction) || arrlen(written) == MOST_SCOPES)
      continue;
    Value base = memory_base(access.address);
    if (!memory_is_local(base) && set_add(&seen, base))
      arrput(written, ((Written){base, shim_distinct_node(ir_context, domain)}));
  }
  return written;
}

// An inlined routine may have left scopes of its own.
static void add_scopes(Value instruction, const char *tag, Metadata *scopes) {
  if (!scopes)
    return;
  if (ir_has_tag(instruction, tag))
    FOR_EACH_OF (known, ir_operands(ir_get_tag(instruction, tag)))
      arrput(scopes, LLVMValueAsMetadata(known));
  ir_set_tag(instruction, tag, LLVMMDNodeInContext2(ir_context, scopes, arrlen(scopes)));
}

static void mark_access(const Region *view, Written *written, const Access *access) {
  Value base = memory_base(access->address);
  Metadata *inside = NULL, *outside = NULL;
  FOR_EACH (array, written)
    if (array.base == base)
      arrput(inside, array.scope);
    else if (memory_bases_are_apart(view, base, array.base))
      arrput(outside, array.scope);
  add_scopes(access->instruction, "alias.scope", inside);
  add_scopes(access->instruction, "noalias", outside);
}

void alias_scopes_mark(const Kernel *kernel) {
  assert(ir_callee(kernel->call) == kernel->function);
  Region view = read_only_view(kernel, kernel->function);
  Access *accesses = memory_accesses(ir_blocks(kernel->function));
  Written *written = give_scopes(accesses);
  FOR_EACH (access, accesses)
    if (ir_is_plain_access(access.instruction))
      mark_access(&view, written, &access);
}
