// Reads each function once, and answers for the calls below it from what it has noted.
#include "middle/call_tree.h"

#include "abi/abi.h"
#include "middle/intrinsics.h"

#include <sys/param.h>

// Far beyond what is ever inlined, and far from overflow.
static const int64_t largest_expansion = INT32_MAX;

typedef struct Node {
  Value function;
  Value *callees; // list, with one entry for each call
  bool has_own_loops;
  RoutineLevel level; // that its own loops ask for, and once it is known, the calls too
  CallTree tree;
  bool has_tree, has_level;
} Node;

// The unit's.
static struct {
  Value key;
  Node *value;
} *nodes;

// A loop that names no level is taken to want the lanes.
static RoutineLevel level_of_loop(Value token) {
  const Directive *loop = unit_options->directives[ir_constant_operand(token, 0)];
  if (directive_find(loop, CLAUSE_SEQ, ACCORD_ON_GPU))
    return ROUTINE_SEQ;
  RoutineLevel named = routine_level_named(loop);
  return MAX(named, ROUTINE_VECTOR);
}

static void note_instruction(Node *node, Value instruction) {
  node->tree.size++;
  if (intrinsic_of(instruction) == INTRINSIC_LOOP) {
    RoutineLevel level = level_of_loop(instruction);
    node->has_own_loops = true;
    node->level = MAX(node->level, level);
  } else if (ir_callee(instruction)) {
    arrput(node->callees, ir_callee(instruction));
  }
}

static Node *node_of(Value function) {
  Node *node = hmget(nodes, function);
  if (node)
    return node;
  node = ARENA_NEW(Node);
  node->function = function;
  FOR_EACH_OF (instruction, ir_all_instructions(function))
    note_instruction(node, instruction);
  hmput(nodes, function, node);
  return node;
}

// The root comes first, and again only if it is recursive.
static Node **reached_from(Node *root) {
  Node **reached = NULL;
  Set *seen = NULL;
  arrput(reached, root);
  FOR_EACH (node, reached)
    FOR_EACH (callee, node->callees)
      if (!LLVMIsDeclaration(callee) && set_add(&seen, callee))
        arrput(reached, node_of(callee));
  hmfree(seen);
  return reached;
}

static bool is_inlined_for_loops(CallTree tree) {
  return tree.has_loops && !tree.is_recursive;
}

// A cycle is known as such before any of its callees is asked, and that ends the search.
static void measure_below(Node *node, Node **reached) {
  FOR_EACH (callee, node->callees) {
    CallTree below = call_tree_of(callee);
    if (is_inlined_for_loops(below))
      node->tree.expanded =
          MIN(node->tree.expanded + below.size + below.expanded, largest_expansion);
  }
  FOR_EACH (other, reached)
    if (other != node && is_inlined_for_loops(call_tree_of(other->function)))
      node->tree.written += other->tree.size;
}

CallTree call_tree_of(Value function) {
  Node *node = node_of(function);
  if (node->has_tree)
    return node->tree;
  node->has_tree = true;
  Node **reached = reached_from(node);
  FOR_EACH (other, reached) {
    node->tree.has_loops |= other->has_own_loops;
    node->tree.is_recursive |= other == node && other_index > 0;
  }
  if (is_inlined_for_loops(node->tree))
    measure_below(node, reached);
  arrfree(reached);
  return node->tree;
}

// Recursion that no directive speaks of is left to one lane, and so the search meets no cycle.
RoutineLevel call_tree_level(Value function) {
  if (routine_of(function))
    return routine_level_named(routine_of(function));
  if (LLVMIsDeclaration(function) || call_tree_of(function).is_recursive)
    return ROUTINE_SEQ;
  Node *node = node_of(function);
  if (node->has_level)
    return node->level;
  node->has_level = true;
  FOR_EACH (callee, node->callees) {
    RoutineLevel level = call_tree_level(routine_bound(callee));
    node->level = MAX(node->level, level);
  }
  return node->level;
}
