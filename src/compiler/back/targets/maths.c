// Gives a GPU's code the maths functions of libdevice, which takes single floats and doubles.
#include "back/targets/maths.h"

#include "back/modules.h"
#include "middle/routines.h"
#include "middle/unit.h"

#include <string.h>

// The C name of the double function that an operator or intrinsic stands for, if the back end lacks
// it.
static const char *stem_of(Value instruction) {
  static const char native[] = " fabs sqrt floor ceil trunc rint nearbyint round copysign fma abs ";
  if (ir_is(instruction, LLVMFRem))
    return "fmod";
  if (LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMFP128TypeKind)
    return NULL;
  if (!ir_calls_prefix(instruction, "llvm."))
    return NULL;
  const char *name = ir_callee_name(instruction) + strlen("llvm.");
  const char *stem = arena_copy(name, strcspn(name, "."));
  bool is_known =
      routine_is_maths(stem) || text_equals(stem, "powi") || text_equals(stem, "sincos");
  return is_known && !strstr(native, arena_format(" %s ", stem)) ? stem : NULL;
}

static Type first_type(Value instruction) {
  return LLVMTypeOf(LLVMGetOperand(instruction, 0));
}

static bool is_short_real(Type type) {
  return LLVMGetTypeKind(type) == LLVMHalfTypeKind || LLVMGetTypeKind(type) == LLVMBFloatTypeKind;
}

// Reals of 16 bits are computed as floats.
static Value build_call(const char *stem, Type result, Value *arguments) {
  const char *name =
      arena_format("__nv_%s%s", stem, LLVMTypeOf(arguments[0]) == ir_double ? "" : "f");
  FOR_EACH (argument, arguments)
    if (is_short_real(LLVMTypeOf(argument)))
      arguments[argument_index] = LLVMBuildFPExt(ir_builder, argument, ir_float, "");
  if (!is_short_real(result))
    return ir_call_with(name, result, arguments, arrlen(arguments));
  return LLVMBuildFPTrunc(ir_builder, ir_call_with(name, ir_float, arguments, arrlen(arguments)),
                          result, "");
}

static Value build_function(const char *stem, Type result, Value *arguments) {
  // libdevice rounds to long long only.
  if (strstr(stem, "lround") || strstr(stem, "lrint"))
    return ir_resize(build_call(strstr(stem, "lround") ? "llround" : "llrint", ir_i64, arguments),
                     result);
  if (text_equals(stem, "sincos")) {
    Type type = LLVMTypeOf(arguments[0]);
    Value sine = build_call("sin", type, arguments), cosine = build_call("cos", type, arguments);
    Value both = LLVMBuildInsertValue(ir_builder, LLVMGetPoison(result), sine, 0, "");
    return LLVMBuildInsertValue(ir_builder, both, cosine, 1, "");
  }
  if (text_equals(stem, "powi") || starts_with(stem, "ldexp"))
    arguments[1] = ir_resize(arguments[1], ir_i32);
  return build_call(stem, result, arguments);
}

static void map_instruction(Value instruction) {
  const char *name = ir_callee_name(instruction), *stem = stem_of(instruction);
  if (!stem && !(routine_is_maths(name) && LLVMIsDeclaration(ir_callee(instruction))))
    return;
  Value *arguments = ir_operands(instruction);
  if (ir_is(instruction, LLVMCall))
    arrsetlen(arguments, LLVMGetNumArgOperands(instruction));
  Type result = LLVMTypeOf(instruction);
  ir_before(instruction);
  if (stem || strstr(name, "lround") || strstr(name, "lrint"))
    ir_replace(instruction, build_function(stem ? stem : name, result, arguments));
  else
    ir_replace(instruction,
               ir_call_with(arena_format("__nv_%s", name), result, arguments, arrlen(arguments)));
}

static void map_function(Value function) {
  bool has_vectors = false;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    has_vectors |=
        stem_of(instruction) && LLVMGetTypeKind(first_type(instruction)) == LLVMVectorTypeKind;
  if (has_vectors)
    ir_run_passes(function, "scalarizer");
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    map_instruction(instruction);
}

// libdevice asks these of the compiler, and takes silence for leave to approximate.
static void answer_reflection(void) {
  Value reflect = LLVMGetNamedFunction(ir_module, "__nvvm_reflect");
  FOR_EACH_OF (call, reflect && !unit_options->fast_math ? ir_users(reflect) : NULL) {
    Value question = LLVMGetOperand(call, 0);
    while (!LLVMIsAGlobalVariable(question))
      question = LLVMGetOperand(question, 0);
    size_t length;
    const char *text = LLVMGetAsString(LLVMGetInitializer(question), &length);
    if (text_equals(text, "__CUDA_PREC_SQRT") || text_equals(text, "__CUDA_PREC_DIV"))
      ir_replace(call, ir_int32(1));
  }
}

bool maths_link(void) {
  bool is_needed = false;
  FOR_EACH_OF (function, ir_functions())
    map_function(function);
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    is_needed |= starts_with(ir_name(next), "__nv_") && LLVMIsDeclaration(next);
  LLVMModuleRef libdevice =
      is_needed && unit_options->libdevice ? library_open(unit_options->libdevice) : NULL;
  if (libdevice)
    library_link(libdevice);
  answer_reflection();
  return libdevice || !is_needed;
}
