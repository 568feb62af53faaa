// Device memory that several mappings share, laid out as they are on the host.
// Everything here needs the device's lock.
#ifndef ACCORD_RUNTIME_DATA_JOINT_H
#define ACCORD_RUNTIME_DATA_JOINT_H

#include "runtime/queues/queue.h"

typedef struct AccordJoint {
  char *start, *end; // on the host
  char *address;     // of `start` on the device
  AccordBlock *block;
  int64_t member_count;
} AccordJoint;

// Moves the mappings' device copies so that one offset translates them all. They are in order.
void accord_joint_gather(const AccordRequest *request, AccordMapping **mappings, size_t count);
// Moves a copy back, if the program knows the address that it had.
void accord_joint_return(const AccordRequest *request, AccordMapping *mapping);
// Frees the mapping's own block, or its share of a joint.
void accord_joint_free_copy(const AccordRequest *request, AccordMapping *mapping);

#endif
