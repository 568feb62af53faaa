// Keeps trees ordered and balanced.
#include "runtime/data/tree.h"

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

// Equal keys are ordered by the address of their nodes. The order is then total, so a node has one
// possible place, and is found without a link to its parent.
static bool is_after(const AccordNode *node, const AccordNode *other) {
  if (node->key != other->key)
    return node->key > other->key;
  return (uintptr_t)node > (uintptr_t)other;
}

static int height(const AccordNode *node) {
  return node ? node->height : 0;
}

static void measure(AccordNode *node) {
  int left = height(node->children[0]), right = height(node->children[1]);
  node->height = 1 + MAX(left, right);
}

// Lifts the child on this side above its parent.
static void lift(AccordNode **link, int side) {
  AccordNode *parent = *link, *child = parent->children[side];
  parent->children[side] = child->children[!side];
  child->children[!side] = parent;
  measure(parent);
  measure(child);
  *link = child;
}

// One insertion or removal changes a height by at most one, so the sides differ by at most two. A
// lift evens that out, unless the excess is in the inner grandchild, which is then lifted first.
static void balance(AccordNode **link) {
  AccordNode *node = *link;
  measure(node);
  for (int side = 0; side < 2; side++) {
    AccordNode *tall = node->children[side];
    if (!tall || tall->height <= height(node->children[!side]) + 1)
      continue;
    if (tall->children[!side] && tall->children[!side]->height > height(tall->children[side]))
      lift(&node->children[side], !side);
    lift(link, side);
    assert(abs(height((*link)->children[0]) - height((*link)->children[1])) <= 1);
    return;
  }
}

void accord_tree_insert(AccordNode **tree, AccordNode *node, uintptr_t key) {
  node->key = key;
  if (*tree) {
    accord_tree_insert(&(*tree)->children[is_after(node, *tree)], node, key);
    balance(tree);
  } else {
    *node = (AccordNode){.key = key, .height = 1};
    *tree = node;
  }
}

static AccordNode *take_first(AccordNode **tree) {
  AccordNode *first = *tree;
  if (first->children[0]) {
    first = take_first(&first->children[0]);
    balance(tree);
  } else {
    *tree = first->children[1];
  }
  return first;
}

void accord_tree_remove(AccordNode **tree, AccordNode *node) {
  assert(*tree);
  if (*tree != node) {
    accord_tree_remove(&(*tree)->children[is_after(node, *tree)], node);
  } else if (node->children[1]) {
    AccordNode *heir = take_first(&node->children[1]);
    heir->children[0] = node->children[0];
    heir->children[1] = node->children[1];
    *tree = heir;
  } else {
    *tree = node->children[0];
    return;
  }
  balance(tree);
}

AccordNode *accord_tree_floor(AccordNode *tree, uintptr_t key) {
  AccordNode *best = NULL;
  for (; tree; tree = tree->children[tree->key <= key])
    if (tree->key <= key)
      best = tree;
  return best;
}

AccordNode *accord_tree_ceiling(AccordNode *tree, uintptr_t key) {
  AccordNode *best = NULL;
  for (; tree; tree = tree->children[tree->key < key])
    if (tree->key >= key)
      best = tree;
  return best;
}

AccordNode *accord_tree_find(AccordNode *tree, uintptr_t key) {
  AccordNode *node = accord_tree_floor(tree, key);
  return node && node->key == key ? node : NULL;
}

AccordNode *accord_tree_next(AccordNode *tree, const AccordNode *node) {
  AccordNode *best = NULL;
  for (; tree; tree = tree->children[!is_after(tree, node)])
    if (is_after(tree, node))
      best = tree;
  return best;
}
