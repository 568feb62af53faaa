// Device memory that several mappings share, laid out as they are on the host.
// Everything here needs the device's lock.
//
// A joint counts the mappings whose copy lies in it, or will return to it, and goes with the last.
#ifndef ACCORD_RUNTIME_DATA_JOINT_H
#define ACCORD_RUNTIME_DATA_JOINT_H

#include "runtime/queues/queue.h"

typedef struct AccordJoint {
  char *start, *end; // on the host
  char *address;     // of `start` on the device
  AccordBlock *block;
  int64_t member_count;
} AccordJoint;

// Moves the mappings' device copies so that one offset translates them all.
// Needs: mappings in the host's order.
// Spoils: their device addresses, but for those in attached pointers. A move waits for all queues.
void accord_joint_gather(const AccordRequest *request, AccordMapping **mappings, size_t count);
// Moves a copy back, if the program knows the address that it had.
// Spoils: the same.
void accord_joint_return(const AccordRequest *request, AccordMapping *mapping);
// Frees the mapping's own block, or its share of a joint.
// Needs: a copy that has been returned.
void accord_joint_free_copy(const AccordRequest *request, AccordMapping *mapping);

#endif
