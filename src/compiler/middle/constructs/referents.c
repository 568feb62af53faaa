// Gives one address to each variable that the front end reaches through a pointer of its own.
#include "middle/constructs/referents.h"

#include "middle/clang.h"
#include "middle/constructs/openmp_originals.h"
#include "middle/memory.h"
#include "middle/overlay.h"
#include "middle/unit.h"

// From DWARF 5, section 7.7.1.
enum { OPERATION_DEREF = 0x06, OPERATION_PLUS_UCONST = 0x23 };

bool referent_is_behind(const char *name, Metadata type) {
  return type_class(type) == TYPE_REFERENCE ||
         (type_class(type) == TYPE_POINTER && clang_is_this(name));
}

Variable referent_variable(const char *name, Metadata pointer_type) {
  if (clang_is_this(name))
    return (Variable){"this", type_element(pointer_type), .is_this = true};
  return (Variable){name, type_element(pointer_type)};
}

// In a lambda, what was captured is a variable like any other.
static void expose_captures(Value closure, Metadata type);

static void add_referent(Value address, const char *name, Metadata pointer_type) {
  if (variable_at(address))
    return;
  Variable referent = referent_variable(name, pointer_type);
  variable_add(address, referent);
  if (referent.is_this && LLVMIsAArgument(address) && type_is_closure(referent.type))
    expose_captures(address, referent.type);
}

static void replace_loads(Value address, Value value) {
  FOR_EACH_OF (user, ir_users(address))
    if (ir_is(user, LLVMLoad) && user != value)
      ir_replace(user, value);
}

static bool keeps_this(Value user) {
  if (!ir_is(user, LLVMStore) || !LLVMIsAAllocaInst(ir_address_of(user)))
    return false;
  const Variable *variable = variable_at(ir_address_of(user));
  return variable && clang_is_this(variable->name);
}

// A field at offset 0 is reached with no address arithmetic of its own.
static bool reaches_first_field(Value user, Value closure, int64_t bytes) {
  int64_t offset;
  if (!ir_is(user, LLVMGetElementPtr))
    return !keeps_this(user);
  return ir_split_offset(user, &offset) != closure || offset < bytes;
}

static void expose_captures(Value closure, Metadata type) {
  Value *users = ir_users(closure);
  FOR_EACH_OF (member, type_members(type)) {
    ir_at_entry(LLVMGetParamParent(closure));
    Value bytes = ir_int64(member.offset);
    Value field = LLVMBuildGEP2(ir_builder, ir_i8, closure, &bytes, 1, "");
    FOR_EACH (user, users) {
      int64_t offset;
      if (ir_is(user, LLVMGetElementPtr) && ir_split_offset(user, &offset) == closure &&
          offset == member.offset)
        LLVMReplaceAllUsesWith(user, field);
      else if (!member.offset && reaches_first_field(user, closure, type_bytes(member.type)))
        ir_replace_operand(user, closure, field);
    }
    if (!referent_is_behind(member.name, member.type)) {
      variable_add(field,
                   (Variable){.name = member.name, .type = member.type, .is_enclosed = true});
      continue;
    }
    Value referent = ir_load(ir_pointer, field);
    replace_loads(field, referent);
    add_referent(referent, member.name, member.type);
  }
}

// A reference, like `this`, is set once. Its uses become uses of what it refers to.
static void expose_references(Value function) {
  Value *fixed = NULL;
  FOR_EACH_OF (memory, ir_instructions(LLVMGetEntryBasicBlock(function))) {
    const Variable *variable = variable_at(memory);
    if (LLVMIsAAllocaInst(memory) && variable && referent_is_behind(variable->name, variable->type))
      arrput(fixed, memory);
  }
  for (int round = 0; round < 2; round++)
    FOR_EACH (memory, fixed)
      FOR_EACH_OF (user, ir_users(memory)) {
        if (!ir_is(user, LLVMStore))
          continue;
        if (round == 0)
          replace_loads(memory, LLVMGetOperand(user, 0));
        else if (!LLVMIsAConstant(LLVMGetOperand(user, 0)))
          add_referent(LLVMGetOperand(user, 0), variable_at(memory)->name,
                       variable_at(memory)->type);
        break;
      }
}

// ---- Variables whose debug record has an expression ----

// One address, which the function computes wherever it needs it.
typedef struct Place {
  Value address;  // computed once, where the variable is declared
  Value *bases;   // list: what the function's own computations start from
  int64_t offset; // from those
} Place;

// The users that take, as it is, an address so far from `base`. Each is followed by that address.
static void find_uses_at(Value base, int64_t offset, Value **found) {
  FOR_EACH_OF (user, ir_users(base)) {
    int64_t own, outer;
    if (ir_is(user, LLVMGetElementPtr) && ir_split_offset(user, &own) != user) {
      ir_split_offset(base, &outer);
      find_uses_at(user, offset - (own - outer), found);
    } else if (!offset) {
      arrput(*found, user);
      arrput(*found, base);
    }
  }
}

static Value *uses_of(const Place *place) {
  Value *found = NULL;
  FOR_EACH (base, place->bases)
    find_uses_at(base, place->offset, &found);
  return found;
}

// A result that is built in the caller's memory is described through a copy of its address.
static Value sole_value_of(Value memory) {
  if (!LLVMIsAAllocaInst(memory))
    return NULL;
  Value *users = ir_users(memory);
  if (arrlen(users) != 1 || !ir_is(users[0], LLVMStore))
    return NULL;
  return LLVMIsAArgument(LLVMGetOperand(users[0], 0));
}

static Value build_content(const Place *place) {
  if (!place->offset && sole_value_of(place->address))
    return sole_value_of(place->address);
  return ir_load(ir_pointer, ir_offset(place->address, ir_int64(place->offset)));
}

static Place dereference(const Place *place) {
  Value *uses = uses_of(place); // without the load that is built next
  Place next = {build_content(place)};
  for (ptrdiff_t i = 0; i < arrlen(uses); i += 2)
    if (ir_is(uses[i], LLVMLoad) && ir_is_pointer(uses[i]))
      arrput(next.bases, uses[i]);
  return next;
}

// False for an expression that does more than add and load.
static bool locate(const ShimVariable *found, Place *place) {
  *place = (Place){found->value};
  arrput(place->bases, found->value);
  for (size_t i = 0; i < found->operation_count; i++)
    if (found->operations[i] == OPERATION_PLUS_UCONST)
      place->offset += (int64_t)found->operations[++i];
    else if (found->operations[i] == OPERATION_DEREF)
      *place = dereference(place);
    else
      return false;
  return true;
}

// The pointers on the way to the variable are set before it is declared, and never again.
static void expose_indirect(const ShimVariable *found) {
  Place place;
  ir_before(found->position);
  if (!locate(found, &place))
    return;
  FOR_EACH (base, place.bases)
    if (base != place.address)
      LLVMReplaceAllUsesWith(base, place.address);
  // OpenMP describes what a reference refers to by the reference's type.
  Variable variable = variable_from(found);
  if (type_class(variable.type) == TYPE_REFERENCE)
    variable = referent_variable(variable.name, variable.type);
  variable_add(place.address, variable);
  // In a task, clang claims a large array's alignment for its copy, and a reference's for its
  // target.
  FOR_EACH_OF (user, memory_users(place.address))
    access_limit_alignment(user, type_alignment(variable.type));
  // A task's own copies are found through locals, and what it shares through a loaded record.
  if (ir_is(found->value, LLVMLoad))
    openmp_bind_to_global(place.address, found);
}

// Bindings may be declared by a reference, which is set once, after their records. False if they
// then name the members of a variable, which need no names of their own.
static bool see_through_reference(ShimVariable *found) {
  if (!found->operation_count || found->operations[0] != OPERATION_DEREF)
    return true;
  Value store = NULL;
  FOR_EACH_OF (user, ir_users(found->value))
    if (ir_is(user, LLVMStore))
      store = user;
  if (!store)
    return false;
  replace_loads(found->value, LLVMGetOperand(store, 0));
  found->value = LLVMGetOperand(store, 0);
  found->position = store;
  found->operations++;
  found->operation_count--;
  return !LLVMIsAConstant(found->value) && !variable_at(ir_base_of(found->value));
}

// The other bindings are left as members of the object that has no name.
static void expose_binding(ShimVariable *found, ShimAnalyses *analyses) {
  Place place;
  TypeClass class = type_class(found->type);
  if (!see_through_reference(found) || (class != TYPE_NUMBER && class != TYPE_POINTER))
    return;
  ir_before(found->position);
  if (!locate(found, &place))
    return;
  Value *uses = uses_of(&place), offset = ir_int64(place.offset);
  Value field = LLVMBuildGEP2(ir_builder, ir_i8, place.address, &offset, 1, "");
  for (ptrdiff_t i = 0; i < arrlen(uses); i += 2)
    if (ir_address_of(uses[i]) == uses[i + 1] &&
        ir_accessed_bytes(uses[i]) <= type_bytes(found->type) &&
        shim_comes_first(analyses, field, uses[i]))
      ir_replace_operand(uses[i], uses[i + 1], field);
  variable_add(field, variable_from(found))->is_member = true;
}

static ShimVariable *local_records(Value function) {
  ShimVariable *records = NULL;
  FOR_EACH_OF (record, variables_declared_in(function))
    if (!LLVMIsAConstant(record.value))
      arrput(records, record);
  return records;
}

static bool ends_with_load(const ShimVariable *record) {
  bool loads = false;
  for (size_t i = 0; i < record->operation_count; i++) {
    loads = record->operations[i] == OPERATION_DEREF;
    i += record->operations[i] == OPERATION_PLUS_UCONST;
  }
  return loads;
}

static bool is_set_later(const ShimVariable *record) {
  for (Value next = record->position; next; next = LLVMGetNextInstruction(next))
    if (ir_is(next, LLVMStore) && ir_address_of(next) == record->value)
      return true;
  return false;
}

// Structured bindings are declared at offsets in an object that has no record of its own.
static void expose_described(Value function) {
  ShimVariable *records = local_records(function);
  Set *nameless = NULL;
  FOR_EACH (record, records)
    if (record.operation_count && (!ends_with_load(&record) || is_set_later(&record)) &&
        set_add(&nameless, record.value))
      variable_add(record.value, (Variable){"a structured binding", .line = record.line});
  ShimAnalyses *analyses = nameless ? shim_analyse(function) : NULL;
  FOR_EACH (record, records)
    if (set_has(nameless, record.value))
      expose_binding(&record, analyses);
    else if (record.operation_count)
      expose_indirect(&record);
  if (analyses)
    shim_forget(analyses);
}

// ---- `this` in an OpenMP task ----

static void match_this(void *type, const ShimVariable *found) {
  if (found->is_argument && clang_is_this(variable_from(found).name) &&
      !type_is_closure(type_element(found->type)))
    *(Metadata *)type = found->type;
}

// A task has no record of `this`. The method is among the functions that lead to the task's.
static Metadata type_of_this(Value task) {
  Metadata type = NULL;
  FOR_EACH_OF (maker, openmp_makers_of(task))
    if (!type)
      shim_visit_variables(maker, match_this, (void *)&type);
  return type;
}

static bool loads_shared_pointer(Value load) {
  if (!ir_is(load, LLVMLoad) || !ir_is_pointer(load) || ir_is_unused(load))
    return false;
  Value shared = ir_base_of(ir_address_of(load));
  if (!ir_is(shared, LLVMLoad))
    return false;
  const Variable *context = variable_at(ir_address_of(shared));
  return context && clang_is_task_context(context->name);
}

// All the other pointers among what a task shares have been given their names by now.
static void expose_shared_this(Value function) {
  FOR_EACH_OF (load, ir_instructions(LLVMGetEntryBasicBlock(function))) {
    if (!loads_shared_pointer(load) || variable_at(load))
      continue;
    Metadata type = type_of_this(function);
    if (type)
      add_referent(load, "this", type);
  }
}

void referents_expose(Value function) {
  if (!unit_is_fortran()) {
    expose_described(function);
    expose_shared_this(function);
  }
  expose_references(function);
  if (!unit_is_fortran())
    openmp_restore_arguments(function);
}
