// Rebuilds a lambda inside a construct from its captures, and takes back what it changed of them.
#include "middle/constructs/closures.h"

#include "middle/constructs/referents.h"
#include "middle/constructs/region.h"
#include "middle/effects.h"

typedef struct Opening {
  const Construct *construct;
  Value closure, copy;
  Value entry, exit; // the second is null if nothing goes back
} Opening;

static void open_member(const Opening *opening, Member member) {
  ir_before(opening->construct->enter);
  Value offset = ir_int64(member.offset), bytes = ir_int64(type_bytes(member.type));
  Value root = ir_freeze(ir_offset(opening->closure, offset));
  bool is_behind = referent_is_behind(member.name, member.type);
  Variable variable = {member.name, member.type, .is_enclosed = true};
  if (is_behind) {
    root = ir_load(ir_pointer, root);
    variable = referent_variable(member.name, member.type);
  }
  variable_add(root, variable)->is_member = true;
  ir_before(opening->entry);
  if (is_behind) {
    ir_store(root, ir_offset(opening->copy, offset));
    return;
  }
  ir_copy(ir_offset(opening->copy, offset), root, bytes);
  if (!opening->exit || type_is_const(member.type))
    return;
  ir_before(opening->exit);
  ir_copy(root, ir_offset(opening->copy, offset), bytes);
}

// Null if the construct never ends.
static Value last_position(const Construct *construct) {
  if (!construct->ends)
    return NULL;
  Block *last = ir_predecessors(construct_end_block(construct));
  return arrlen(last) == 1 ? ir_terminator(last[0]) : NULL;
}

static unsigned alignment_of(Value closure, Metadata type) {
  return LLVMIsAAllocaInst(closure) ? LLVMGetAlignment(closure) : type_alignment(type);
}

static bool open_closure(const Construct *construct, Span span, Value closure) {
  const Variable *variable = variable_at(closure);
  if (!variable || !type_is_closure(variable->type) || variable->is_this ||
      span_owns(span, construct, closure))
    return false;
  // Gangs that update its state atomically must share the lambda itself.
  Effects effects = effects_of(closure, span_users(span, closure));
  bool is_own = set_has(construct->firstprivates, closure);
  if (effects.is_atomic && !is_own)
    return false;
  Opening opening = {construct, closure, NULL, LLVMGetFirstInstruction(span.blocks[0])};
  if (effects_may_write(effects) && !is_own)
    opening.exit = last_position(construct);
  ir_before(opening.entry);
  opening.copy = ir_alloca(LLVMArrayType2(ir_i8, type_bytes(variable->type)));
  LLVMSetAlignment(opening.copy, alignment_of(closure, variable->type));
  span_replace(span, closure, opening.copy);
  FOR_EACH_OF (member, type_members(variable->type))
    open_member(&opening, member);
  return true;
}

// A capture may be a lambda itself. Its type is then a member of the outer one's, or was declared
// before it, so the rounds end.
void closures_open(const Construct *construct, Span span) {
  assert(construct->enter);
  for (bool opened = true; opened;) {
    opened = false;
    FOR_EACH_OF (pointer, span_outside_pointers(span))
      opened |= open_closure(construct, span, pointer);
  }
}
