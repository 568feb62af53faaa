// Moves device copies into and out of shared blocks.
#include "runtime/data/joint.h"

#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/memory/retired.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

// Redirects the attached pointers in one mapping that lead into the moved copy, or to its origin.
static void follow_move(const AccordRequest *request, const AccordMapping *holding,
                        const AccordMapping *moved, char *address) {
  for (AccordNode *node = accord_tree_ceiling(holding->attachments, 0); node;
       node = accord_tree_ceiling(holding->attachments, node->key + 1)) {
    AccordAttachment *attachment = ACCORD_OWNER(node, AccordAttachment, node);
    ptrdiff_t offset = attachment->image[0] - moved->address;
    if (offset != moved->origin - moved->start &&
        (size_t)offset >= (size_t)(moved->end - moved->start))
      continue;
    attachment->image[0] = address + offset;
    accord_queue_write(request, holding->address + (node->key - (uintptr_t)holding->start),
                       (void *)attachment->image, sizeof(char *));
  }
}

// Work on any queue may use the old address, and later work on any queue the new one, so all are
// idle before and after. Pointers are redirected first, since the copy may hold some to itself.
static void move(const AccordRequest *request, AccordMapping *mapping, char *address) {
  AccordDevice *device = request->device;
  AccordRequest now = {device, &device->synchronous, request->cause};
  size_t bytes = mapping->end - mapping->start;
  accord_queue_drain(device);
  for (AccordMapping *holding = accord_present_next(&device->present, NULL); holding;
       holding = accord_present_next(&device->present, holding))
    follow_move(&now, holding, mapping, address);
  accord_queue_transfer_unheard(now.queue,
                                &(AccordTransfer){ACCORD_WITHIN, false, address, mapping->address,
                                                  bytes, 1, bytes, now.cause});
  accord_present_readdress(&device->present, mapping, address);
  device->globals_version++;
  ACCORD_EMIT(ACCORD_EVENT_MOVE, .cause = request->cause, .device = device, .mapping = mapping,
              .host = mapping->start, .address = address, .bytes = bytes);
}

static void drop_share(const AccordRequest *request, AccordJoint *joint) {
  assert(joint->member_count > 0);
  if (--joint->member_count)
    return;
  accord_memory_give(request, joint->block);
  free(joint);
}

void accord_joint_free_copy(const AccordRequest *request, AccordMapping *mapping) {
  assert(!mapping->home);
  if (mapping->joint)
    drop_share(request, mapping->joint);
  else if (mapping->block)
    accord_memory_give(request, mapping->block);
}

static void move_in(const AccordRequest *request, AccordMapping *mapping, AccordJoint *joint) {
  assert(joint->start <= mapping->start && mapping->end <= joint->end);
  accord_joint_return(request, mapping);
  AccordMapping old = *mapping;
  bool must_return = mapping->is_lent || !mapping->block;
  mapping->joint = joint;
  joint->member_count++;
  move(request, mapping, joint->address + (mapping->start - joint->start));
  if (must_return) {
    mapping->home = old.address;
    mapping->home_joint = old.joint;
  } else {
    mapping->block = joint->block;
    accord_joint_free_copy(request, &old);
  }
}

void accord_joint_return(const AccordRequest *request, AccordMapping *mapping) {
  AccordJoint *joint = mapping->joint;
  if (!mapping->home)
    return;
  mapping->joint = mapping->home_joint;
  move(request, mapping, mapping->home);
  mapping->home = NULL;
  drop_share(request, joint);
}

// It spans the joints that it takes from, so that two constructs never take turns to undo one.
static AccordJoint *joint_for(const AccordRequest *request, AccordMapping **mappings,
                              size_t count) {
  char *start = mappings[0]->start, *end = mappings[count - 1]->end;
  for (size_t i = 0; i < count; i++) {
    AccordJoint *known = mappings[i]->joint;
    if (!known)
      continue;
    if (known->start <= mappings[0]->start && mappings[count - 1]->end <= known->end)
      return known;
    start = MIN(known->start, start);
    end = MAX(known->end, end);
  }
  size_t skew = (uintptr_t)start % ACCORD_BLOCK_ALIGNMENT;
  AccordBlock *block =
      accord_memory_take(request, &request->device->pool, skew + (end - start), NULL);
  AccordJoint *joint = accord_host_allocate(sizeof *joint);
  *joint = (AccordJoint){start, end, block->address + skew, block, 0};
  return joint;
}

void accord_joint_gather(const AccordRequest *request, AccordMapping **mappings, size_t count) {
  bool is_apart = false;
  for (size_t i = 1; i < count; i++)
    is_apart |= mappings[i]->address != accord_mapping_translate(mappings[0], mappings[i]->start);
  if (!is_apart)
    return;
  AccordJoint *joint = joint_for(request, mappings, count);
  for (size_t i = 0; i < count; i++)
    if (mappings[i]->joint != joint)
      move_in(request, mappings[i], joint);
}
