// Gives back the scalars, pointers and descriptors that a construct has changed.
//
// Such a variable has a home in the region's function, and what is there at the end is its last
// value. The function of a `kernels` construct runs once, on the host, and simply gives it back.
//
// In `parallel` and `serial` every gang ends with a value of its own. A number that turns out to be
// a reduction is combined as one. Any other matters only if the construct copies it, and then only
// the gangs that changed it store it: if one did, that is the result, and if several did the
// program has a race. Changes are told by the bits, so a NaN is no change and the sign of a zero is
// one. A pointer or a descriptor holds a device address by then, so it goes to a cell, which the
// host reads and translates back.
#include "middle/constructs/last_values.h"

#include "middle/constructs/descriptors.h"
#include "middle/intrinsics.h"
#include "middle/loops/recurrence.h"

bool last_value_needs_cell(const Region *region, const Capture *capture) {
  return capture->kind != CAPTURE_SCALAR && !region_is(region, DIRECTIVE_KERNELS);
}

static unsigned part_count(Type type) {
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
    return LLVMGetArrayLength2(type);
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
    return LLVMCountStructElementTypes(type);
  return 0;
}

static Value bits_of(Value value) {
  if (ir_is_pointer(value) || ir_is_integer(value))
    return value;
  uint64_t bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(ir_module), LLVMTypeOf(value));
  return LLVMBuildBitCast(ir_builder, value, LLVMIntTypeInContext(ir_context, bits), "");
}

static Value build_differs(Value first, Value last) {
  unsigned count = part_count(LLVMTypeOf(first));
  if (!count)
    return ir_compare(LLVMIntNE, bits_of(first), bits_of(last));
  Value differs = ir_bool(false);
  for (unsigned i = 0; i < count; i++)
    differs = ir_or(differs, build_differs(LLVMBuildExtractValue(ir_builder, first, i, ""),
                                           LLVMBuildExtractValue(ir_builder, last, i, "")));
  return differs;
}

// Every gang has its own copy, and one that has not changed it must not undo another's change.
static void store_if_changed(Value first, Value last, Value address) {
  ir_begin_if(build_differs(first, last));
  ir_store(last, address);
}

// Only the descriptor of a pointer or an allocatable can change. A routine that allocates for all
// the gangs of a parallel construct would race, so one that cannot be read is taken not to.
static Value build_may_change(const Capture *capture, Value descriptor, bool has_gangs) {
  if (capture->kind != CAPTURE_DESCRIPTOR)
    return ir_bool(true);
  Value attribute = descriptor_build_field(descriptor, DESCRIPTOR_FIELD_ATTRIBUTE);
  if (has_gangs && capture->is_only_passed)
    return ir_compare(LLVMIntEQ, attribute, LLVMConstInt(ir_i8, ACCORD_DESCRIPTOR_POINTER, 0));
  return LLVMBuildIsNotNull(ir_builder, attribute, "");
}

void last_value_build(const Capture *capture, Value home) {
  Value first = capture->value.proxy, cell = capture->cell.proxy;
  assert(capture->is_live && (cell || capture->target.proxy));
  if (cell) {
    ir_begin_if(LLVMBuildIsNotNull(ir_builder, cell, ""));
    store_if_changed(first, ir_load(capture->type, home), cell);
    return;
  }
  bool is_descriptor = capture->kind == CAPTURE_DESCRIPTOR;
  if (is_descriptor)
    ir_begin_if(build_may_change(capture, first, false));
  Value last = ir_load(capture->type, home);
  if (is_descriptor)
    ir_begin_if(build_differs(first, last));
  intrinsic_build(INTRINSIC_RESULT, ir_void, capture->target.proxy, last);
}

typedef struct Result {
  Capture *capture;
  Value last, next; // its value, and the instruction after it
} Result;

// The search for reductions needs the results, and they are erased after it, so a pin keeps each
// place.
static Result *find_results(const Region *region) {
  Result *results = NULL;
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++) {
    if (!capture->target.parameter)
      continue;
    FOR_EACH_OF (call, ir_users(capture->target.parameter)) {
      ir_after(call);
      Value next = ir_call("accord.pin", ir_void, ir_null());
      arrput(results, ((Result){capture, LLVMGetOperand(call, 1), next}));
    }
  }
  return results;
}

void last_values_lower(Region *region) {
  assert(region->stage == REGION_SETTLED && !region_is(region, DIRECTIVE_KERNELS));
  Result *results = find_results(region);
  if (region_is(region, DIRECTIVE_PARALLEL))
    recurrences_find_in_region(region);
  FOR_EACH_OF (call, intrinsics_in(region->function, INTRINSIC_RESULT))
    ir_erase(call);
  FOR_EACH (result, results) {
    Capture *capture = result.capture;
    ir_before(result.next);
    if (!capture->is_reduced && region_copies(region, capture) &&
        result.last != capture->value.parameter) {
      store_if_changed(capture->value.parameter, result.last, capture->target.parameter);
      capture->is_stored = true;
    }
    ir_erase(result.next);
  }
}

Value last_value_build_cell(const Region *region, const Capture *capture, Value first) {
  assert(region->stage == REGION_MAPPED && last_value_needs_cell(region, capture));
  Value handle = region->construct->handle, bytes = ir_int64(ir_size_of(capture->type));
  Value own = ir_alloca(capture->type), cell = ir_alloca(ir_pointer);
  ir_store(first, own);
  ir_store(ir_null(), cell);
  Value may_change = build_may_change(capture, first, region_is(region, DIRECTIVE_PARALLEL));
  ir_begin_if(may_change);
  ir_store(ir_call("accord_temporary", ir_pointer, handle, bytes), cell);
  ir_call("accord_write_device", ir_void, handle, ir_load(ir_pointer, cell), own, bytes);
  ir_after(region->call);
  ir_begin_if(may_change);
  ir_call("accord_read_device", ir_void, handle, ir_load(ir_pointer, cell), own, bytes);
  ir_call("accord_store_pointer", ir_void, handle, capture->root, own, bytes,
          ir_int32(capture->is_only_present));
  ir_before(region->call);
  return ir_load(ir_pointer, cell);
}
