// The actions on one mapping: making and ending it, moving its data, and attaching its pointers.
// Everything here needs the device's lock.
#ifndef ACCORD_RUNTIME_DATA_DATA_H
#define ACCORD_RUNTIME_DATA_DATA_H

#include "runtime/data/section.h"
#include "runtime/queues/queue.h"

// A pointer or descriptor in a mapping whose device copy holds a device address.
typedef struct AccordAttachment {
  AccordNode node; // its key is the holder's host address
  size_t bytes;
  int64_t count;
  AccordCause cause;
  char *image[]; // the device's copy, whose first word is the address
} AccordAttachment;

// Maps a range that overlaps no mapping, with both counts zero. The copy is made at `address`, or
// in new memory if that is null.
AccordMapping *accord_data_map(const AccordRequest *request, char *start, char *end, char *origin,
                               char *address);
void accord_data_unmap(const AccordRequest *request, AccordMapping *mapping);
// These two are the only places where the counts change. The caller ends a mapping left unused.
void accord_data_hold(AccordMapping *mapping, AccordCounter counter);
void accord_data_let_go(AccordMapping *mapping, AccordCounter counter, bool is_final);
// Moves a section that the mapping holds. Attached pointers keep their values on both sides.
void accord_data_move(const AccordRequest *request, const AccordMapping *mapping,
                      const AccordSection *section, AccordDirection direction);

// Points the device's copy of the holder into the target's. With no target, a null pointer is
// meant. Says whether the holder is present.
bool accord_data_attach(const AccordRequest *request, char *holder, size_t bytes,
                        const AccordMapping *target);
void accord_data_detach(const AccordRequest *request, char *holder, bool is_final);
AccordAttachment *accord_data_attachment(const AccordMapping *mapping, const void *holder);

#endif
