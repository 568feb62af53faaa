// Keeps the margins of an inferred extent harmless.
#ifndef ACCORD_RUNTIME_CONSTRUCTS_MARGINS_H
#define ACCORD_RUNTIME_CONSTRUCTS_MARGINS_H

#include "runtime/constructs/construct.h"

// All but the last need the device's lock.

// These two narrow the item's section: the first before it is looked up, the second before it is
// mapped.
// Needs: an item with margins and an extent.
// Spoils: the section, which the second may leave empty.
void accord_margins_avoid_neighbours(AccordPresent *present, AccordItem *item);
void accord_margins_keep_readable(AccordItem *item);
// Takes the snapshot of an item whose new mapping has been filled. It waits for all queues.
void accord_margins_watch(const AccordConstruct *construct, AccordItem *item);
// Copies back the bytes that differ from the snapshot. It waits for all queues.
// Needs: a snapshot.
void accord_margins_download(const AccordConstruct *construct, const AccordItem *item);
// Whether a variable may have a device copy only by chance, which is never copied back.
bool accord_margins_swallow(const AccordConstruct *construct, const char *host);

#endif
