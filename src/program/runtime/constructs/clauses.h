// What a directive's data clauses do together. But for the local one, these need the device's lock.
#ifndef ACCORD_RUNTIME_CONSTRUCTS_CLAUSES_H
#define ACCORD_RUNTIME_CONSTRUCTS_CLAUSES_H

#include "runtime/constructs/construct.h"

// Maps, translates and attaches, for a construct or for enter data. Transfers may be pending.
// Needs: a queue, and items that have not been entered.
// Spoils: pointers to rows; the addresses of copies that it brings together; items' actions.
void accord_clauses_enter(AccordConstruct *construct);
// The same for a construct that runs on the host's memory.
// Needs: no queue.
void accord_clauses_enter_locally(AccordConstruct *construct);
// Undoes accord_clauses_enter at the end of a construct.
// Needs: a device that has not been shut down since; with a staged result, an idle queue.
// Spoils: the items' mappings, stages and snapshots.
void accord_clauses_leave(AccordConstruct *construct);
// Lowers dynamic counts, and copies out what that leaves unused.
// Spoils: the mappings that it leaves unused.
void accord_clauses_exit_data(AccordConstruct *construct);
// Queues the transfers of an update.
// Spoils: nothing.
void accord_clauses_update(AccordConstruct *construct);

// The mapping that holds the item's section, or null if it is absent. An overlap is an error.
AccordMapping *accord_item_find(const AccordConstruct *construct, const AccordItem *item);

#endif
