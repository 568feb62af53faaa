// The host's allocations under -gpu=managed and -gpu=pinned.
#ifndef ACCORD_BACK_HEAP_H
#define ACCORD_BACK_HEAP_H

// Does nothing without those flags.
// Needs: to follow every pass that knows malloc by its name.
// Spoils: the declarations of the allocators.
void heap_redirect(void);

#endif
