// Makes a kernel's entry points, and the host code that launches it.
#include "back/launch.h"

#include "abi/abi.h"
#include "back/lowering.h"
#include "back/target.h"
#include "back/tuning.h"
#include "instrument/instrument.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HEADER_FIELDS = sizeof(AccordHeader) / sizeof(void *), RECORD_FLAGS_FIELD = 8 };

const char *unit_tag;

void launches_start(void) {
  char *folder = getcwd(NULL, 0);
  char *identity = arena_format("%s/%s", folder ? folder : "", unit_options->source);
  free(folder);
  for (Value function = LLVMGetFirstFunction(ir_module); function;
       function = LLVMGetNextFunction(function))
    if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage &&
        !starts_with(ir_name(function), "accord")) {
      identity = arena_format("%s %s", identity, ir_name(function));
      break;
    }
  unit_tag = arena_format("%08x", (unsigned)stbds_hash_string(identity, 0));
}

static const char *kernel_name(const Kernel *kernel) {
  char *function = arena_format("%s", kernel->region->function_name);
  for (char *next = function; *next; next++)
    *next = isalnum((unsigned char)*next) ? *next : '_';
  const char *stem = arena_format("%s_%u_gpu_%s", function, kernel->location.line, unit_tag),
             *name = stem;
  for (int count = 2; LLVMGetNamedFunction(ir_module, name); count++)
    name = arena_format("%s_%d", stem, count);
  return name;
}

static Type parameters_type(Value function) {
  Type *fields = NULL;
  for (int i = 0; i < HEADER_FIELDS; i++)
    arrput(fields, ir_pointer);
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    arrput(fields, LLVMTypeOf(LLVMGetParam(function, i)));
  // A loop with several exits says which it took.
  if (LLVMGetReturnType(LLVMGlobalGetValueType(function)) != ir_void)
    arrput(fields, ir_pointer);
  return LLVMStructTypeInContext(ir_context, fields, arrlen(fields), false);
}

static Value field_address(Type parameters, Value block, unsigned field) {
  return LLVMBuildStructGEP2(ir_builder, parameters, block, field, "");
}

static Value load_field(Type parameters, Value block, unsigned field) {
  Value load =
      ir_load(LLVMStructGetTypeAtIndex(parameters, field), field_address(parameters, block, field));
  ir_tag(load, "invariant.load", NULL);
  return load;
}

static void copy_attributes(Value to, Value from) {
  unsigned count = LLVMGetAttributeCountAtIndex(from, LLVMAttributeFunctionIndex);
  LLVMAttributeRef *attributes = arena_allocate((count + 1) * sizeof *attributes);
  LLVMGetAttributesAtIndex(from, LLVMAttributeFunctionIndex, attributes);
  for (unsigned i = 0; i < count; i++)
    if (LLVMIsStringAttribute(attributes[i]))
      LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, attributes[i]);
  ir_add_attribute(to, LLVMAttributeFunctionIndex, "nounwind");
}

static int header_field(Value instruction) {
  static const char *const calls[] = {CALL_SCRATCH, CALL_COUNTERS, CALL_CHECKS};
  int field = COUNT_OF(calls) - 1;
  while (field >= 0 && !ir_calls(instruction, calls[field]))
    field--;
  return field;
}

// Moves the body into a function that takes the block of parameters.
static Value make_entry_point(Value body, Type parameters, const char *name) {
  Value function =
      LLVMAddFunction(ir_module, name, LLVMFunctionType(ir_void, &ir_pointer, 1, false));
  copy_attributes(function, body);
  host_always_optimize(function);
  ir_move_body(function, body);
  Value block = LLVMGetParam(function, 0);
  ir_at_entry(function);
  for (unsigned i = 0; i < LLVMCountParams(body); i++)
    LLVMReplaceAllUsesWith(LLVMGetParam(body, i), load_field(parameters, block, HEADER_FIELDS + i));
  FOR_EACH_OF (instruction, ir_all_instructions(function)) {
    ir_before(instruction);
    if (header_field(instruction) >= 0) {
      ir_replace(instruction, load_field(parameters, block, header_field(instruction)));
    } else if (ir_is(instruction, LLVMRet) && LLVMGetNumOperands(instruction)) {
      ir_store(LLVMGetOperand(instruction, 0),
               load_field(parameters, block, HEADER_FIELDS + LLVMCountParams(body)));
      LLVMBuildRetVoid(ir_builder);
      ir_erase(instruction);
    }
  }
  LLVMDeleteFunction(body);
  return function;
}

static Lowering clone_kernel(const Kernel *kernel) {
  ShimClone *clone = shim_clone_function(kernel->function);
  Lowering lowering = {.function = shim_cloned(clone, kernel->function), .is_kernel = true};
  FOR_EACH (nest, kernel->nests) {
    Value *counters = NULL;
    FOR_EACH (counter, nest.counters)
      arrput(counters, shim_cloned(clone, counter));
    nest.share = shim_cloned(clone, nest.share);
    nest.counters = counters;
    arrput(lowering.nests, nest);
  }
  shim_drop_clone_map(clone);
  return lowering;
}

static Value make_checked_version(const Kernel *kernel, Type parameters, const char *name) {
  Lowering lowering = clone_kernel(kernel);
  instrument_kernel(kernel->region, lowering.function);
  lower_for_cpu(&lowering);
  return make_entry_point(lowering.function, parameters, name);
}

static Value make_cpu_version(const Kernel *kernel, Type parameters, const char *name) {
  Lowering lowering = clone_kernel(kernel);
  tuning_widen_subscripts(lowering.function, true);
  lower_for_cpu(&lowering);
  return make_entry_point(lowering.function, parameters, name);
}

// Unless the user chose a processor, loops are also compiled for the vector units of recent ones.
static Value make_wide_version(const Kernel *kernel, Value cpu) {
  unsigned length = 0;
  LLVMAttributeRef chosen =
      LLVMGetStringAttributeAtIndex(cpu, LLVMAttributeFunctionIndex, "target-cpu", 10);
  const char *processor = chosen ? LLVMGetStringAttributeValue(chosen, &length) : "";
  bool has_nest = false;
  FOR_EACH (nest, kernel->nests)
    has_nest |= nest.share != NULL;
  if (!has_nest || !unit_options->optimization || unit_options->check ||
      strcmp(arena_copy(processor, length), "x86-64") != 0)
    return ir_null();
  ShimClone *clone = shim_clone_function(cpu);
  Value wide = shim_cloned(clone, cpu);
  shim_drop_clone_map(clone);
  ir_set_text_attribute(wide, "target-cpu", "x86-64-v3");
  if (!unit_options->fma)
    ir_set_text_attribute(wide, "target-features", "-fma");
  return wide;
}

// The gang loop's trip count, if the host has it. Of several, the largest.
static Value build_iterations(const Kernel *kernel) {
  Value most = ir_int64(0);
  FOR_EACH (nest, kernel->nests) {
    Value total =
        nest.share && nest.gang_dimension ? LLVMGetOperand(nest.share, SHARE_TOTAL) : ir_int64(0);
    if (LLVMIsAInstruction(total))
      return ir_int64(-1);
    most = ir_max(most, ir_rebuild(total, kernel->call));
  }
  return most;
}

static Value build_work(const Kernel *kernel, const Needs *needs) {
  Value work = ir_alloca(LLVMArrayType2(ir_i64, 3));
  Value parts[] = {
      build_iterations(kernel),
      ir_add(ir_rebuild(needs->gang_bytes, kernel->call), ir_int64(16 * needs->partials)),
      ir_rebuild(needs->lane_bytes, kernel->call)};
  for (int i = 0; i < 3; i++)
    ir_store(parts[i], ir_offset(work, ir_int64(8L * i)));
  return work;
}

static Value cell_size(Value cell) {
  return ir_int64(ir_size_of(LLVMGetAllocatedType(cell)));
}

static bool takes_cell(Value call) {
  FOR_EACH_OF (operand, ir_operands(call))
    if (LLVMIsAAllocaInst(operand))
      return true;
  return LLVMTypeOf(call) != ir_void;
}

static Value next_in_line(Value instruction) {
  if (!ir_is(instruction, LLVMBr) || LLVMIsConditional(instruction))
    return LLVMGetNextInstruction(instruction);
  Block next = LLVMGetSuccessor(instruction, 0), *sources = ir_predecessors(next);
  return arrlen(sources) == 1 && !ir_phis(next) ? LLVMGetFirstInstruction(next) : NULL;
}

// Kernels that need none of this one's results are launched before the host waits for those.
// What is computed from the results moves behind them.
static Value first_need_of_results(Value call) {
  Value position = call, *waiting = NULL;
  Set *results = NULL;
  FOR_EACH_OF (operand, ir_operands(call))
    if (LLVMIsAAllocaInst(operand))
      set_add(&results, operand);
  ptrdiff_t to_move = 0;
  for (Value next = next_in_line(call); next && LLVMTypeOf(call) == ir_void;
       next = next_in_line(next)) {
    bool depends = false, is_kernel = ir_calls_prefix(next, "accord.kernel");
    FOR_EACH_OF (operand, ir_operands(next))
      depends |= set_has(results, operand);
    if (depends && (ir_is_pure(next) || ir_is(next, LLVMLoad)) && set_add(&results, next))
      arrput(waiting, next);
    else if (depends ||
             (is_kernel ? takes_cell(next) : shim_has_effects(next) && !ir_is_annotation(next)))
      break;
    position = is_kernel ? next : position;
    to_move = is_kernel ? arrlen(waiting) : to_move;
  }
  for (ptrdiff_t i = to_move - 1; i >= 0; i--)
    shim_move_before(waiting[i], LLVMGetNextInstruction(position));
  return LLVMGetNextInstruction(position);
}

// What a kernel gives back travels through memory that both sides can reach.
static void build_launch(const Kernel *kernel, Type parameters, Value record, Value work) {
  Value call = kernel->call, handle = kernel->region->handle.parameter,
        *arguments = ir_operands(call), *cells = NULL;
  arrsetlen(arguments, LLVMGetNumArgOperands(call));
  if (LLVMTypeOf(call) != ir_void) {
    arrput(arguments, ir_alloca(LLVMTypeOf(call)));
    ir_tag(arrlast(arguments), TAG_HOST, NULL);
  }
  int64_t bytes = 0, offset = 0;
  FOR_EACH (argument, arguments)
    if (LLVMIsAAllocaInst(argument))
      bytes += (ir_size_of(LLVMGetAllocatedType(argument)) + 15) & -16;
  Value results = bytes ? ir_call("accord_results", ir_pointer, handle, ir_int64(bytes)) : NULL,
        block = ir_alloca(parameters);
  FOR_EACH (argument, arguments) {
    arrput(cells, LLVMIsAAllocaInst(argument) ? ir_offset(results, ir_int64(offset)) : NULL);
    if (arrlast(cells)) {
      ir_copy(arrlast(cells), argument, cell_size(argument));
      offset += (ir_size_of(LLVMGetAllocatedType(argument)) + 15) & -16;
    }
    ir_store(arrlast(cells) ? arrlast(cells) : argument,
             field_address(parameters, block, HEADER_FIELDS + argument_index));
  }
  ir_call("accord_launch", ir_void, handle, record, block, work);
  if (bytes) {
    ir_before(first_need_of_results(call));
    ir_call("accord_finish", ir_void, handle);
  }
  FOR_EACH (cell, cells)
    if (cell)
      ir_copy(arguments[cell_index], cell, cell_size(arguments[cell_index]));
  if (LLVMTypeOf(call) != ir_void)
    LLVMReplaceAllUsesWith(call, ir_load(LLVMTypeOf(call), arrlast(arguments)));
}

static void find_paths(Kernel *kernel, Type parameters) {
  int64_t *offsets = NULL;
  for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
    arrput(offsets, (int64_t)LLVMOffsetOfElement(LLVMGetModuleDataLayout(ir_module), parameters,
                                                 HEADER_FIELDS + i));
  kernel_find_paths(kernel, offsets);
}

EntryPoint launch_build(Kernel *kernel, Value module_record) {
  const char *name = kernel_name(kernel);
  EntryPoint entry = {.parameters = parameters_type(kernel->function),
                      .location = kernel->location};
  find_paths(kernel, entry.parameters);
  if (unit_options->check) {
    entry.checked =
        make_checked_version(kernel, entry.parameters, arena_format("%s.checked", name));
    instrument_choose_gpu_accesses(kernel->function);
  }
  Lowering lanes = clone_kernel(kernel);
  lanes.may_choose_gangs =
      !unit_options->check &&
      !directive_find(kernel->region->construct->directive, CLAUSE_NUM_GANGS, ACCORD_ON_ALL);
  if (!unit_options->check)
    tuning_mark_read_only(kernel, lanes.function);
  tuning_widen_subscripts(lanes.function, unit_is_fortran());
  lower_for_lanes(&lanes);
  Value gpu_sites = unit_options->check ? instrument_gpu(lanes.function, CALL_CHECKS) : ir_null();
  ir_before(kernel->call);
  Value work = build_work(kernel, &lanes.needs);
  entry.shared_bytes = lanes.needs.shared_bytes;
  entry.is_unrolled = lanes.needs.flags & ACCORD_KERNEL_UNROLLED;
  entry.lanes = make_entry_point(lanes.function, entry.parameters, name);
  Value cpu = make_cpu_version(kernel, entry.parameters, arena_format("%s.cpu", name));
  ir_make_internal(cpu);
  if (unit_options->devices & ACCORD_ON_SIM)
    entry.sim =
        LLVMAddFunction(ir_module, arena_format("%s.sim", name), LLVMGlobalGetValueType(cpu));
  Value record = ir_struct(module_record, ir_string(name), cpu, make_wide_version(kernel, cpu),
                           entry.sim ? entry.sim : ir_null(), kernel->paths,
                           ir_int32(kernel->path_count), ir_int32(kernel->location.line),
                           ir_int32(lanes.needs.flags), ir_int32(ir_size_of(entry.parameters)),
                           ir_int32(entry.shared_bytes), ir_int32(0), ir_null(), gpu_sites);
  entry.record = ir_global("accord.kernel", record, false);
  ir_before(kernel->call);
  build_launch(kernel, entry.parameters, entry.record, work);
  ir_erase(kernel->call);
  LLVMDeleteFunction(kernel->function);
  return entry;
}

bool launch_has_far_parameters(const EntryPoint *entry) {
  return ir_size_of(entry->parameters) > ACCORD_MOST_PARAMETER_BYTES;
}

void launch_add_flags(const EntryPoint *entry, unsigned flags) {
  Value *fields = ir_operands(LLVMGetInitializer(entry->record));
  fields[RECORD_FLAGS_FIELD] = ir_or(fields[RECORD_FLAGS_FIELD], ir_int32(flags));
  LLVMSetInitializer(entry->record, ir_struct_of(fields, arrlen(fields)));
}
