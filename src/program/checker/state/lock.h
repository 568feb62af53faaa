// The checker's lock, which host threads can hold together without sharing a cache line.
//
// Kernels and transfers run under sim's lock. Host code holds its thread's share of the checker's
// lock while it looks at shadows, and whatever adds or removes one holds all shares. The checker's
// lock comes after the device's. Both ways of holding it may nest.
#ifndef ACCORD_CHECKER_STATE_LOCK_H
#define ACCORD_CHECKER_STATE_LOCK_H

#include <stdbool.h>

void accord_lock_share(void);
void accord_unlock_share(void);
void accord_lock_all(void);
void accord_unlock_all(void);
// For assertions: whether this thread is between the last two.
bool accord_lock_holds_all(void);
// Makes each later fork hold all, so that the child finds no share taken.
void accord_lock_survive_forks(void);

#endif
