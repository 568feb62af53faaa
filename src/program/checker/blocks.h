// The host's objects that checked code has allocated or declared.
#ifndef ACCORD_CHECKER_BLOCKS_H
#define ACCORD_CHECKER_BLOCKS_H

#include "checker/region.h"

typedef struct Block {
  const char *start;
  size_t bytes;
  AccordCheckBlock kind;
  const AccordCheckSite *site;
} Block;

// Copies out the block that holds this byte.
bool accord_blocks_find(const char *address, Block *block);
// Whether the block is sure to be still there. This is slow.
bool accord_blocks_confirm(const Block *block);
// Whether a directive has tied the region to a variable whose allocation the runtime follows.
bool accord_region_is_declared(const Region *region);

#endif
