// The host's allocations under -gpu=managed and -gpu=pinned.
#ifndef ACCORD_BACK_HEAP_H
#define ACCORD_BACK_HEAP_H

// Does nothing without those flags. It must follow every pass that knows malloc by its name.
void heap_redirect(void);

#endif
