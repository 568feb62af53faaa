// Gives a GPU's code the maths functions of libdevice, which takes single floats and doubles.
#include "back/targets/maths.h"

#include "back/calls.h"
#include "back/lowering/storage.h"
#include "back/modules.h"
#include "middle/callees.h"
#include "middle/unit.h"

#include <math.h>

// A larger whole exponent overflows for nearly every base.
enum { LARGEST_WHOLE_EXPONENT = 128 };

// The C name of the double function that an operator or intrinsic stands for, if the back end lacks
// it or takes longer over it.
static const char *stem_of(Value instruction) {
  if (ir_is(instruction, LLVMFRem))
    return "fmod";
  if (!LLVMIsAIntrinsicInst(instruction) ||
      LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMFP128TypeKind)
    return NULL;
  if (ir_calls_intrinsic(instruction, "llvm.round") && unit_options->libdevice)
    return "round";
  return callee_of(ir_callee(instruction))->libdevice;
}

static Type first_type(Value instruction) {
  return LLVMTypeOf(LLVMGetOperand(instruction, 0));
}

static bool is_short_real(Type type) {
  return LLVMGetTypeKind(type) == LLVMHalfTypeKind || LLVMGetTypeKind(type) == LLVMBFloatTypeKind;
}

// Those that nvcc replaces under -use_fast_math, less tanhf, which the oldest GPUs lack.
static bool has_fast_version(const char *name) {
  static const char *const names[] = {"sinf", "cosf",  "tanf",   "expf", "exp10f",
                                      "logf", "log2f", "log10f", "powf"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (text_equals(name, names[i]))
      return true;
  return false;
}

static bool is_whole_exponent(Value value) {
  LLVMBool loses_bits;
  if (!LLVMIsAConstantFP(value))
    return false;
  double number = LLVMConstRealGetDouble(value, &loses_bits);
  return fabs(number) <= LARGEST_WHOLE_EXPONENT && number == (int)number;
}

// The fast power takes a logarithm, and so would give no square of a negative number.
static Value call_libdevice(const char *name, Type result, Value *arguments) {
  bool is_fast = unit_options->fast_functions && has_fast_version(name);
  if (is_fast && text_equals(name, "powf") && is_whole_exponent(arguments[1])) {
    Value exponent = LLVMBuildFPToSI(ir_builder, arguments[1], ir_i32, "");
    return ir_call_library("__nv_powif", result, IR_LIST(arguments[0], exponent));
  }
  return ir_call_library(arena_format("__nv_%s%s", is_fast ? "fast_" : "", name), result, arguments,
                         arrlen(arguments));
}

// Reals of 16 bits are computed as floats.
static Value build_call(const char *stem, Type result, Value *arguments) {
  const char *name = arena_format("%s%s", stem, LLVMTypeOf(arguments[0]) == ir_double ? "" : "f");
  FOR_EACH (argument, arguments)
    if (is_short_real(LLVMTypeOf(argument)))
      arguments[argument_index] = LLVMBuildFPExt(ir_builder, argument, ir_float, "");
  if (!is_short_real(result))
    return call_libdevice(name, result, arguments);
  return LLVMBuildFPTrunc(ir_builder, call_libdevice(name, ir_float, arguments), result, "");
}

static Value build_function(const char *stem, Type result, Value *arguments) {
  if (text_equals(stem, "llround") || text_equals(stem, "llrint"))
    return ir_resize(build_call(stem, ir_i64, arguments), result);
  if (text_equals(stem, "sincos")) {
    Type type = LLVMTypeOf(arguments[0]);
    Value sine = build_call("sin", type, arguments), cosine = build_call("cos", type, arguments);
    Value both = LLVMBuildInsertValue(ir_builder, LLVMGetPoison(result), sine, 0, "");
    return LLVMBuildInsertValue(ir_builder, both, cosine, 1, "");
  }
  if (text_equals(stem, "powi") || text_equals(stem, "ldexp"))
    arguments[1] = ir_resize(arguments[1], ir_i32);
  return build_call(stem, result, arguments);
}

// Returns whether it has become a call of libdevice.
static bool map_instruction(Value instruction) {
  Value callee = ir_callee(instruction);
  bool is_c_maths = call_has(instruction, CALLEE_MATHS) && LLVMIsDeclaration(callee);
  const char *stem = is_c_maths ? callee_of(callee)->libdevice : stem_of(instruction);
  if (!stem && !is_c_maths)
    return false;
  Value *arguments = ir_operands(instruction);
  if (ir_is(instruction, LLVMCall))
    arrsetlen(arguments, LLVMGetNumArgOperands(instruction));
  Type result = LLVMTypeOf(instruction);
  ir_before(instruction);
  if (stem)
    ir_replace(instruction, build_function(stem, result, arguments));
  else
    ir_replace(instruction, call_libdevice(ir_name(callee), result, arguments));
  return true;
}

// Returns whether it now calls libdevice.
static bool map_function(Value function) {
  bool has_vectors = false, is_mapped = false;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    has_vectors |=
        stem_of(instruction) && LLVMGetTypeKind(first_type(instruction)) == LLVMVectorTypeKind;
  if (has_vectors)
    ir_run_passes(function, "scalarizer");
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    is_mapped |= map_instruction(instruction);
  return is_mapped;
}

static bool is_answer_yes(const char *question) {
  if (text_equals(question, "__CUDA_FTZ"))
    return unit_options->fast_functions;
  return !unit_options->fast_math &&
         (text_equals(question, "__CUDA_PREC_SQRT") || text_equals(question, "__CUDA_PREC_DIV"));
}

// libdevice asks these of the compiler, and takes silence for no.
static void answer_reflection(void) {
  FOR_EACH_OF (call, calls_of("__nvvm_reflect")) {
    Value question = LLVMGetOperand(call, 0);
    while (!LLVMIsAGlobalVariable(question))
      question = LLVMGetOperand(question, 0);
    size_t length;
    if (is_answer_yes(LLVMGetAsString(LLVMGetInitializer(question), &length)))
      ir_replace(call, ir_int32(1));
    else
      ir_tag(call, TAG_HARMLESS, NULL);
  }
}

bool maths_link(void) {
  bool is_needed = false;
  FOR_EACH_OF (function, ir_functions())
    is_needed |= map_function(function);
  LLVMModuleRef libdevice = NULL;
  if (is_needed && unit_options->libdevice)
    libdevice = library_open(unit_options->libdevice);
  if (libdevice)
    library_link(libdevice);
  answer_reflection();
  if (unit_options->fast_functions)
    FOR_EACH_OF (function, ir_functions())
      ir_set_text_attribute(function, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
  return libdevice || !is_needed;
}
