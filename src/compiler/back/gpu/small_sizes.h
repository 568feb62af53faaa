// Gives a kernel versions for small sizes, in which a lane's arrays live in registers.
#ifndef ACCORD_BACK_GPU_SMALL_SIZES_H
#define ACCORD_BACK_GPU_SMALL_SIZES_H

#include "back/entry.h"

// Needs: what short_loops.h needs.
// Spoils: the kernel's entry block, which is split.
void small_sizes_add_versions(const EntryPoint *entry, Value kernel);

#endif
