// What LLVM's C API lacks. The implementation is the product's only C++, and holds no policy.
#ifndef ACCORD_LLVM_SHIM_H
#define ACCORD_LLVM_SHIM_H

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Analyses of one function. They hold until its blocks or branches change. ----

typedef struct ShimAnalyses ShimAnalyses;
ShimAnalyses *shim_analyse(LLVMValueRef function);
void shim_forget(ShimAnalyses *analyses);
bool shim_dominates(ShimAnalyses *analyses, LLVMBasicBlockRef above, LLVMBasicBlockRef below);
bool shim_comes_first(ShimAnalyses *analyses, LLVMValueRef definition, LLVMValueRef instruction);
// The header of the innermost loop around a block, or null.
LLVMBasicBlockRef shim_loop_header(ShimAnalyses *analyses, LLVMBasicBlockRef block);

typedef struct ShimLoop {
  LLVMBasicBlockRef parent_header, preheader, latch;
} ShimLoop;
ShimLoop shim_describe_loop(ShimAnalyses *analyses, LLVMBasicBlockRef header);
// Whether the type tags of two accesses prove them apart.
bool shim_types_differ(LLVMValueRef first, LLVMValueRef second);

// What LLVM knows of two loads or stores in one block. It holds while instructions come and go.
typedef struct ShimAliases ShimAliases;
// NOLINTNEXTLINE(performance-enum-size): C cannot say
typedef enum ShimOverlap { SHIM_APART, SHIM_SAME_ADDRESS, SHIM_MAY_OVERLAP } ShimOverlap;
ShimAliases *shim_start_aliases(LLVMValueRef function);
void shim_stop_aliases(ShimAliases *aliases);
ShimOverlap shim_overlap(ShimAliases *aliases, LLVMValueRef first, LLVMValueRef second);

// Scalar evolution. It holds until the function's blocks or branches change.
typedef struct ShimEvolution ShimEvolution;
ShimEvolution *shim_start_evolution(ShimAnalyses *analyses, ShimAliases *aliases);
void shim_stop_evolution(ShimEvolution *evolution);
// The last instruction that runs before the innermost loop around another.
LLVMValueRef shim_before_loop(ShimEvolution *evolution, LLVMValueRef instruction);
// The bytes from the address of one access to that of another in the same block of a loop, as a
// constant or built before the loop. Null if they are not known there.
LLVMValueRef shim_build_distance(ShimEvolution *evolution, LLVMValueRef from, LLVMValueRef to);

// ---- Questions about values ----

bool shim_reads_memory(LLVMValueRef instruction);
bool shim_has_effects(LLVMValueRef instruction);
// Of two instructions in one block.
bool shim_precedes(LLVMValueRef first, LLVMValueRef second);
bool shim_can_speculate(LLVMValueRef instruction);
LLVMValueRef shim_strip_constant_offsets(LLVMModuleRef module, LLVMValueRef pointer,
                                         int64_t *offset);
// Calls `term` for each variable index of a getelementptr, and returns its constant offset.
int64_t shim_element_offsets(LLVMValueRef element, void (*term)(void *, LLVMValueRef, int64_t),
                             void *context);
// The value that an aggregate built by insertvalue has in a field, or null.
LLVMValueRef shim_inserted_value(LLVMValueRef aggregate, unsigned field);
// The same for the field that an extractvalue reads, unless that is itself an aggregate.
LLVMValueRef shim_extracted_value(LLVMValueRef extraction);
// The name that belongs to an intrinsic's ID, which all its overloads share.
const char *shim_intrinsic_name(LLVMValueRef intrinsic);
// Whether the function is an intrinsic that only one kind of processor has.
bool shim_is_target_intrinsic(LLVMValueRef function);
bool shim_variable_has_attribute(LLVMValueRef global, const char *name);
// The caller frees the result.
char *shim_demangle(const char *symbol);

// ---- Changes ----

// Moves the instruction and those after it to a new block, which it returns.
LLVMBasicBlockRef shim_split_block(LLVMValueRef instruction);
LLVMBasicBlockRef shim_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);
// Makes a block's phis name another predecessor.
void shim_replace_predecessor(LLVMBasicBlockRef block, LLVMBasicBlockRef old,
                              LLVMBasicBlockRef replacement);
void shim_move_before(LLVMValueRef instruction, LLVMValueRef position);
// Takes an instruction out of its block and drops its operands, without freeing it.
void shim_detach(LLVMValueRef instruction);
void shim_invoke_to_call(LLVMValueRef invoke);
void shim_remove_unreachable(LLVMValueRef function);
void shim_expand_constants(LLVMValueRef global, LLVMValueRef function);
// Replaces the callee and nothing else, whatever the types.
void shim_set_callee(LLVMValueRef call, LLVMValueRef callee);
// False if the callee cannot be inlined, as when it reads a variable number of arguments.
bool shim_inline(LLVMValueRef call);
// Makes an atomic operation an ordinary one, which may be another instruction.
void shim_lower_atomic(LLVMValueRef instruction);
// LLVMSetFastMathFlags can only add flags.
void shim_forbid_contraction(LLVMValueRef instruction);
void shim_copy_attributes(LLVMValueRef to_function, LLVMValueRef from_function);
void shim_add_variable_attribute(LLVMValueRef global, const char *name);
bool shim_has_no_signed_wrap(LLVMValueRef truncation);
void shim_set_no_signed_wrap(LLVMValueRef truncation);
// Makes the constants that refer to a symbol hold a null pointer instead.
void shim_drop_constant_uses(LLVMValueRef symbol);
void shim_delete_body(LLVMValueRef function);
void shim_set_memory_effects(LLVMValueRef function_or_call, bool hidden_state);
void shim_keep_only_lines(LLVMModuleRef module);
// A node like no other: empty, or a loop's identity with one property.
LLVMMetadataRef shim_distinct_node(LLVMContextRef context, LLVMMetadataRef property);
void shim_use_init_array(LLVMTargetMachineRef machine);
// Makes a pass the first of each pipeline that a plug-in's llvm::PassBuilder builds.
void shim_run_first(void *pass_builder, void (*pass)(LLVMModuleRef));
// The same, as the last.
void shim_run_last(void *pass_builder, void (*pass)(LLVMModuleRef));
void shim_drop_module_flags(LLVMModuleRef module);
// Moves blocks, entered at the first, to a new function and returns the call that replaces them.
// Values that leave them come back through trailing pointer arguments, of which there are
// `outputs`.
LLVMValueRef shim_extract(LLVMBasicBlockRef *blocks, size_t count, unsigned *outputs);

typedef struct ShimClone ShimClone;
ShimClone *shim_clone_function(LLVMValueRef function);
// The counterpart of the function, or of a value in it. Other values stand for themselves.
LLVMValueRef shim_cloned(ShimClone *clone, LLVMValueRef original);
void shim_drop_clone_map(ShimClone *clone);

// ---- Debug information ----

typedef struct ShimVariable {
  LLVMMetadataRef node, type;
  LLVMValueRef value; // its address if `declared`, else its value
  const char *name;
  size_t name_length;
  unsigned line;
  int64_t offset; // of a common block's member
  bool declared, local;
  const uint64_t *operations; // the DWARF expression that leads from `value` to it
  size_t operation_count;
  LLVMValueRef position; // the instruction that a local's record stands before
  bool is_argument;
} ShimVariable;
// Visits the variables of a function, or those that a global stands for.
void shim_visit_variables(LLVMValueRef owner, void (*visit)(void *, const ShimVariable *),
                          void *context);

typedef struct ShimType {
  unsigned tag, encoding; // DW_TAG_*, DW_ATE_*
  const char *name;
  size_t name_length;
  uint64_t bits, offset_bits;
  LLVMMetadataRef base;
  unsigned element_count;
  bool has_descriptor, is_allocatable, is_static, is_bit_field;
  LLVMMetadataRef length; // the variable that holds the length of a string of bytes
} ShimType;
ShimType shim_describe_type(LLVMMetadataRef type);
// A member or subrange; null for other elements, such as methods.
LLVMMetadataRef shim_type_element(LLVMMetadataRef type, unsigned index);

typedef struct ShimBound {
  bool is_constant;
  int64_t constant;
  LLVMMetadataRef variable;
  bool is_expression;
} ShimBound;
ShimBound shim_subrange_count(LLVMMetadataRef subrange);
ShimBound shim_subrange_lower(LLVMMetadataRef subrange);
const char *shim_subprogram_name(LLVMMetadataRef subprogram, size_t *length);
LLVMMetadataRef shim_scope_subprogram(LLVMMetadataRef scope);

#ifdef __cplusplus
}
#endif

#endif
