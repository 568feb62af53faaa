// Cuts a compute construct out into a function.
#include "middle/constructs/region.h"

#include "middle/constructs/aliases.h"
#include "middle/constructs/descriptors.h"
#include "middle/constructs/last_values.h"

// What the argument will be is known only when the kernels are compiled.
static Value make_proxy(const Region *region, Argument *argument, Type type) {
  ir_before(region->construct->begin);
  return argument->proxy = ir_freeze(LLVMGetPoison(type));
}

// Accesses claim the alignment of the original, or that of a descriptor.
static Value build_home(const Capture *capture) {
  Value home =
      LLVMBuildAlloca(ir_builder, capture->type, arena_format("%s.", capture->variable.name));
  if (ir_size_of(capture->type) >= DESCRIPTOR_ALIGNMENT &&
      LLVMGetAlignment(home) < DESCRIPTOR_ALIGNMENT)
    LLVMSetAlignment(home, DESCRIPTOR_ALIGNMENT);
  if (variable_storage_type(capture->root) &&
      LLVMGetAlignment(capture->root) > LLVMGetAlignment(home))
    LLVMSetAlignment(home, LLVMGetAlignment(capture->root));
  return home;
}

static Value make_presence(const Region *region, Capture *capture) {
  if (unit_is_fortran() && !variable_storage_type(capture->root))
    return make_proxy(region, &capture->present, ir_i1);
  return ir_bool(true);
}

static Argument *way_back(const Region *region, Capture *capture) {
  return last_value_needs_cell(region, capture) ? &capture->cell : &capture->target;
}

// A variable that is passed by value gets a home inside.
static void localize(const Region *region, Capture *capture, Span span, Value entry, Value exit) {
  Value value = make_proxy(region, &capture->value, capture->type);
  if (capture->kind == CAPTURE_OBJECT || capture->is_value) {
    span_replace(span, capture->root, value);
    return;
  }
  Value present = make_presence(region, capture);
  capture->is_live &= exit != NULL;
  if (capture->is_live || capture->is_exposed)
    make_proxy(region, way_back(region, capture), ir_pointer);
  ir_before(entry);
  Value home = build_home(capture);
  ir_store(value, home);
  Value address = ir_select(present, home, ir_null());
  if (capture->is_exposed)
    address = aliases_build_place(capture, address);
  span_replace(span, capture->root, address);
  if (!capture->is_live)
    return;
  ir_before(exit);
  last_value_build(capture, home);
}

static void find_parameter(const Region *region, Argument *argument, const char *name) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(region->call); i++)
    if (LLVMGetOperand(region->call, i) == argument->proxy) {
      argument->parameter = LLVMGetParam(region->function, i);
      ir_rename(argument->parameter, name);
    }
}

static void extract(Region *region, Span span) {
  unsigned outputs;
  region->call = shim_extract(span.blocks, arrlen(span.blocks), &outputs);
  if (!region->call || outputs)
    diagnose_internal(region->construct->directive->location,
                      "the construct could not be outlined");
  region->function = ir_callee(region->call);
  region->close = ir_terminator(ir_block_of(region->call));
  ir_rename(region->function, "accord.region");
  LLVMSetPersonalityFn(region->function, NULL);
  Value first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(region->function));
  FOR_EACH_OF (instruction, ir_all_instructions(region->function))
    if (variable_storage_type(instruction))
      shim_move_before(instruction, first);
}

void region_outline(Region *region) {
  region_advance(region, REGION_OUTLINED);
  Construct *construct = region->construct;
  assert(!variables_are_read(ir_function_of(construct->begin)));
  Span span = construct_span(construct);
  Value entry = construct_make_entry(construct, span), exit = construct_make_exit(construct);
  for (ptrdiff_t i = 0; i < arrlen(region->captures); i++)
    localize(region, &region->captures[i], span, entry, exit);
  // Later passes call the runtime from the function, so the handle must be among its arguments.
  ir_before(entry);
  Value keep = ir_call("accord.pin", ir_void, region->handle.proxy = construct->handle);
  extract(region, construct_span(construct));
  ir_erase(keep);
  find_parameter(region, &region->handle, "construct");
  assert(region->handle.parameter);
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++) {
    find_parameter(region, &capture->value, capture->variable.name);
    find_parameter(region, &capture->target, "");
    find_parameter(region, &capture->cell, "");
    find_parameter(region, &capture->present, "");
  }
  ir_erase(construct->begin);
  FOR_EACH (end, construct->ends)
    ir_erase(end);
}
