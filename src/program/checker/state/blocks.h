// The host's objects that checked code has allocated or declared. Any thread may call these, with
// any lock.
#ifndef ACCORD_CHECKER_STATE_BLOCKS_H
#define ACCORD_CHECKER_STATE_BLOCKS_H

#include "abi/check.h"
#include "runtime/explanations/history.h"

typedef struct Block {
  const char *start;
  size_t bytes;
  AccordCheckBlock kind;
  const AccordCheckSite *site;
} Block;

// Needs: a block of at least one byte.
// Spoils: the blocks in its way, which have ended unseen.
void accord_blocks_add(const Block *block);
// Removes the block that holds this byte, and returns it if it began there; or else one of no size.
Block accord_blocks_remove(const char *start);
// Copies out the block that holds this byte.
bool accord_blocks_find(const char *address, Block *block);
// The same as a finding tells of it; empty if there is none.
AccordHostObject accord_blocks_describe(const char *address);
// Whether the block is sure to be still there. This is slow.
bool accord_blocks_confirm(const Block *block);
// Makes each later fork hold the lock of the blocks, so that the child finds it free.
void accord_blocks_survive_forks(void);

#endif
