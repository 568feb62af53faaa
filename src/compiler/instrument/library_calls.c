// Matches the table's uses of memory to calls, and makes probes of them.
#include "instrument/library_calls.h"

#include "abi/check.h"

#include <assert.h>

// The user may have declared the function otherwise, or without a prototype.
static bool fits(Value call, const MemoryUse *use) {
  int count = (int)LLVMGetNumArgOperands(call);
  return use->argument < count && use->size < count &&
         use->count + (use->size == SIZE_OF_DATATYPE) < count &&
         ir_is_pointer(use->argument == CALL_RESULT ? call : LLVMGetOperand(call, use->argument));
}

const MemoryUse **library_uses_of(Value call, const Callee *callee) {
  const MemoryUse **found = NULL;
  for (size_t i = 0; i < MOST_MEMORY_USES; i++)
    if (callee->uses[i].kind != USE_NONE && fits(call, &callee->uses[i]))
      arrput(found, &callee->uses[i]);
  return found;
}

// Elements this small have no padding, so each byte that goes to the file is meant.
static bool writes_numbers(Value call) {
  int64_t bytes;
  return ir_calls(call, "fwrite") && ir_constant_of(LLVMGetOperand(call, 1), &bytes) &&
         (bytes == sizeof(float) || bytes == sizeof(double));
}

static unsigned flags_of(Value call, const MemoryUse *use) {
  if (use->kind == USE_WRITES)
    return ACCORD_CHECK_WRITES;
  if (use->kind == USE_COPIES && !writes_numbers(call))
    return ACCORD_CHECK_COPIES;
  return 0;
}

Probe library_probe(Value call, const MemoryUse *use) {
  assert(use->kind <= USE_WRITES && use->argument >= 0);
  return (Probe){call, LLVMGetOperand(call, use->argument),
                 naming_argument(naming_of(call), use->argument), flags_of(call, use)};
}
