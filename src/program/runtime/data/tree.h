// An ordered map from addresses or sizes to objects that hold their own nodes: an AVL tree.
#ifndef ACCORD_RUNTIME_DATA_TREE_H
#define ACCORD_RUNTIME_DATA_TREE_H

#include <stddef.h>
#include <stdint.h>

// A tree is a pointer to its root, null when empty. Keys may repeat.
typedef struct AccordNode {
  uintptr_t key;
  struct AccordNode *children[2];
  int height;
} AccordNode;

// The object that holds the node as `member`; null for a null node.
#define ACCORD_OWNER(node, Type, member) ((Type *)accord_node_owner(node, offsetof(Type, member)))

static inline void *accord_node_owner(const AccordNode *node, size_t offset) {
  return node ? (char *)node - offset : NULL;
}

// Needs: a node that is in no tree.
void accord_tree_insert(AccordNode **tree, AccordNode *node, uintptr_t key);
// Needs: a node of this tree, with the key that it was inserted with.
void accord_tree_remove(AccordNode **tree, AccordNode *node);
AccordNode *accord_tree_find(AccordNode *tree, uintptr_t key);
// The last node whose key is at most `key`.
AccordNode *accord_tree_floor(AccordNode *tree, uintptr_t key);
// The first node whose key is at least `key`.
AccordNode *accord_tree_ceiling(AccordNode *tree, uintptr_t key);
AccordNode *accord_tree_next(AccordNode *tree, const AccordNode *node);

// Visits the nodes in order. The body must not remove the node.
#define ACCORD_EACH_NODE(node, tree)                                                               \
  for (AccordNode *node = accord_tree_ceiling(tree, 0); (node);                                    \
       (node) = accord_tree_next(tree, node))

#endif
