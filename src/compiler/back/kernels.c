// Makes an OpenACC kernel into an entry point with a version for each target.
#include "back/kernels.h"

#include "abi/abi.h"
#include "back/guesses.h"
#include "back/launch.h"
#include "back/lowering/alias_scopes.h"
#include "back/lowering/lanes.h"
#include "back/lowering/read_only.h"
#include "back/lowering/widening.h"
#include "back/pointees.h"
#include "back/records.h"
#include "back/targets/targets.h"
#include "middle/hooks.h"

#include <assert.h>

static Type parameters_of(Value function) {
  Type *fields = NULL;
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    arrput(fields, LLVMTypeOf(LLVMGetParam(function, i)));
  // A loop with several exits says which it took.
  if (LLVMGetReturnType(LLVMGlobalGetValueType(function)) != ir_void)
    arrput(fields, ir_pointer);
  return entry_parameters(fields);
}

static KernelPath *find_paths(const Kernel *kernel, const EntryPoint *entry) {
  int64_t *offsets = NULL;
  for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
    arrput(offsets, entry_field_offset(entry, HEADER_FIELDS + i));
  return kernel_find_paths(kernel, offsets);
}

static Lowering lower_copy_for_lanes(const Kernel *kernel) {
  Lowering lanes = lowering_start(kernel);
  RUN_HOOK(before_lanes, lanes.function);
  if (unit_hooks->may_tune) {
    const Directive *directive = kernel->region->construct->directive;
    lanes.may_choose_gangs = region_is(kernel->region, DIRECTIVE_KERNELS) ||
                             !directive_find(directive, CLAUSE_NUM_GANGS, ACCORD_ON_ALL);
    read_only_mark(kernel, lanes.function);
  }
  widening_apply(lanes.function, unit_is_fortran());
  lower_for_lanes(&lanes);
  return lanes;
}

// The gangs' results are written when all have done, and to a variable of their own.
static bool only_takes_results(Value parameter) {
  FOR_EACH_OF (user, ir_users(parameter))
    if (!ir_has_tag(user, TAG_ONCE))
      return false;
  return ir_is_pointer(parameter);
}

// A field that is no argument is the header's, or the cell for the kernel's result.
static void note_parameter(const Kernel *kernel, Value load, int field) {
  if (field < HEADER_FIELDS || field >= HEADER_FIELDS + (int)LLVMCountParams(kernel->function) ||
      only_takes_results(LLVMGetParam(kernel->function, field - HEADER_FIELDS))) {
    pointee_note_runtime_memory(load);
    return;
  }
  Value argument = LLVMGetOperand(kernel->call, field - HEADER_FIELDS);
  if (ir_is_pointer(argument))
    pointee_note_parameter(kernel->region, load, argument);
  else
    guess_note_parameter(kernel->region, load, argument);
}

// specialise_kernels may run at link time, when only the IR is left.
static void allow_tuning(const Kernel *kernel, const EntryPoint *entry, Value version) {
  ir_set_text_attribute(version, MAY_TUNE_ATTRIBUTE, "");
  FOR_EACH_OF (load, ir_all_instructions(version))
    if (entry_field_loaded_by(entry, load) >= 0)
      note_parameter(kernel, load, entry_field_loaded_by(entry, load));
}

// The version for lanes is made whatever the targets are: its flags and its scratch shape the
// launch on every device, and it asks for all that the other versions do.
EntryPoint kernel_compile(const Kernel *kernel, Value module_record) {
  assert(kernel->region->stage >= REGION_SPLIT && ir_block_of(kernel->call));
  EntryPoint entry = {.name = entry_name(kernel->region->function_name, kernel->location),
                      .function = kernel->region->function_name,
                      .location = kernel->location,
                      .parameters = parameters_of(kernel->function)};
  KernelFacts facts = {.paths = find_paths(kernel, &entry)};
  if (unit_hooks->may_tune)
    alias_scopes_mark(kernel);
  Lowering lanes = lower_copy_for_lanes(kernel);
  if (unit_hooks->after_lanes)
    facts.gpu_sites = unit_hooks->after_lanes(lanes.function);
  Value work = launch_build_work(kernel, &lanes.needs);
  facts.flags = lanes.needs.flags;
  facts.shared_bytes = entry.shared_bytes = lanes.needs.shared_bytes;
  entry.is_unrolled = lanes.needs.flags & ACCORD_KERNEL_UNROLLED;
  Value version = entry_wrap(&entry, lanes.function, "");
  if (unit_hooks->may_tune)
    allow_tuning(kernel, &entry, version);
  targets_lower_kernel(&entry, kernel);
  record_kernel(&entry, module_record, facts);
  launch_build(kernel, &entry, work);
  return entry;
}
