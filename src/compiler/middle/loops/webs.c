// Follows a running value through all that is computed from it, to tell what kind it is.
//
// The web is a reduction if every use of a member is a step that `fits`, every step takes the
// running value exactly once, and all that combine it with something do so by one operator. Then
// nothing else depends on it: no branch, no address, no other operand. So each pass through the
// loop yields `running op x`, where x is the same whatever the running value is, and the operator
// is associative and commutative. The x may thus be combined in any groups and any order, starting
// from the identity. Only the start may be used after the loop, since only it holds the whole.
//
// Reals are taken to be associative. Integers are so modulo their width, which is why a conversion
// may not drop any bit of the variable's value, and a maximum must be taken in the start's own
// type. A _BitInt is held in a wider integer, of which only its own bits are ever read; only its
// declaration tells it from an int that the user cuts short. A value that is tested against zero
// loses all but its truth, which suits only the logical operators.
//
// The web is a last value if all of its steps are choices. What the loop leaves is then what the
// last iteration that replaced it put there, or else the start.
#include "middle/loops/webs.h"

#include "middle/callees.h"
#include "middle/intrinsics.h"
#include "middle/loops/conditions.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

static void include(Web *web, Value value) {
  if (set_add(&web->members, value))
    arrput(web->steps, value);
}

static bool agree(Web *web, unsigned operation, NumberKind kind) {
  if (!web->code)
    web->code = reduction_code(operation, kind);
  bool is_ordered = operation == REDUCTION_MAX || operation == REDUCTION_MIN;
  return reduction_operator(web->code) == operation &&
         (!is_ordered || reduction_kind(web->code) == kind);
}

static NumberKind kind_of(Value value) {
  return ir_is_integer(value) ? NUMBER_SIGNED : NUMBER_REAL;
}

static bool agree_on_extreme(Web *web, bool is_maximum, NumberKind kind) {
  return agree(web, is_maximum ? REDUCTION_MAX : REDUCTION_MIN, kind);
}

// `select (a > b), a, b` and its variants. A real may be widened for the comparison alone.
static bool is_extreme(Web *web, Value choice) {
  if (!ir_is(choice, LLVMSelect))
    return false;
  Value test = LLVMGetOperand(choice, 0);
  if (!ir_is(test, LLVMICmp) && !ir_is(test, LLVMFCmp))
    return false;
  bool same = LLVMGetOperand(test, 0) == LLVMGetOperand(choice, 1) &&
              LLVMGetOperand(test, 1) == LLVMGetOperand(choice, 2);
  if (!same && (LLVMGetOperand(test, 0) != LLVMGetOperand(choice, 2) ||
                LLVMGetOperand(test, 1) != LLVMGetOperand(choice, 1)))
    return false;
  if (ir_is(test, LLVMFCmp)) {
    unsigned order = LLVMGetFCmpPredicate(test) & (LLVMRealOGT | LLVMRealOLT);
    return (order == LLVMRealOGT || order == LLVMRealOLT) &&
           agree_on_extreme(web, (order == LLVMRealOGT) == same, NUMBER_REAL);
  }
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
  NumberKind kind = predicate_is_signed(predicate) ? NUMBER_SIGNED : NUMBER_UNSIGNED;
  return predicate_is_ordered(predicate) && LLVMTypeOf(choice) == LLVMTypeOf(web->start) &&
         !ir_is_pointer(choice) &&
         agree_on_extreme(web, predicate_is_greater(predicate) == same, kind);
}

static bool fits_comparison(Web *web, Value test) {
  bool is_truth = ir_is(test, LLVMICmp) && LLVMGetICmpPredicate(test) == LLVMIntNE &&
                  LLVMIsNull(LLVMGetOperand(test, 1));
  if (is_truth) {
    web->as_truth = true;
    return true;
  }
  FOR_EACH_OF (user, ir_users(test))
    if (!is_extreme(web, user))
      return false;
  return true;
}

static bool fits_fold(Web *web, Value fold, Value from) {
  Value code = LLVMGetOperand(fold, 1);
  if (!web->code)
    web->code = reduction_code_keeping_nan(code, false);
  web->drops_nan |= code != reduction_code_keeping_nan(code, true);
  return from == LLVMGetOperand(fold, 2) && LLVMTypeOf(fold) == LLVMTypeOf(web->start) &&
         agree(web, reduction_operator(code), reduction_kind(code));
}

static NumberKind kind_compared_by(Value call) {
  if (call_has(call, CALLEE_SIGNED))
    return NUMBER_SIGNED;
  if (call_has(call, CALLEE_UNSIGNED))
    return NUMBER_UNSIGNED;
  return NUMBER_REAL;
}

// An integer that is widened for a maximum would be cut short again, out of order.
static bool fits_call(Web *web, Value call, Value from) {
  if (intrinsic_of(call) == INTRINSIC_FOLD)
    return fits_fold(web, call, from);
  if (ir_calls_intrinsic(call, "llvm.fmuladd"))
    return from == LLVMGetOperand(call, 2) && agree(web, REDUCTION_ADD, NUMBER_REAL);
  web->drops_nan = true;
  bool is_maximum = call_has(call, CALLEE_MAXIMUM);
  return (is_maximum || call_has(call, CALLEE_MINIMUM)) && ir_is_pure(call) &&
         (!ir_is_integer(call) || LLVMTypeOf(call) == LLVMTypeOf(web->start)) &&
         agree_on_extreme(web, is_maximum, kind_compared_by(call));
}

static bool fits_logic(Web *web, Value user, unsigned bitwise, unsigned logical) {
  bool is_logical = LLVMTypeOf(user) == ir_i1 || (web->is_flag && logical != REDUCTION_NEQV);
  return agree(web, is_logical ? logical : bitwise, NUMBER_SIGNED);
}

static uint64_t bits_of(Value value) {
  return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(ir_module), LLVMTypeOf(value));
}

typedef struct Namesakes {
  const char *name;
  uint64_t bits; // the most that a number of that name has
} Namesakes;

// 0 for what is no number.
static uint64_t value_bits(Metadata type) {
  if (type_class(type) == TYPE_REFERENCE)
    type = type_element(type);
  if (type_class(type) != TYPE_NUMBER)
    return 0;
  NumberKind kind;
  type_of_number(type, &kind);
  if (kind == NUMBER_BOOLEAN)
    return 1;
  unsigned narrowed = type_narrowed_bits(type);
  return narrowed ? narrowed : CHAR_BIT * type_bytes(type);
}

static void note_namesake(Namesakes *namesakes, const char *name, Metadata type) {
  if (!text_equals(name, namesakes->name))
    return;
  uint64_t bits = value_bits(type);
  namesakes->bits = MAX(namesakes->bits, bits);
}

static void note_local(void *context, const ShimVariable *variable) {
  Namesakes *namesakes = context;
  if (variable->name_length == strlen(namesakes->name))
    note_namesake(namesakes, arena_copy(variable->name, variable->name_length), variable->type);
}

// The bits of the variable that the start holds, or 0 if it is not known. A phi tells its variable
// only by name, so of several the widest counts.
static uint64_t declared_bits(const Web *web) {
  if (web->capture)
    return value_bits(web->capture->variable.type);
  const Region *region = web->loop->region;
  Namesakes namesakes = {memory_variable_name(region, web->start), 0};
  if (!namesakes.name)
    return 0;
  if (region)
    FOR_EACH (capture, region->captures)
      note_namesake(&namesakes, capture.variable.name, capture.variable.type);
  shim_visit_variables(ir_function_of(web->start), note_local, &namesakes);
  return namesakes.bits;
}

// C reads a bool by cutting its byte to one bit. A wider number can become a byte only by way of a
// test against zero, so only a char could lose anything there.
static bool fits_cut_to_truth(Web *web, Value from) {
  web->as_truth = true;
  if (unit_is_fortran())
    return true;
  web->is_flag = true;
  return LLVMTypeOf(from) == ir_i8 && (LLVMTypeOf(web->start) != ir_i8 || declared_bits(web) <= 1);
}

static bool fits_cut(Web *web, Value cut, Value from) {
  if (LLVMTypeOf(cut) == ir_i1)
    return fits_cut_to_truth(web, from);
  if (bits_of(cut) >= bits_of(web->start))
    return true;
  uint64_t declared = declared_bits(web);
  return declared > 1 && bits_of(cut) >= declared;
}

static bool fits(Web *web, Value user, Value from) {
  switch (LLVMGetInstructionOpcode(user)) {
  case LLVMPHI: // another variable of the same loop would take it into the next iteration
    return !web->loop || user == web->start || ir_block_of(user) != web->loop->header;
  case LLVMZExt:
  case LLVMFPExt:
    return true;
  case LLVMSExt:
    return LLVMTypeOf(from) != ir_i1;
  case LLVMFPTrunc: // the two formats of 16 bits do not hold each other
    return LLVMTypeOf(user) == LLVMTypeOf(web->start) || bits_of(user) > bits_of(web->start);
  case LLVMTrunc:
    return fits_cut(web, user, from);
  case LLVMSub:
  case LLVMFSub:
    return from == LLVMGetOperand(user, 0) && agree(web, REDUCTION_ADD, kind_of(user));
  case LLVMAdd:
  case LLVMFAdd:
    return agree(web, REDUCTION_ADD, kind_of(user));
  case LLVMMul:
  case LLVMFMul:
    return agree(web, REDUCTION_MULTIPLY, kind_of(user));
  case LLVMAnd:
    return fits_logic(web, user, REDUCTION_BIT_AND, REDUCTION_AND);
  case LLVMOr:
    return fits_logic(web, user, REDUCTION_BIT_OR, REDUCTION_OR);
  case LLVMXor:
    return fits_logic(web, user, REDUCTION_BIT_XOR, REDUCTION_NEQV);
  case LLVMICmp:
  case LLVMFCmp:
    return fits_comparison(web, user);
  case LLVMSelect:
    return true;
  case LLVMCall:
    return fits_call(web, user, from);
  default:
    return false;
  }
}

static bool select_is_sound(Web *web, Value choice) {
  bool in_test = set_has(web->members, LLVMGetOperand(choice, 0));
  bool in_yes = set_has(web->members, LLVMGetOperand(choice, 1)),
       in_no = set_has(web->members, LLVMGetOperand(choice, 2));
  if (LLVMTypeOf(choice) == ir_i1 && in_test + in_yes + in_no == 1) {
    if (LLVMGetOperand(choice, 2) == ir_bool(false))
      return agree(web, REDUCTION_AND, NUMBER_SIGNED);
    return LLVMGetOperand(choice, 1) == ir_bool(true) && agree(web, REDUCTION_OR, NUMBER_SIGNED);
  }
  if (!in_test)
    return in_yes && in_no;
  if (ir_is(LLVMGetOperand(choice, 0), LLVMFCmp))
    web->drops_nan |= in_yes != !!(LLVMGetFCmpPredicate(LLVMGetOperand(choice, 0)) & LLVMRealUNO);
  return in_yes != in_no && is_extreme(web, choice);
}

// Each step must take the running result exactly once.
static bool is_sound(Web *web, Value step) {
  if (ir_is(step, LLVMSelect))
    return select_is_sound(web, step);
  int inside = 0;
  FOR_EACH_OF (operand, ir_operands(step))
    inside += set_has(web->members, operand);
  if (step == web->start)
    return true;
  if (ir_is(step, LLVMPHI))
    return inside == LLVMGetNumOperands(step);
  return inside == 1;
}

bool web_step_is_choice(const Web *web, Value step) {
  return step == web->start || ir_is(step, LLVMPHI) ||
         (ir_is(step, LLVMSelect) && !set_has(web->members, LLVMGetOperand(step, 0)));
}

// Whether a user takes the finished value, and so is no part of the web.
static bool takes_result(const Web *web, Value user, Value step) {
  if (!web->loop)
    return intrinsic_of(user) == INTRINSIC_RESULT;
  return step == web->start && !loop_has(web->loop, user);
}

static Web follow(const Loop *loop, const Capture *capture, Value start) {
  Web web = {.loop = loop, .capture = capture, .start = start};
  include(&web, start);
  FOR_EACH (step, web.steps)
    FOR_EACH_OF (user, ir_users(step)) {
      if (takes_result(&web, user, step))
        continue;
      if ((!loop || loop_has(loop, user)) && fits(&web, user, step))
        include(&web, user);
      else if (!web.stranger)
        web.stranger = user;
    }
  return web;
}

Web web_follow(const Loop *loop, Value phi) {
  return follow(loop, NULL, phi);
}

Web web_follow_capture(const Capture *capture) {
  return follow(NULL, capture, capture->value.parameter);
}

bool code_is_real_extreme(Value code) {
  return reduction_kind(code) == NUMBER_REAL &&
         (reduction_operator(code) == REDUCTION_MAX || reduction_operator(code) == REDUCTION_MIN);
}

bool web_is_reduction(Web *web, Value last) {
  if (web->stranger || !set_has(web->members, last))
    return false;
  FOR_EACH (step, web->steps)
    if (!is_sound(web, step))
      return false;
  if (!web->code || ir_is_pointer(web->start) ||
      LLVMGetTypeKind(LLVMTypeOf(web->start)) == LLVMStructTypeKind ||
      LLVMGetTypeKind(LLVMTypeOf(web->start)) == LLVMVectorTypeKind)
    return false;
  if (code_is_real_extreme(web->code))
    web->code = reduction_code_keeping_nan(web->code, !web->drops_nan);
  return !web->as_truth || reduction_operator(web->code) >= REDUCTION_AND;
}

static bool can_be_folded(Type type) {
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
    return LLVMGetTypeKind(type) != LLVMArrayTypeKind &&
           ir_size_of(type) <= ir_size_of(bits_type());
  for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
    if (!can_be_folded(LLVMStructGetTypeAtIndex(type, i)))
      return false;
  return true;
}

bool web_is_last_value(const Web *web) {
  FOR_EACH (step, web->steps)
    if (web->stranger || !web_step_is_choice(web, step))
      return false;
  return can_be_folded(LLVMTypeOf(web->start));
}
