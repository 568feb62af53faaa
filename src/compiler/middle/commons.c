// Makes the members of a common block into variables, as each procedure lays the block out.
#include "middle/commons.h"

#include "middle/callees.h"
#include "middle/constructs/construct.h"
#include "middle/flang.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

typedef struct Part {
  Value block, stand_in;
  int64_t offset, bytes;
  Variable variable;
  Metadata owner; // the procedure or module that declares it
} Part;

static Part *stand_ins;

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
  int64_t offset;
  Value block = found->declared ? ir_split_offset(found->value, &offset) : NULL;
  if (!block || !LLVMIsAGlobalVariable(block) || LLVMIsGlobalConstant(block) ||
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

static int compare_parts(const void *first, const void *second) {
  const Part *a = first, *b = second;
  int64_t order = a->offset != b->offset ? a->offset - b->offset : b->bytes - a->bytes;
  if (!order)
    order = (type_class(a->variable.type) == TYPE_NUMBER) -
            (type_class(b->variable.type) == TYPE_NUMBER);
  return order ? (order > 0) - (order < 0) : strcmp(a->variable.name, b->variable.name);
}

// Parts that overlap become one, which has the name of the first and largest.
static Part *merge(Part *parts) {
  Part *merged = NULL;
  if (parts)
    qsort(parts, arrlen(parts), sizeof *parts, compare_parts);
  FOR_EACH (next, parts) {
    Part *last = merged ? &arrlast(merged) : NULL;
    if (!last || !overlap(last, &next)) {
      arrput(merged, next);
    } else if (next.offset + next.bytes > last->offset + last->bytes) {
      last->bytes = next.offset + next.bytes - last->offset;
      last->variable.type = NULL;
    }
  }
  return merged;
}

static Part *parts_of(Part *all, Metadata owner) {
  Part *own = NULL;
  FOR_EACH (part, all)
    if (owner ? part.owner == owner
              : part.owner && LLVMGetMetadataKind(part.owner) == LLVMDIModuleMetadataKind)
      arrput(own, part);
  return own;
}

// An internal procedure or an OpenMP region sees the block as the procedure around it does.
static Part *layout_in(Part *all, Value function, Set **seen) {
  Part *own = LLVMGetSubprogram(function) ? parts_of(all, LLVMGetSubprogram(function)) : NULL;
  bool is_contained = LLVMGetLinkage(function) == LLVMInternalLinkage && set_add(seen, function);
  FOR_EACH_OF (user, !own && is_contained ? ir_users(function) : NULL)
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

// Device code may inline any routine beside any other, where LLVM takes two globals to be apart.
// So all functions that can be called on the device share one layout, merged from all the others.
static Part *layout_for(Part *all, Value function) {
  Set *seen = NULL;
  if (!function_has_host_directives(function) && !uses_openmp(function))
    return NULL;
  Part *own = layout_in(all, function, &seen);
  return merge(own ? own : parts_of(all, NULL));
}

// ---- Stand-ins ----

static Value stand_in_for(Part part) {
  FOR_EACH (known, stand_ins)
    if (known.block == part.block && known.offset == part.offset && known.bytes == part.bytes &&
        known.variable.type == part.variable.type &&
        strcmp(known.variable.name, part.variable.name) == 0)
      return known.stand_in;
  Type type = type_class(part.variable.type) == TYPE_DESCRIPTOR
                  ? type_of_descriptor(part.variable.type)
                  : LLVMArrayType2(ir_i8, part.bytes);
  part.stand_in = LLVMAddGlobal(ir_module, type, "accord.common");
  variable_add(part.stand_in, part.variable);
  arrput(stand_ins, part);
  return part.stand_in;
}

static Value member_address(Part *layout, int64_t offset) {
  for (Part *part = layout; part < layout + arrlen(layout); part++)
    if (offset >= part->offset && offset < part->offset + part->bytes) {
      part->stand_in = part->stand_in ? part->stand_in : stand_in_for(*part);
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
  stand_ins = NULL;
  Layouts *blocks = unit_is_fortran() ? find_blocks() : NULL;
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
  FOR_EACH (other, part ? stand_ins : NULL)
    if (overlap(part, &other))
      arrput(found, other.stand_in);
  if (!part)
    arrput(found, global);
  return found;
}

void variables_join_commons(void) {
  FOR_EACH (part, stand_ins) {
    LLVMReplaceAllUsesWith(part.stand_in, ir_offset(part.block, ir_int64(part.offset)));
    LLVMDeleteGlobal(part.stand_in);
  }
  stand_ins = NULL;
}
