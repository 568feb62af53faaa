// The actions on one mapping: making and ending it, moving its data, and attaching its pointers.
// Everything here needs the device's lock.
//
// A mapping has two counts. The structured one is the number of items that hold it, in open
// constructs and in declarations; each adds one and later takes that one away, so an item's pointer
// to its mapping stays good. The dynamic one is the program's to raise and lower as it likes, and
// never goes below zero. A mapping ends when both are zero, or with its device. Whatever else ends
// one, as acc_unmap_data does, first sees that the structured count is zero.
#ifndef ACCORD_RUNTIME_DATA_DATA_H
#define ACCORD_RUNTIME_DATA_DATA_H

#include "runtime/data/section.h"
#include "runtime/queues/queue.h"

// Compiled code may rely on this much of a host address's alignment, so a copy keeps it.
enum { ACCORD_KEPT_ALIGNMENT = 16 };

// Whether device code can use the address as it is, so that no clause needs to map it.
bool accord_data_is_on_device(AccordDevice *device, const void *address);

// Maps a range, with both counts zero. The copy is made at `address`, or in new memory if that is
// null.
// Needs: a range that overlaps no mapping.
AccordMapping *accord_data_map(const AccordRequest *request, char *start, char *end, char *origin,
                               char *address);
// Ends a mapping without moving its data. Queued work may go on using the copy.
// Spoils: the mapping and its attachments. Pointers attached to it keep their addresses.
void accord_data_unmap(const AccordRequest *request, AccordMapping *mapping);
// These two are the only places where the counts change. The caller ends a mapping left unused.
void accord_data_hold(AccordMapping *mapping, AccordCounter counter);
void accord_data_let_go(AccordMapping *mapping, AccordCounter counter, bool is_final);
// Queues the transfer of a section. Attached pointers keep their values on both sides.
// Needs: a mapping that holds the section.
void accord_data_move(const AccordRequest *request, const AccordMapping *mapping,
                      const AccordSection *section, AccordDirection direction);

// Points the device's copy of the holder into the target's. With no target, a null pointer is
// meant. Says whether the holder is present.
// Spoils: the holder's attachment, if that had another size.
bool accord_data_attach(const AccordRequest *request, char *holder, size_t bytes,
                        const AccordMapping *target);
// Takes back one attaching, or all. After the last, the device's copy has the host's value again.
// The holder need not be attached, or even present.
void accord_data_detach(const AccordRequest *request, char *holder, bool is_final);
AccordAttachment *accord_data_attachment(const AccordMapping *mapping, const void *holder);

#endif
