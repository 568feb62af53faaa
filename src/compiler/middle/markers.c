// Recognises in the IR what the front has written into the source.
#include "middle/markers.h"

#include "front/markers.h"
#include "middle/clang.h"
#include "middle/flang.h"
#include "middle/unit.h"

#include <assert.h>
#include <stdlib.h>

#define MARKER_ATTRIBUTE "accord-marker"   // its place among the names
#define STARTUP_ATTRIBUTE "accord-startup" // the id of its directive

static const char *const names[] = {"open", "value", "operand", "begin",
                                    "body", "end",   "atomic",  "leave"};

static const char *without_marker_prefix(const char *symbol) {
  if (unit_is_fortran())
    return after_prefix(flang_external_name(symbol), MARKER_PREFIX_FORTRAN);
  return after_prefix(symbol, MARKER_PREFIX_C);
}

static void recognise_marker(Value function) {
  const char *name = without_marker_prefix(ir_name(function));
  for (size_t i = 0; name && i < COUNT_OF(names); i++)
    if (text_equals(name, names[i]))
      ir_set_number_attribute(function, MARKER_ATTRIBUTE, (int64_t)i);
}

static bool opens_directive(Value function, int64_t id) {
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (marker_name(call) && text_equals(marker_name(call), "open"))
      return ir_constant_operand(call, 0) == id;
  return false;
}

// A function of the user's could have such a name, but would not start with that very directive.
static void recognise_startup(Value function) {
  const char *number =
      after_prefix(clang_unqualified_name(function_name(function)), MARKER_DECLARE_FUNCTION);
  if (!number || !is_digit(*number))
    return;
  int64_t id = strtol(number, NULL, 10);
  if (opens_directive(function, id))
    ir_set_number_attribute(function, STARTUP_ATTRIBUTE, id);
}

void markers_recognise(void) {
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    if (LLVMIsDeclaration(next))
      recognise_marker(next);
  FOR_EACH_OF (function, ir_functions())
    recognise_startup(function);
}

const char *marker_name(Value instruction) {
  Value callee = ir_callee(instruction);
  if (!callee)
    return NULL;
  int64_t number = ir_number_attribute(callee, MARKER_ATTRIBUTE);
  assert(number < (int64_t)COUNT_OF(names));
  return number < 0 ? NULL : names[number];
}

bool marker_is_startup(Value function) {
  return ir_number_attribute(function, STARTUP_ATTRIBUTE) >= 0;
}

bool marker_owns_variable(const char *name) {
  return starts_with(name, MARKER_PREFIX_C);
}
