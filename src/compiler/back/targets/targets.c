// The table of targets.
#include "back/targets/targets.h"

#include "back/targets/target.h"

#include <assert.h>

// The CPU comes last, to supply what the code of the others leaves undefined in the host's module.
static const Target *const targets[] = {&target_nvidia, &target_sim, &target_cpu};

static const Target **chosen_targets(void) {
  const Target **chosen = NULL;
  for (size_t i = 0; i < COUNT_OF(targets); i++)
    if (targets[i]->devices & unit_options->devices)
      arrput(chosen, targets[i]);
  return chosen;
}

void targets_lower_kernel(EntryPoint *entry, const Kernel *kernel) {
  assert(LLVMGetNamedFunction(ir_module, entry->name) && !entry->record);
  FOR_EACH_OF (target, chosen_targets())
    if (target->lower_kernel)
      target->lower_kernel(entry, kernel);
}

static Value build_target(const Target *target, const DeviceCode *code, Value table) {
  Build build = {.code = code, .table = table};
  if (!target->lower)
    return target->emit(&build);
  if (!code->module)
    return NULL;
  build.module = LLVMCloneModule(code->module);
  IR_IN_MODULE (build.module) {
    device_code_open(code, target->suffix);
    target->lower(&build);
  }
  return target->emit(&build);
}

Value *targets_emit(const DeviceCode *code, Value table) {
  assert(LLVMGetGlobalParent(table) == ir_module);
  Value *images = NULL;
  FOR_EACH_OF (target, chosen_targets()) {
    Value image = build_target(target, code, table);
    if (image)
      arrput(images, image);
  }
  return images;
}
