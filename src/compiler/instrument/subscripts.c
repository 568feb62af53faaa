// Reads the subscripts of an access off its address, and tests each against its dimension.
//
// Old code walks a whole array through its first row, as in `a[0][k]` or `a(k,1)`. The front ends
// leave no trace of such a constant subscript, and so the one beside it goes untested.
#include "instrument/subscripts.h"

#include "abi/check.h"
#include "middle/unit.h"

#include <assert.h>

enum { LONGEST_CHAIN = 8, VALUE_ARGUMENT = 5, MOST_ARGUMENTS = 8 };

// helper(limit, site, address, origin, holder, value, ...) calls the checker with all but `limit`,
// unless the value lies below that.
static void call_unless_below(const Probe *probe, const char *callee, Value *arguments,
                              size_t count) {
  assert(count > VALUE_ARGUMENT && count <= MOST_ARGUMENTS);
  const char *name = arena_format("%s.guarded", callee);
  Value helper = LLVMGetNamedFunction(ir_module, name);
  if (!helper) {
    Type types[MOST_ARGUMENTS];
    Value own[MOST_ARGUMENTS];
    for (size_t i = 0; i < count; i++)
      types[i] = LLVMTypeOf(arguments[i]);
    helper = helper_start(name, ir_void, types, count);
    LLVMGetParams(helper, own);
    ir_begin_if(ir_compare(LLVMIntUGE, own[VALUE_ARGUMENT], own[0]));
    ir_add_attribute(ir_call_with(callee, ir_void, own + 1, count - 1), LLVMAttributeFunctionIndex,
                     "cold");
  }
  ir_before(probe->instruction);
  ir_call_function(helper, arguments, count);
}

static void check_subscript(const Probe *probe, Value subscript, Value count, Type element) {
  ir_before(probe->instruction);
  call_unless_below(probe, "accord_check_subscript",
                    IR_LIST(count, probe->site, probe->address, probe->origin, probe->holder,
                            ir_resize(subscript, ir_i64), count, ir_int64(ir_size_of(element))));
}

// ---- C and C++ ----

// The array of `element = &array[subscript]`, or null for anything else.
static Type subscripted_array(Value element) {
  if (!ir_is(element, LLVMGetElementPtr) || LLVMGetNumOperands(element) != 3 ||
      !LLVMIsNull(LLVMGetOperand(element, 1)))
    return NULL;
  Type type = LLVMGetGEPSourceElementType(element);
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? type : NULL;
}

// Whether `a[i][0][k]` has become a subscript of a row, applied to a whole plane.
static bool skips_a_dimension(Value element) {
  Value parent = LLVMGetOperand(element, 0);
  if (!ir_is(parent, LLVMGetElementPtr))
    return false;
  Type reached = LLVMGetGEPSourceElementType(parent);
  if (subscripted_array(parent))
    reached = LLVMGetElementType(reached);
  return LLVMGetTypeKind(reached) == LLVMArrayTypeKind && reached != subscripted_array(element);
}

// Pointer arithmetic ends the walk, as it may come back from one past the end. The first subscript
// of the array that the access is named after is left to the test of that whole array.
static void check_fixed_sizes(const Probe *probe) {
  for (Value element = probe->address;
       ir_is(element, LLVMGetElementPtr) && LLVMIsNull(LLVMGetOperand(element, 1));
       element = LLVMGetOperand(element, 0)) {
    Type array = subscripted_array(element);
    if (array && LLVMGetArrayLength2(array) > 1 && !LLVMIsAConstant(LLVMGetOperand(element, 2)) &&
        element != naming_first_subscript(probe->naming, probe->address) &&
        !skips_a_dimension(element))
      check_subscript(probe, LLVMGetOperand(element, 2),
                      ir_int64((int64_t)LLVMGetArrayLength2(array)), LLVMGetElementType(array));
  }
}

static bool is_plain_step(Value element) {
  return ir_is(element, LLVMGetElementPtr) && LLVMGetNumOperands(element) == 2;
}

// `a[i][j]` of a variable-length array is `(a + i * count) + j`.
static void check_variable_size(const Probe *probe) {
  const ArrayShape *shape = naming_shape(probe->naming);
  if (!shape || arrlen(shape->dimensions) != 2 || !is_plain_step(probe->address))
    return;
  Value row = LLVMGetOperand(probe->address, 0);
  if (!is_plain_step(row) || row != naming_first_subscript(probe->naming, probe->address) ||
      LLVMGetGEPSourceElementType(row) != LLVMGetGEPSourceElementType(probe->address))
    return;
  Value product = ir_is(LLVMGetOperand(row, 1), LLVMMul);
  if (product && LLVMGetNSW(product) && ir_is(LLVMGetOperand(product, 0), LLVMSExt))
    check_subscript(probe, LLVMGetOperand(probe->address, 1), LLVMGetOperand(product, 1),
                    LLVMGetGEPSourceElementType(row));
}

// ---- Fortran ----

// Flang evaluates both sides of `merge`, `.and.` and `.or.`, where the user meant one to guard the
// other.
static bool may_be_discarded(Value value) {
  for (int i = 0; i < LONGEST_CHAIN; i++) {
    Value *users = ir_users(value);
    if (arrlen(users) != 1 || !ir_is_pure(users[0]))
      return false;
    Value user = users[0];
    bool is_logic = ir_is(user, LLVMAnd) || ir_is(user, LLVMOr) || ir_is(user, LLVMSelect);
    if ((is_logic && LLVMTypeOf(user) == ir_i1) ||
        (ir_is(user, LLVMSelect) && LLVMGetOperand(user, 0) != value))
      return true;
    value = user;
  }
  return false;
}

// Flang's offset is `last + (... + (second + first))`, each a subscript times its stride. Returns
// the sum of the faster ones, or null.
static Value faster_terms(Value sum) {
  Value slowest = ir_operand_if(sum, LLVMAdd, 0);
  if (!slowest || !LLVMGetNSW(sum) || !(ir_is(slowest, LLVMMul) || LLVMIsAConstant(slowest)))
    return NULL;
  return LLVMGetOperand(sum, 1);
}

static void check_row(const Probe *probe, Value offset, int64_t unit, ptrdiff_t outer) {
  ir_before(probe->instruction);
  Value row = ir_global("accord.row", ir_struct(ir_int64(0), ir_null(), ir_int32(outer)), false);
  call_unless_below(probe, "accord_check_row",
                    IR_LIST(ir_load(ir_i64, row), probe->site, probe->address, probe->origin,
                            probe->holder, ir_multiply(offset, ir_int64(unit)), row));
}

// The first extent of an explicit-shape array, which a routine's code alone knows; or null. Flang
// keeps it from being negative with a select.
static Value first_extent(const ArrayShape *shape, Value sum) {
  if (shape->flags & ACCORD_ARRAY_DESCRIBED)
    return NULL;
  return ir_is(ir_operand_if(LLVMGetOperand(sum, 0), LLVMMul, 1), LLVMSelect);
}

static void check_rows(const Probe *probe) {
  Value element = naming_first_subscript(probe->naming, probe->address), *sums = NULL;
  if (!is_plain_step(element) || may_be_discarded(probe->instruction))
    return;
  const ArrayShape *shape = probe->naming->shape;
  Type unit = LLVMGetGEPSourceElementType(element);
  for (Value sum = LLVMGetOperand(element, 1);
       faster_terms(sum) && arrlen(sums) + 1 < arrlen(shape->dimensions); sum = faster_terms(sum))
    arrput(sums, sum);
  for (ptrdiff_t outer = arrlen(sums); outer; outer--) {
    Value sum = sums[outer - 1];
    bool is_first_row = outer + 1 == arrlen(shape->dimensions);
    if (is_first_row && first_extent(shape, sum))
      check_subscript(probe, faster_terms(sum), first_extent(shape, sum), unit);
    else
      check_row(probe, faster_terms(sum), ir_size_of(unit), outer);
  }
}

void subscripts_check(const Probe *probe) {
  assert(probe->site && ir_address_of(probe->instruction) == probe->address);
  if (unit_is_fortran()) {
    check_rows(probe);
  } else {
    check_fixed_sizes(probe);
    check_variable_size(probe);
  }
}
