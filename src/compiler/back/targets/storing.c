// Makes the record of a unit's GPU code, and writes it into the object.
#include "back/targets/storing.h"

#include "back/calls.h"
#include "back/targets/ptx.h"
#include "middle/hooks.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/blake3.h>
#include <string.h>

#define FUNCTION_ATTRIBUTE "accord-kernel-function"
#define LINE_ATTRIBUTE "accord-kernel-line"
#define UNROLLED_ATTRIBUTE "accord-kernel-is-unrolled"

static Value *store_entries(const EntryPoint *entries) {
  Value *kernels = NULL;
  FOR_EACH (entry, entries) {
    Value kernel = LLVMGetNamedFunction(ir_module, entry.name);
    ir_set_text_attribute(kernel, FUNCTION_ATTRIBUTE, entry.function);
    ir_set_number_attribute(kernel, LINE_ATTRIBUTE, entry.location.line);
    ir_set_number_attribute(kernel, UNROLLED_ATTRIBUTE, entry.is_unrolled);
    arrput(kernels, kernel);
  }
  return kernels;
}

static const char *symbol_of(Value function) {
  return arena_format("%s", ir_name(function));
}

EntryPoint *storing_read_entries(void) {
  EntryPoint *entries = NULL;
  FOR_EACH_OF (function, ir_functions()) {
    if (LLVMGetFunctionCallConv(function) != PTX_KERNEL_CONVENTION)
      continue;
    Location where = {unit_options->source, ir_number_attribute(function, LINE_ATTRIBUTE), 0};
    arrput(entries,
           ((EntryPoint){.name = symbol_of(function),
                         .function = ir_text_attribute(function, FUNCTION_ATTRIBUTE),
                         .location = where,
                         .is_unrolled = ir_number_attribute(function, UNROLLED_ATTRIBUTE)}));
  }
  return entries;
}

static const char **imports_reached_from(Value *roots) {
  const char **symbols = NULL;
  Set *seen = NULL;
  FOR_EACH_OF (function, calls_reach(roots))
    FOR_EACH_OF (call, ir_all_instructions(function))
      if (ir_callee(call) && device_code_is_import(ir_callee(call)) &&
          set_add(&seen, ir_callee(call)))
        arrput(symbols, symbol_of(ir_callee(call)));
  return symbols;
}

static void list_symbols(StoredUnit *unit, Value *kernels) {
  Value *exports = NULL;
  FOR_EACH_OF (function, ir_functions())
    if (device_code_is_export(function)) {
      arrput(exports, function);
      arrput(unit->exports, symbol_of(function));
    }
  unit->kernel_imports = imports_reached_from(kernels);
  unit->routine_imports = imports_reached_from(exports);
}

// The front end has named the module after a temporary file, which would differ in each build.
static Bytes write_bitcode(void) {
  LLVMSetSourceFileName(ir_module, unit_options->source, strlen(unit_options->source));
  LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(ir_module);
  size_t count = LLVMGetBufferSize(buffer);
  Bytes bitcode = {memcpy(arena_allocate(count), LLVMGetBufferStart(buffer), count), count};
  LLVMDisposeMemoryBuffer(buffer);
  return bitcode;
}

// Never 0.
static uint64_t hash_of(Bytes bytes) {
  llvm_blake3_hasher hasher;
  uint64_t hash;
  llvm_blake3_hasher_init(&hasher);
  llvm_blake3_hasher_update(&hasher, bytes.start, bytes.count);
  llvm_blake3_hasher_finalize(&hasher, (uint8_t *)&hash, sizeof hash);
  return hash | 1;
}

const StoredUnit *storing_take_unit(const DeviceCode *code) {
  if (!unit_hooks->may_tune || (!code->imports && !code->exports))
    return NULL;
  StoredUnit *unit = ARENA_NEW(StoredUnit);
  *unit = (StoredUnit){.source = unit_options->source,
                       .tag = unit_tag,
                       .needs_link = code->entries && code->imports,
                       .compute_capability = unit_options->compute_capability,
                       .max_registers = unit_options->max_registers,
                       .machine_code_for = unit_options->machine_code_for,
                       .fast_math = unit_options->fast_math,
                       .fast_functions = unit_options->fast_functions,
                       .line_info = unit_options->debug_info || unit_options->line_info};
  list_symbols(unit, store_entries(code->entries));
  unit->bitcode = write_bitcode();
  unit->identity = hash_of(stored_unit_encode(*unit));
  return unit;
}

// A global variable cannot be given a section that is kept and yet not loaded.
void storing_add_to_object(const StoredUnit *unit) {
  Bytes record = stored_unit_encode(*unit);
  Text lines = {0};
  text_add_string(&lines, ".pushsection " STORED_SECTION ",\"\",@progbits\n.ascii \"");
  for (size_t i = 0; i < record.count; i++) {
    unsigned char byte = record.start[i];
    const char octal[] = {'\\', (char)('0' + byte / 64), (char)('0' + byte / 8 % 8),
                          (char)('0' + byte % 8)};
    text_add(&lines, octal, sizeof octal);
  }
  text_add_string(&lines, "\"\n.popsection\n");
  size_t length = text_length(&lines);
  LLVMAppendModuleInlineAsm(ir_module, text_finish(&lines), length);
}
