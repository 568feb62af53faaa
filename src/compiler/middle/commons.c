// Makes the members of a common block into variables, as each procedure lays the block out.
//
// LLVM and memory_may_overlap take two globals to be apart, so stand-ins that overlap must never
// meet in one function while passes run on it. Those of one layout do not overlap, as `merge` sees
// to. Device code may inline any routine beside any other, so all functions that the device can
// call share one layout, merged from everyone's. A procedure with constructs has its own, but is
// inlined nowhere until the blocks are joined again, and its regions get its stand-ins as
// arguments, which are not taken to be apart from any global.
#include "middle/commons.h"

#include "middle/callees.h"
#include "middle/constructs/construct.h"
#include "middle/flang.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

typedef struct Part {
  Value block, stand_in;
  int64_t offset, bytes;
  Variable variable;
  Metadata owner; // the procedure or module that declares it
} Part;

static Part *stand_ins; // list: the unit's, from commons_split until they are joined

static bool overlap(const Part *first, const Part *second) {
  return first->block == second->block && first->offset < second->offset + second->bytes &&
         second->offset < first->offset + first->bytes;
}

// ---- Layouts ----

typedef struct Search {
  Part **parts;
  Value block;
} Search;

static void add_part(Search *search, const ShimVariable *found, int64_t offset, Metadata owner) {
  Part part = {search->block, NULL, offset, type_bytes(found->type), variable_from(found), owner};
  part.variable.is_local = false;
  if (part.bytes > 0)
    arrput(*search->parts, part);
}

static void add_common_member(void *search, const ShimVariable *found) {
  Metadata common = LLVMDIVariableGetScope(found->node);
  if (!common || LLVMGetMetadataKind(common) != LLVMDICommonBlockMetadataKind)
    return;
  Value scope = LLVMGetOperand(LLVMMetadataAsValue(ir_context, common), 0);
  add_part(search, found, found->offset, scope ? LLVMValueAsMetadata(scope) : NULL);
}

typedef struct Layouts {
  Value key; // the block
  Part *value;
} Layouts;

typedef struct Survey {
  Layouts *blocks;
  Value function;
} Survey;

// An equivalenced variable that is saved, or is a module's, is declared by each of its users.
static void add_equivalenced(void *context, const ShimVariable *found) {
  Survey *survey = context;
  if (!found->declared)
    return;
  int64_t offset;
  Value block = ir_split_offset(found->value, &offset);
  if (!LLVMIsAGlobalVariable(block) || LLVMIsGlobalConstant(block) ||
      !flang_is_raw_storage(LLVMGlobalGetValueType(block)))
    return;
  Part *parts = hmget(survey->blocks, block);
  add_part(&(Search){&parts, block}, found, offset, LLVMGetSubprogram(survey->function));
  hmput(survey->blocks, block, parts);
}

static Layouts *find_blocks(void) {
  Survey survey = {0};
  FOR_EACH_OF (global, ir_globals()) {
    Part *parts = NULL;
    shim_visit_variables(global, add_common_member, &(Search){&parts, global});
    if (parts)
      hmput(survey.blocks, global, parts);
  }
  FOR_EACH_OF (function, ir_functions()) {
    survey.function = function;
    shim_visit_variables(function, add_equivalenced, &survey);
  }
  return survey.blocks;
}

// By offset, and then the one that says most about the place first.
static int compare_parts(const void *first, const void *second) {
  const Part *a = first, *b = second;
  if (a->offset != b->offset)
    return a->offset < b->offset ? -1 : 1;
  if (a->bytes != b->bytes)
    return a->bytes > b->bytes ? -1 : 1;
  bool is_number = type_class(a->variable.type) == TYPE_NUMBER;
  if (is_number != (type_class(b->variable.type) == TYPE_NUMBER))
    return is_number ? 1 : -1;
  return strcmp(a->variable.name, b->variable.name);
}

// Parts that overlap become one, which has the name of the first and largest.
static Part *merge(Part *parts) {
  Part *merged = NULL;
  if (parts)
    qsort(parts, arrlen(parts), sizeof *parts, compare_parts);
  FOR_EACH (next, parts) {
    assert(next.block == parts[0].block && next.bytes > 0);
    if (!merged || !overlap(&arrlast(merged), &next)) {
      arrput(merged, next);
      continue;
    }
    Part *last = &arrlast(merged);
    if (next.offset + next.bytes > last->offset + last->bytes) {
      last->bytes = next.offset + next.bytes - last->offset;
      last->variable.type = NULL;
    }
  }
  return merged;
}

static Part *parts_of_procedure(Part *all, Value function) {
  Part *own = NULL;
  FOR_EACH (part, all)
    if (part.owner && part.owner == LLVMGetSubprogram(function))
      arrput(own, part);
  return own;
}

static Part *parts_of_modules(Part *all) {
  Part *own = NULL;
  FOR_EACH (part, all)
    if (part.owner && LLVMGetMetadataKind(part.owner) == LLVMDIModuleMetadataKind)
      arrput(own, part);
  return own;
}

// An internal procedure or an OpenMP region sees the block as the procedure around it does.
static Part *layout_in(Part *all, Value function, Set **seen) {
  Part *own = parts_of_procedure(all, function);
  if (own || LLVMGetLinkage(function) != LLVMInternalLinkage || !set_add(seen, function))
    return own;
  FOR_EACH_OF (user, ir_users(function))
    if (!own && LLVMIsAInstruction(user))
      own = layout_in(all, ir_function_of(user), seen);
  return own;
}

// It hands addresses in the block to its regions.
static bool uses_openmp(Value function) {
  FOR_EACH_OF (call, ir_all_instructions(function))
    if (call_has(call, CALLEE_OPENMP))
      return true;
  return false;
}

// Null for a function that is to use the shared layout.
static Part *layout_for(Part *all, Value function) {
  Set *seen = NULL;
  if (!function_has_host_directives(function) && !uses_openmp(function))
    return NULL;
  Part *own = layout_in(all, function, &seen);
  return merge(own ? own : parts_of_modules(all));
}

// ---- Stand-ins ----

static Type storage_type(const Part *part) {
  if (type_class(part->variable.type) == TYPE_DESCRIPTOR)
    return type_of_descriptor(part->variable.type);
  return LLVMArrayType2(ir_i8, part->bytes);
}

static Value stand_in_for(Part part) {
  FOR_EACH (known, stand_ins)
    if (known.block == part.block && known.offset == part.offset && known.bytes == part.bytes &&
        known.variable.type == part.variable.type &&
        strcmp(known.variable.name, part.variable.name) == 0)
      return known.stand_in;
  part.stand_in = LLVMAddGlobal(ir_module, storage_type(&part), "accord.common");
  variable_add(part.stand_in, part.variable);
  arrput(stand_ins, part);
  return part.stand_in;
}

static Value member_address(Part *layout, int64_t offset) {
  for (Part *part = layout; part < layout + arrlen(layout); part++)
    if (offset >= part->offset && offset < part->offset + part->bytes) {
      if (!part->stand_in)
        part->stand_in = stand_in_for(*part);
      return ir_offset(part->stand_in, ir_int64(offset - part->offset));
    }
  return NULL;
}

typedef struct Splitter {
  Part *all, *merged;
  Layouts *by_function;
} Splitter;

static Value address_in(Splitter *splitter, Value function, int64_t offset) {
  if (hmgeti(splitter->by_function, function) < 0) {
    Part *layout = layout_for(splitter->all, function);
    hmput(splitter->by_function, function, layout);
  }
  Value own = member_address(hmget(splitter->by_function, function), offset);
  return own ? own : member_address(splitter->merged, offset);
}

static void redirect_uses(Splitter *splitter, Value address) {
  int64_t offset;
  ir_split_offset(address, &offset);
  FOR_EACH_OF (user, ir_users(address)) {
    int64_t ignored;
    if (!LLVMIsAInstruction(user))
      continue;
    if (ir_is(user, LLVMGetElementPtr) && ir_split_offset(user, &ignored) != user) {
      redirect_uses(splitter, user);
      continue;
    }
    Value member = address_in(splitter, ir_function_of(user), offset);
    if (member)
      ir_replace_operand(user, address, member);
  }
  if (LLVMIsAInstruction(address) && ir_is_unused(address))
    ir_erase(address);
}

void commons_split(void) {
  assert(!stand_ins);
  if (!unit_is_fortran())
    return;
  Layouts *blocks = find_blocks();
  for (ptrdiff_t i = 0; i < hmlen(blocks); i++) {
    Splitter splitter = {blocks[i].value, merge(blocks[i].value), NULL};
    shim_expand_constants(blocks[i].key, NULL);
    redirect_uses(&splitter, blocks[i].key);
  }
}

static const Part *part_of(Value global) {
  for (ptrdiff_t i = 0; LLVMIsAGlobalVariable(global) && i < arrlen(stand_ins); i++)
    if (stand_ins[i].stand_in == global)
      return &stand_ins[i];
  return NULL;
}

Value commons_block_of(Value global) {
  const Part *part = part_of(global);
  return part ? part->block : NULL;
}

Value *commons_overlapping(Value global) {
  const Part *part = part_of(global);
  Value *found = NULL;
  if (!part) {
    arrput(found, global);
    return found;
  }
  FOR_EACH (other, stand_ins)
    if (overlap(part, &other))
      arrput(found, other.stand_in);
  return found;
}

void commons_join(void) {
  FOR_EACH (part, stand_ins) {
    LLVMReplaceAllUsesWith(part.stand_in, ir_offset(part.block, ir_int64(part.offset)));
    variable_forget(part.stand_in);
    LLVMDeleteGlobal(part.stand_in);
  }
  stand_ins = NULL;
}
