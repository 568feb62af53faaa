// Short ways to walk and build LLVM IR. There is one builder, and one module that it builds in.
//
// The C API checks next to nothing: it reads a value of the wrong kind as if it were of the right
// one, and folds constants of two types. So these helpers assert what they need.
#ifndef ACCORD_LLVM_IR_H
#define ACCORD_LLVM_IR_H

#include "support/arena.h"
#include "support/diagnostic.h"
#include "support/list.h"
#include "support/text.h"
#include "llvm/shim.h"

#include <llvm-c/Core.h>

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;
typedef LLVMBasicBlockRef Block;
typedef LLVMMetadataRef Metadata;

// Hash tables keyed by address. Looking up a missing key gives false or null.
typedef struct Set {
  const void *key;
  bool value;
} Set;
typedef struct ValueMap {
  const void *key;
  Value value;
} ValueMap;
bool set_has(Set *set, const void *key);
// Returns whether the key is new.
bool set_add(Set **set, const void *key);
Value map_get(ValueMap *map, const void *key);
void map_put(ValueMap **map, const void *key, Value value);

extern LLVMContextRef ir_context;
extern LLVMBuilderRef ir_builder;
extern Type ir_void, ir_i1, ir_i8, ir_i32, ir_i64, ir_float, ir_double, ir_pointer;

// Around the work on one unit. Stopping frees all modules, and so needs none to be entered.
void ir_start(void);
void ir_stop(void);
// The same in a context that is another's, and keeps its modules.
void ir_start_in(LLVMContextRef context);
void ir_stop_in_context(void);

// The current module. It cannot be assigned to: `IR_IN_MODULE (module) statement` is the one way to
// change it, and puts the former one back however the statement ends. Passes never use that. They
// work on the module that their caller has entered.
#define ir_module ((LLVMModuleRef)ir_current_module)
#define IR_IN_MODULE(module)                                                                       \
  for (IrVisit visit __attribute__((cleanup(ir_leave))) = ir_enter(module); !visit.is_over;        \
       visit.is_over = true)

typedef struct IrVisit {
  LLVMModuleRef former;
  bool is_over;
} IrVisit;
extern LLVMModuleRef ir_current_module;
IrVisit ir_enter(LLVMModuleRef module);
void ir_leave(const IrVisit *visit);

// ---- Walking. Each returns a list that is safe to use while the IR changes. ----

Value *ir_functions(void); // those with a body
Value *ir_globals(void);
Block *ir_blocks(Value function);
Block *ir_blocks_in_order(Value function); // each after those that dominate it
// Those that can be reached from `first` without passing `fence`.
Block *ir_blocks_from(Block first, Block fence);
Value *ir_instructions(Block block);
Value *ir_instructions_of(Block *blocks);
Value *ir_all_instructions(Value function);
Value *ir_phis(Block block);
Value *ir_users(Value value); // without repeats
Value *ir_operands(Value user);
Block *ir_successors(Block block);
Block *ir_predecessors(Block block);

// ---- Asking ----

const char *ir_name(Value value);
// Null unless the value is an instruction of that kind. These two take null too, and so can be
// nested to match a pattern.
Value ir_is(Value value, LLVMOpcode opcode);
Value ir_operand_if(Value value, LLVMOpcode opcode, unsigned index);
Block ir_block_of(Value instruction); // null once it is erased
Value ir_function_of(Value instruction);
Value ir_terminator(Block block);
Value ir_first_after_phis(Block block);
// Whether it ends in `unreachable`, as on the way to a stop.
bool ir_block_stops(Block block);
Value ir_incoming(Value phi, Block from); // null if that is no predecessor
unsigned ir_position_of(Value parameter); // from 0
// The call's argument in that position; null if it has too few.
Value ir_passed_for(Value call, Value parameter);
// The function that a call or invoke names, or null.
Value ir_callee(Value instruction);
bool ir_calls(Value instruction, const char *name);
// Of any overload: `llvm.fma` stands for `llvm.fma.f64` too.
bool ir_calls_intrinsic(Value instruction, const char *name);
// A phi or a select, whose value is just one of its operands.
bool ir_is_choice(Value value);
bool ir_is_pointer(Value value);
bool ir_is_integer(Value value);
bool ir_is_integer_cast(Value value);
unsigned ir_width_of(Value value); // of an integer or a pointer, in bits
bool ir_constant_of(Value value, int64_t *result);
// Needs: an integer constant there.
int64_t ir_constant_operand(Value user, unsigned index);
bool ir_is_unused(Value value);
int64_t ir_size_of(Type type);
// Neither reads nor writes memory, and is no phi, alloca or terminator.
bool ir_is_pure(Value instruction);
// A call of a lifetime or assumption intrinsic, or of a function that has this attribute.
#define IR_ANNOTATION_ATTRIBUTE "accord-annotation"
bool ir_is_annotation(Value instruction);
// The address of a load, store or atomic operation, or null.
Value ir_address_of(Value instruction);
// A load or store that is neither volatile nor atomic.
bool ir_is_plain_access(Value instruction);
// A load that is marked as reading memory which does not change.
bool ir_is_read_only_load(Value value);
// For an access: which of its operands is the address, and the type and size of what lies there.
unsigned ir_address_position(Value access);
Type ir_accessed_type(Value access);
int64_t ir_accessed_bytes(Value access);
// Whether the user of an address is again an address: a step from it, or a choice that has it.
bool ir_derives_address(Value user);
// Looks through all address arithmetic.
Value ir_base_of(Value pointer);
Value ir_split_offset(Value pointer, int64_t *offset);
// Whether two values are the same expression, if memory does not change between them.
bool ir_same_expression(Value first, Value second);

// ---- Building ----

// These place the builder, which takes the position's source line. Whatever builds an instruction
// needs it placed in the current module.
void ir_before(Value instruction);
void ir_after(Value instruction);
void ir_at_end(Block block); // before the terminator, if there is one
void ir_at_entry(Value function);
// The terminator of the builder's block.
Value ir_current_end(void);

Value ir_int32(int64_t value);
Value ir_int64(int64_t value);
Value ir_bool(bool value);
Value ir_null(void);
// A private constant; null for null.
Value ir_string(const char *text);
Value ir_global(const char *name, Value initializer, bool constant);

#define IR_LIST(...) (Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value)
Value ir_struct_of(Value *fields, size_t count);
#define ir_struct(...) ir_struct_of(IR_LIST(__VA_ARGS__))
// A constant array, or a null pointer if the list is empty.
Value ir_table(const char *name, Value *rows);
// Calls another's function, which it declares from the arguments' types if need be.
Value ir_call_library(const char *name, Type result, Value *arguments, size_t count);
// The same for one of Accord's own, whose declaration then says so.
Value ir_call_with(const char *name, Type result, Value *arguments, size_t count);
bool ir_is_declared_as_own(Value function);
#define ir_call(name, result, ...) ir_call_with(name, result, IR_LIST(__VA_ARGS__))
Value ir_call_function(Value function, Value *arguments, size_t count);
Value ir_intrinsic(const char *name, Type overload, Value *arguments, size_t count);

// In the entry block, wherever the builder is.
Value ir_alloca(Type type);
// The same, and stores its first value at the builder.
Value ir_variable(Value first);
Value ir_load(Type type, Value address);
Value ir_store(Value value, Value address);
void ir_copy(Value to, Value from, Value bytes);
// These build nothing where an operand decides the result, which may thus be that operand. They
// need operands of one type.
Value ir_offset(Value pointer, Value bytes);
// One element of a vector, and the vector with another there.
Value ir_element(Value vector, int index);
Value ir_with_element(Value vector, int index, Value element);
Value ir_add(Value first, Value second);
Value ir_subtract(Value first, Value second);
Value ir_multiply(Value first, Value second);
Value ir_and(Value first, Value second);
Value ir_or(Value first, Value second);
Value ir_compare(LLVMIntPredicate predicate, Value first, Value second);
Value ir_select(Value condition, Value yes, Value no);
Value ir_min(Value first, Value second); // signed
Value ir_max(Value first, Value second);
Value ir_absolute(Value value);
// To a multiple of a power of two, in 64 bits.
Value ir_round_up(Value value, int64_t power);
Value ir_divide(Value dividend, Value divisor); // unsigned, by what is not 0
Value ir_freeze(Value value);
// Sign-extends or truncates an integer, or takes a pointer's address.
Value ir_resize(Value value, Type type);
Value ir_widen(Value value, bool is_signed); // to 64 bits
Value ir_phi(Block block, Type type);
void ir_add_incoming(Value phi, Value value, Block from);
void ir_set_incoming(Value phi, Block from, Value value);

// The next four split the builder's block, and need an instruction after the builder.
// Spoils: the function's analyses, and lists of its blocks.

// Runs what is built next only if the condition holds. Returns the first instruction after that.
Value ir_begin_if(Value condition);
// The same for an instruction that exists already, which moves there.
void ir_run_only_if(Value instruction, Value condition);
// Runs what is built next in place of the instruction, if the condition holds. Returns a stand-in
// to replace with its result, or null if the instruction has none.
Value ir_begin_alternative(Value instruction, Value condition);
// Runs what is built next for index 0 to count - 1. `after` is the first instruction after the
// loop.
Value ir_begin_loop(Value count, Value *after);

// Makes the builder's block return, in place of its terminator.
// Needs: the builder before that, in a function that has no result.
// Spoils: the builder's place, and the function's analyses.
void ir_end_with_return(void);

// ---- Copying ----

// A copy of the instruction at the builder, with the same operands.
Value ir_clone(Value instruction);
// The same with this list in place of its operands.
Value ir_clone_with(Value instruction, Value *operands);
// The same with the counterparts of its operands. It is added to the map.
Value ir_clone_among(ValueMap **copies, Value instruction);
// What stands for a value or a block among copies: its own copy, or else itself.
Value ir_counterpart(ValueMap *copies, Value value);
Block ir_block_counterpart(ValueMap *copies, Block block);
void ir_use_counterparts(ValueMap *copies, Value user);
// Makes the code that follows the original's block use whichever of the two has run.
// Needs: their two blocks as the only predecessors of `after`.
void ir_join_with_copy(Value original, Value copy, Block after);
// A copy of a whole function, beside it.
Value ir_clone_function(Value function);
// A copy of the whole computation of a value from its function's arguments. If there is a call, its
// operands take their place.
Value ir_rebuild(Value value, Value call);

// ---- Changing ----

// Its users get poison. It stays allocated until ir_stop, so a list that holds it is safe to read.
void ir_erase(Value instruction);
void ir_replace(Value instruction, Value replacement);
void ir_replace_operand(Value user, Value old, Value replacement);
// Erases an unused instruction that has no effects, and then its operands likewise.
void ir_erase_if_dead(Value value);
void ir_rename(Value value, const char *name);
// LLVM's number for one of its own attributes.
unsigned ir_attribute_kind(const char *name);
void ir_add_attribute(Value function_or_call, unsigned index, const char *name);
void ir_remove_attribute(Value function, unsigned index, const char *name);
bool ir_has_attribute(Value function, unsigned index, const char *name);
// False for a value that is no parameter.
bool ir_parameter_has(Value value, const char *attribute);
// Says that it touches no memory and always returns, so that the optimiser may move or drop it.
void ir_make_pure(Value function_or_call);
void ir_set_text_attribute(Value function, const char *name, const char *text); // null removes it
const char *ir_text_attribute(Value function, const char *name); // null if it has none
// Text attributes that hold a number which is not negative. LLVM's passes make nothing of them.
void ir_set_number_attribute(Value function, const char *name, int64_t number);
int64_t ir_number_attribute(Value function, const char *name); // -1 if it has none
void ir_make_internal(Value global);
void ir_move_body(Value to, Value from); // with its debug info
// Tags are an instruction's metadata nodes, by name. Null stands for none.
Value ir_get_tag(Value instruction, const char *tag);
void ir_set_tag(Value instruction, const char *tag, Metadata node);
// Sets a node that holds only the content, or nothing.
void ir_tag(Value instruction, const char *tag, Metadata content);
bool ir_has_tag(Value instruction, const char *tag);
void ir_mark_read_only(Value load);
// Adds an entry to llvm.global_ctors or llvm.global_dtors.
void ir_run_at(const char *list, Value function, int priority);
// Reads fields straight from where they were set, which instsimplify does not do for constant ones.
void ir_fold_extractions(Value function);
// Takes a pipeline as opt spells it.
// Spoils: every value and block of the function but its arguments, as LLVM frees what it erases.
void ir_run_passes(Value function, const char *passes);

#endif
