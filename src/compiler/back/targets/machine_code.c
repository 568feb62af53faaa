// Has the unit's PTX assembled, and puts the results into the host's module.
#include "back/targets/machine_code.h"

#include "back/records.h"
#include "back/targets/assembler.h"
#include "middle/unit.h"

#include <assert.h>

#define PLACEHOLDER "accord.machine.code.to.come"

enum { ELF_ALIGNMENT = 16 };

typedef struct Pending {
  unsigned capability;
  Assembly *assembly;
} Pending;

static Pending *pending; // list: the unit's

Value machine_code_start(const char *ptx) {
  assert(!pending);
  FOR_EACH (capability, unit_options->machine_code_for) {
    Assembly *assembly = unit_options->assembler->start(unit_options, ptx, capability);
    if (assembly)
      arrput(pending, ((Pending){capability, assembly}));
  }
  return pending ? LLVMAddGlobal(ir_module, ir_i8, PLACEHOLDER) : ir_null();
}

static Value embed(Bytes elf) {
  Value bytes = LLVMConstStringInContext2(ir_context, elf.start, elf.count, true);
  Value global = ir_global("accord.elf", bytes, true);
  LLVMSetAlignment(global, ELF_ALIGNMENT);
  return global;
}

void machine_code_finish(void) {
  if (!pending)
    return;
  Value *records = NULL, placeholder = LLVMGetNamedGlobal(ir_module, PLACEHOLDER);
  FOR_EACH (next, pending) {
    Bytes elf = unit_options->assembler->finish(next.assembly);
    if (elf.count)
      arrput(records, record_machine_code(embed(elf), next.capability));
  }
  LLVMReplaceAllUsesWith(placeholder, record_ended_list("accord.machine.code", records));
  LLVMDeleteGlobal(placeholder);
  pending = NULL;
}
