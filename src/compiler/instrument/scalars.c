// Checks the scalars that device code keeps in registers: read while unset, or carried from one
// independent iteration to the next.
#include "instrument/scalars.h"

#include "instrument/instrument.h"
#include "instrument/marks.h"
#include "instrument/sites.h"
#include "middle/clang.h"
#include "middle/intrinsics.h"
#include "middle/loops/carried.h"
#include "middle/routines.h"

#include <assert.h>

typedef struct Cursor {
  Block block;
  bool is_set;
} Cursor;

// Whether some path sets the variable before it first comes to this load. Any user but a load
// counts as setting it, and every path as possible, so a read that is marked is surely of nothing.
static bool may_be_set(Value load, Set *writers) {
  Cursor *pending = NULL;
  Set *seen[2] = {NULL, NULL};
  arrput(pending, ((Cursor){LLVMGetEntryBasicBlock(ir_function_of(load)), false}));
  FOR_EACH (cursor, pending) {
    Value next = LLVMGetFirstInstruction(cursor.block);
    for (; next && next != load; next = LLVMGetNextInstruction(next))
      cursor.is_set |= set_has(writers, next);
    if (next && cursor.is_set)
      return true;
    if (next)
      continue;
    FOR_EACH_OF (block, ir_successors(cursor.block))
      if (set_add(&seen[cursor.is_set], block))
        arrput(pending, ((Cursor){block, cursor.is_set}));
  }
  return false;
}

static bool follows_a_write(ShimAnalyses *analyses, Value load, Value *writers) {
  FOR_EACH (writer, writers)
    if (shim_comes_first(analyses, writer, load))
      return true;
  return false;
}

static void check_variable(ShimAnalyses *analyses, Value memory) {
  Value *loads = NULL, *writers = NULL;
  Set *writing = NULL;
  FOR_EACH_OF (user, ir_users(memory))
    if (ir_is(user, LLVMLoad))
      arrput(loads, user);
    else if (!ir_is_annotation(user) && set_add(&writing, user))
      arrput(writers, user);
  FOR_EACH (load, loads)
    if (!ir_is_unused(load) && !follows_a_write(analyses, load, writers) &&
        !may_be_set(load, writing)) {
      ir_before(load);
      naming_attach(mark_build(MARK_UNSET, NULL, 0), (Naming){naming_stem(memory)});
    }
}

static void check_variables(Value function) {
  ShimAnalyses *analyses = shim_analyse(function);
  FOR_EACH_OF (memory, ir_all_instructions(function))
    if (memory_is_scalar(memory) && *naming_stem(memory) &&
        !clang_is_reserved_name(ir_name(memory)))
      check_variable(analyses, memory);
  shim_forget(analyses);
}

void instrument_unset(Region **regions) {
  FOR_EACH (region, regions) {
    assert(region->stage == REGION_OUTLINED);
    check_variables(region->function);
  }
  FOR_EACH_OF (function, ir_functions())
    if (routine_of(function))
      check_variables(function);
}

// Each value that may rest on the carried one has a shadow, which says whether it does.
typedef struct Taint {
  const Loop *loop;
  Value phi;
  Value *values; // list
  Set *members;
  ValueMap *shadows;
  ValueMap *readers; // by value: the first computation on the way to it, if there is one
} Taint;

static bool passes_taint(const Taint *taint, Value user) {
  if (ir_is(user, LLVMPHI))
    return ir_block_of(user) != taint->loop->header;
  return ir_is_pure(user);
}

// Every cycle of values passes a phi, and build_shadows has given each of those its shadow.
static Value shadow_of(Taint *taint, Value value) {
  if (!set_has(taint->members, value))
    return ir_bool(false);
  if (map_get(taint->shadows, value))
    return map_get(taint->shadows, value);
  assert(!ir_is(value, LLVMPHI));
  Value *parts = NULL, shadow = ir_bool(false);
  FOR_EACH_OF (operand, ir_operands(value))
    arrput(parts, shadow_of(taint, operand));
  ir_after(value);
  if (parts && ir_is(value, LLVMSelect) && LLVMTypeOf(LLVMGetOperand(value, 0)) == ir_i1) {
    parts[1] = ir_select(LLVMGetOperand(value, 0), parts[1], parts[2]);
    arrsetlen(parts, 2);
  }
  FOR_EACH (part, parts)
    shadow = ir_or(shadow, part);
  map_put(&taint->shadows, value, shadow);
  return shadow;
}

// A scalar that still has its first value is the same in any order of the iterations.
static Value build_has_changed(Value phi, Value start) {
  if (LLVMIsUndef(start))
    return ir_bool(true);
  ir_after(phi);
  if (ir_is_pointer(phi) || ir_is_integer(phi))
    return ir_compare(LLVMIntNE, phi, start);
  Type bits = LLVMIntTypeInContext(ir_context, 8 * (unsigned)ir_size_of(LLVMTypeOf(phi)));
  return ir_compare(LLVMIntNE, LLVMBuildBitCast(ir_builder, phi, bits, ""),
                    LLVMBuildBitCast(ir_builder, start, bits, ""));
}

static void build_shadows(Taint *taint, Value start) {
  map_put(&taint->shadows, taint->phi, build_has_changed(taint->phi, start));
  FOR_EACH (value, taint->values)
    if (ir_is(value, LLVMPHI) && value != taint->phi)
      map_put(&taint->shadows, value, ir_phi(ir_block_of(value), ir_i1));
  FOR_EACH (value, taint->values)
    for (unsigned i = 0;
         ir_is(value, LLVMPHI) && value != taint->phi && i < LLVMCountIncoming(value); i++)
      ir_add_incoming(map_get(taint->shadows, value),
                      shadow_of(taint, LLVMGetIncomingValue(value, i)),
                      LLVMGetIncomingBlock(value, i));
}

static Note *notes_on(const Taint *taint, Value reader, Value use, bool is_unset) {
  Value change = carried_last_change(taint->loop, taint->phi);
  const char *setting = is_unset ? "only some iterations set it, here" : "it is set here";
  Note *notes = NULL;
  if (reader)
    arrput(notes, ((Note){location_of(use), "what comes of it is used here"}));
  if (change && (!reader || location_of(change).line != location_of(use).line))
    arrput(notes, ((Note){location_of(change), setting}));
  return notes;
}

static void check_use(Taint *taint, Value value, Value user, bool is_unset) {
  Value shadow = shadow_of(taint, value), use = user, position = user;
  // What is handed to the next iteration counts as used at the end of this one.
  if (ir_is(user, LLVMPHI)) {
    use = value;
    position = ir_terminator(taint->loop->latch);
  }
  Value reader = map_get(taint->readers, value);
  Value site = site_with_notes(reader ? reader : use, naming_stem(taint->phi),
                               notes_on(taint, reader, use, is_unset));
  ir_before(position);
  ir_call(is_unset ? "accord_check_unset" : "accord_check_carried", ir_void, site,
          LLVMBuildZExt(ir_builder, shadow, ir_i32, ""));
}

static bool is_number_or_pointer(Value value) {
  Type type = LLVMTypeOf(value);
  return ir_is_pointer(value) || ir_is_integer(value) || type == ir_float || type == ir_double;
}

// What is only computed is no use yet: the optimiser computes ahead of the tests that guard it.
void scalars_check_carried(const Loop *loop, Value phi) {
  assert(ir_block_of(phi) == loop->header);
  if (!loop->preheader || !loop->latch || !is_number_or_pointer(phi) || !*naming_stem(phi))
    return;
  Taint taint = {loop, phi};
  Value *uses = NULL, start = ir_incoming(phi, loop->preheader);
  set_add(&taint.members, phi);
  arrput(taint.values, phi);
  FOR_EACH (value, taint.values)
    FOR_EACH_OF (user, ir_users(value)) {
      if (!loop_has(loop, user) || user == phi || ir_is_annotation(user))
        continue;
      if (!passes_taint(&taint, user)) {
        arrput(uses, value);
        arrput(uses, user);
      } else if (set_add(&taint.members, user)) {
        arrput(taint.values, user);
        Value reader = map_get(taint.readers, value);
        bool is_reader = !reader && !ir_is_choice(user) && LLVMGetDebugLocLine(user);
        map_put(&taint.readers, user, is_reader ? user : reader);
      }
    }
  build_shadows(&taint, start);
  for (ptrdiff_t i = 0; i < arrlen(uses); i += 2)
    check_use(&taint, uses[i], uses[i + 1], LLVMIsUndef(start));
}
