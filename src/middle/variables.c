// The user's variables: which addresses in the IR they are, with their names and types.
#include "middle/variables.h"

#include "middle/unit.h"

#include <stdlib.h>
#include <string.h>

typedef struct VariableMap {
  Value key;
  Variable *value;
} VariableMap;

typedef struct CommonMember {
  Value block, stand_in;
  int64_t offset, bytes;
} CommonMember;

static VariableMap *globals, *locals;
static ValueMap *extent_values, *extent_addresses; // by the artificial variable that holds one
static CommonMember *common_members;

void variables_start(void) {
  globals = locals = NULL;
  extent_values = extent_addresses = NULL;
  common_members = NULL;
}

Variable *variable_add(Value address, Variable variable) {
  Variable *entry = ARENA_NEW(Variable);
  *entry = variable;
  if (LLVMIsAGlobalVariable(address))
    hmput(globals, address, entry);
  else
    hmput(locals, address, entry);
  // LLVM makes a name unique by adding digits, which the dot keeps apart from the user's.
  if (LLVMIsAAllocaInst(address))
    ir_rename(address, arena_format("%s.", variable.name));
  return entry;
}

static Variable from_debug_info(const ShimVariable *found) {
  return (Variable){.name = found->name_length ? arena_copy(found->name, found->name_length) : "",
                    .type = found->type,
                    .line = found->line,
                    .is_local = found->local};
}

static void add_global(void *context, const ShimVariable *found) {
  (void)context;
  variable_add(found->value, from_debug_info(found));
}

Variable *variable_at(Value address) {
  if (!LLVMIsAGlobalVariable(address))
    return hmget(locals, address);
  if (!hmget(globals, address))
    shim_visit_variables(address, add_global, NULL);
  if (!hmget(globals, address))
    variable_add(address, (Variable){.name = symbol_name(ir_name(address))});
  return hmget(globals, address);
}

static void add_local(void *context, const ShimVariable *found) {
  (void)context;
  map_put(found->declared ? &extent_addresses : &extent_values, found->node, found->value);
  // An associate name is declared at the address of its selector, which keeps its own name.
  if (found->declared && !LLVMIsAConstant(found->value) && !variable_at(found->value))
    variable_add(found->value, from_debug_info(found));
}

void variables_read(Value function) {
  hmfree(locals);
  hmfree(extent_values);
  hmfree(extent_addresses);
  shim_visit_variables(function, add_local, NULL);
}

Type variable_storage_type(Value address) {
  int64_t count;
  if (LLVMIsAGlobalVariable(address))
    return LLVMGlobalGetValueType(address);
  if (!LLVMIsAAllocaInst(address) || !ir_constant_of(LLVMGetOperand(address, 0), &count))
    return NULL;
  Type type = LLVMGetAllocatedType(address);
  return count == 1 ? type : LLVMArrayType2(type, count);
}

bool variable_is_scalar(Value address) {
  const Variable *variable = variable_at(address);
  TypeClass class = type_class(variable ? variable->type : NULL);
  Type storage = variable_storage_type(address);
  if (class == TYPE_UNKNOWN && storage)
    return LLVMGetTypeKind(storage) != LLVMArrayTypeKind &&
           LLVMGetTypeKind(storage) != LLVMStructTypeKind;
  return class == TYPE_NUMBER || class == TYPE_POINTER;
}

Type variable_descriptor_type(Value address) {
  Type storage = variable_storage_type(address);
  if (storage)
    return descriptor_rank(storage) >= 0 ? storage : NULL;
  Variable *variable = variable_at(address);
  if (variable && type_class(variable->type) == TYPE_DESCRIPTOR)
    return type_of_descriptor(variable->type);
  return NULL;
}

static Value build_extent(ShimBound count) {
  if (count.is_constant)
    return count.constant >= 0 ? ir_int64(count.constant) : NULL;
  Value address = map_get(extent_addresses, count.variable);
  Value value = address ? ir_load(ir_i64, address) : map_get(extent_values, count.variable);
  return value ? ir_resize(value, ir_i64) : NULL;
}

Value variable_build_extent(Metadata type, unsigned dimension) {
  return build_extent(shim_subrange_count(shim_type_element(type_plain(type), dimension)));
}

static Value build_bytes(Metadata type) {
  if (type_bytes(type) >= 0 || type_class(type) != TYPE_ARRAY)
    return type_bytes(type) >= 0 ? ir_int64(type_bytes(type)) : NULL;
  ShimType facts = shim_describe_type(type_plain(type));
  Value bytes = build_bytes(facts.base);
  for (unsigned i = 0; i < facts.element_count && bytes; i++) {
    Value extent = build_extent(shim_subrange_count(shim_type_element(type_plain(type), i)));
    bytes = extent ? ir_multiply(bytes, extent) : NULL;
  }
  return bytes;
}

Value variable_build_bytes(Value address, Metadata type) {
  Type storage = variable_storage_type(address);
  if (storage)
    return LLVMTypeIsSized(storage) && ir_size_of(storage) ? ir_int64(ir_size_of(storage)) : NULL;
  if (LLVMIsAAllocaInst(address))
    return ir_multiply(ir_resize(LLVMGetOperand(address, 0), ir_i64),
                       ir_int64(ir_size_of(LLVMGetAllocatedType(address))));
  return build_bytes(type);
}

// Program units may lay a block out differently. Where members overlap, the larger one stands.
static void add_common_member(void *context, const ShimVariable *found) {
  ShimVariable **members = context;
  if (type_bytes(found->type) > 0)
    arrput(*members, *found);
}

static int compare_members(const void *first, const void *second) {
  const ShimVariable *a = first, *b = second;
  int64_t order =
      a->offset != b->offset ? a->offset - b->offset : type_bytes(b->type) - type_bytes(a->type);
  return (order > 0) - (order < 0);
}

static CommonMember *make_stand_ins(Value block) {
  ShimVariable *found = NULL;
  shim_visit_variables(block, add_common_member, &found);
  if (found)
    qsort(found, arrlen(found), sizeof *found, compare_members);
  CommonMember *members = NULL;
  FOR_EACH (next, found) {
    if (members && next.offset < arrlast(members).offset + arrlast(members).bytes)
      continue;
    CommonMember member = {block, NULL, next.offset, type_bytes(next.type)};
    Type type = type_class(next.type) == TYPE_DESCRIPTOR ? type_of_descriptor(next.type)
                                                         : LLVMArrayType2(ir_i8, member.bytes);
    member.stand_in = LLVMAddGlobal(ir_module, type, "accord.common");
    variable_add(member.stand_in, from_debug_info(&next))->is_local = false;
    arrput(members, member);
    arrput(common_members, member);
  }
  return members;
}

static Value member_address(CommonMember *members, int64_t offset) {
  FOR_EACH (member, members)
    if (offset >= member.offset && offset < member.offset + member.bytes)
      return ir_offset(member.stand_in, ir_int64(offset - member.offset));
  return NULL;
}

static void redirect_uses(Value address, CommonMember *members) {
  int64_t offset;
  ir_split_offset(address, &offset);
  FOR_EACH_OF (user, ir_users(address)) {
    int64_t ignored;
    if (!LLVMIsAInstruction(user))
      continue;
    if (ir_is(user, LLVMGetElementPtr) && ir_split_offset(user, &ignored) != user)
      redirect_uses(user, members);
    else if (member_address(members, offset))
      ir_replace_operand(user, address, member_address(members, offset));
  }
  if (LLVMIsAInstruction(address) && ir_is_unused(address))
    ir_erase(address);
}

void variables_split_commons(void) {
  FOR_EACH_OF (global, ir_globals()) {
    if (!unit_is_fortran() || starts_with(ir_name(global), "_Q") || LLVMIsDeclaration(global))
      continue;
    CommonMember *members = make_stand_ins(global);
    if (!members)
      continue;
    shim_expand_constants(global, NULL);
    redirect_uses(global, members);
  }
}

void variables_join_commons(void) {
  FOR_EACH (member, common_members) {
    LLVMReplaceAllUsesWith(member.stand_in, ir_offset(member.block, ir_int64(member.offset)));
    LLVMDeleteGlobal(member.stand_in);
  }
}
