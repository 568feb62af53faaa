// Builds the records of abi/kernel.h and abi/image.h, and holds each to its layout there.
#include "back/records.h"

#include "abi/abi.h"

#include <assert.h>
#include <llvm-c/Target.h>

typedef struct Field {
  size_t offset;
  Value value;
} Field;

#define FIELD(member, value) {offsetof(Record, member), value}
// A constant of the type `Record`, which the caller names.
#define RECORD(...)                                                                                \
  build_record(sizeof(Record), (Field[]){__VA_ARGS__}, COUNT_OF(((Field[]){__VA_ARGS__})))

static Value build_record(size_t bytes, const Field *fields, size_t count) {
  Value *values = NULL;
  for (size_t i = 0; i < count; i++)
    arrput(values, fields[i].value);
  Value record = ir_struct_of(values, count);
  for (size_t i = 0; i < count; i++)
    assert(LLVMOffsetOfElement(LLVMGetModuleDataLayout(ir_module), LLVMTypeOf(record), i) ==
           fields[i].offset);
  assert(ir_size_of(LLVMTypeOf(record)) == (int64_t)bytes);
  return record;
}

static Value or_null(Value address) {
  return address ? address : ir_null();
}

Value record_image(AccordTarget target, AccordFormat format, Value data) {
  typedef AccordImage Record;
  return RECORD(FIELD(target, ir_int32(target)), FIELD(format, ir_int32(format)),
                FIELD(data, data));
}

Value record_ended_list(const char *name, Value *rows) {
  if (rows)
    arrput(rows, LLVMConstNull(LLVMTypeOf(rows[0])));
  return ir_table(name, rows);
}

Value record_machine_code(Value elf, unsigned capability) {
  typedef AccordMachineCode Record;
  return RECORD(FIELD(elf, elf), FIELD(capability, ir_int32(capability)));
}

Value record_ptx(PtxFacts facts) {
  typedef AccordPtx Record;
  Value *kernels = NULL;
  FOR_EACH (entry, facts.entries)
    arrput(kernels, ir_string(entry.name));
  Value record =
      RECORD(FIELD(text, ir_string(facts.text)), FIELD(table, ir_string(facts.table_symbol)),
             FIELD(stack.wish.arrays, ir_int32(facts.stack.wish.arrays)),
             FIELD(stack.wish.calls, ir_int32(facts.stack.wish.calls)),
             FIELD(stack.frames, ir_int32(facts.stack.frames)),
             FIELD(max_registers, ir_int32(unit_options->max_registers)),
             FIELD(kernels, record_ended_list("accord.kernels", kernels)),
             FIELD(machine_code, or_null(facts.machine_code)),
             FIELD(identity, ir_int64((int64_t)facts.identity)));
  return ir_global("accord.ptx", record, true);
}

Value record_inlined(InlinedFacts facts) {
  typedef AccordInlined Record;
  Value *rows = NULL;
  FOR_EACH (identity, facts.identities)
    arrput(rows, ir_int64((int64_t)identity));
  Value record =
      RECORD(FIELD(ptx, facts.ptx), FIELD(identities, record_ended_list("accord.identities", rows)),
             FIELD(spared_flags, ir_int32(facts.spared_flags)),
             FIELD(added_flags, ir_int32(facts.added_flags)));
  return ir_global("accord.inlined", record, true);
}

Value record_access(AccessFacts facts) {
  typedef AccordAccess Record;
  Type flag = LLVMInt16TypeInContext(ir_context);
  Value record =
      RECORD(FIELD(file, facts.file), FIELD(line, ir_int32(facts.line)),
             FIELD(is_write, ir_int32(facts.is_write)), FIELD(alignment, ir_int32(facts.alignment)),
             FIELD(is_atomic, LLVMConstInt(flag, facts.is_atomic, false)),
             FIELD(is_global, LLVMConstInt(flag, facts.is_global, false)));
  return ir_global("accord.access", record, true);
}

static Value record_path(KernelPath path) {
  typedef AccordPath Record;
  return RECORD(FIELD(text, ir_string(path.text)), FIELD(file, ir_string(path.where.file)),
                FIELD(line, ir_int32(path.where.line)), FIELD(parent, ir_int32(path.parent)),
                FIELD(offset, ir_int64(path.offset)));
}

void record_kernel(EntryPoint *entry, Value module_record, KernelFacts facts) {
  typedef AccordKernel Record;
  assert(!entry->record);
  Value *paths = NULL;
  FOR_EACH (path, facts.paths)
    arrput(paths, record_path(path));
  Value record = RECORD(
      FIELD(module, module_record), FIELD(name, ir_string(entry->name)),
      FIELD(images.list, ir_table("accord.images", entry->images)),
      FIELD(images.count, ir_int64(arrlen(entry->images))),
      FIELD(paths, ir_table("accord.paths", paths)), FIELD(path_count, ir_int32(arrlen(paths))),
      FIELD(line, ir_int32(entry->location.line)), FIELD(flags, ir_int32(facts.flags)),
      FIELD(parameter_bytes, ir_int32(ir_size_of(entry->parameters))),
      FIELD(shared_bytes, ir_int32(facts.shared_bytes)), FIELD(state, ir_null()),
      FIELD(gpu_sites, or_null(facts.gpu_sites)));
  entry->record = ir_global("accord.kernel", record, false);
}

void record_add_kernel_flags(const EntryPoint *entry, unsigned flags) {
  assert(entry->record || flags == ACCORD_KERNEL_STACK);
  if (!entry->record)
    return;
  Value record = LLVMGetInitializer(entry->record), *fields = ir_operands(record);
  unsigned field = LLVMElementAtOffset(LLVMGetModuleDataLayout(LLVMGetGlobalParent(entry->record)),
                                       LLVMTypeOf(record), offsetof(AccordKernel, flags));
  fields[field] = ir_int32((int64_t)LLVMConstIntGetZExtValue(fields[field]) | flags);
  LLVMSetInitializer(entry->record, ir_struct_of(fields, arrlen(fields)));
}

Value record_module(ModuleFacts facts) {
  typedef AccordModule Record;
  return RECORD(
      FIELD(version, ir_int32(ACCORD_ABI_VERSION)), FIELD(devices, ir_int32(unit_options->devices)),
      FIELD(flags, ir_int32(facts.flags)), FIELD(global_count, ir_int32(arrlen(facts.globals))),
      FIELD(file, ir_string(unit_options->source)),
      FIELD(images.list, ir_table("accord.images", facts.images)),
      FIELD(images.count, ir_int64(arrlen(facts.images))), FIELD(table, or_null(facts.table)),
      FIELD(globals, ir_table("accord.globals", facts.globals)), FIELD(state, ir_null()));
}
