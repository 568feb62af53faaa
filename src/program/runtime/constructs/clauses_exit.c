// Brings a directive's data back from the device, or updates it in place.
#include "runtime/constructs/clauses.h"

#include "runtime/constructs/margins.h"
#include "runtime/data/data.h"
#include "runtime/data/joint.h"
#include "runtime/explanations/absence.h"
#include "runtime/lifetime.h"
#include "runtime/memory/retired.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool copies_out(const AccordItem *item) {
  return (item->action == ACCORD_COPY || item->action == ACCORD_COPYOUT) && !item->is_table;
}

// A mapping that an earlier item has removed is empty.
static bool is_ending(const AccordItem *item) {
  return item->is_held && item->mapping->end && accord_mapping_is_unused(item->mapping);
}

// A holder that is itself going away needs no repair: downloads leave attached pointers out.
static void detach(const AccordConstruct *construct, const AccordItem *item) {
  AccordRequest request = accord_item_request(construct, item);
  const AccordMapping *parent = accord_present_find(&request.device->present, item->holder);
  if (parent && !accord_mapping_is_unused(parent))
    accord_data_detach(&request, item->holder, construct->is_final);
}

// Many programs leave out the `wait` before a region's end, and are right on a GPU by luck.
static void download(const AccordConstruct *construct, const AccordItem *item) {
  AccordRequest request = accord_item_request(construct, item);
  if (item->mapping->has_been_queued && request.queue->number == acc_async_sync)
    accord_queue_drain(request.device);
  if (item->snapshot)
    accord_margins_download(construct, item);
  else
    accord_data_move(&request, item->mapping, &item->section, ACCORD_DOWNLOAD);
}

// All counts fall before anything moves, so that any of several clauses on one variable may be the
// one that copies it out, and so that detaching can tell which holders are going. Mappings end only
// after all downloads, since several items may share one.
static void release(const AccordConstruct *construct, AccordCounter counter) {
  assert(accord_device_is_locked(construct->request.device));
  int count = accord_construct_item_count(construct);
  bool has_work = false;
  for (int i = 0; i < count; i++) {
    const AccordItem *item = accord_construct_item(construct, i);
    if (item->is_held)
      accord_data_let_go(item->mapping, counter, construct->is_final);
    has_work |= item->is_attached || is_ending(item);
  }
  for (int i = 0; has_work && i < count; i++)
    if (accord_construct_item(construct, i)->is_attached)
      detach(construct, accord_construct_item(construct, i));
  for (int i = 0; has_work && i < count; i++) {
    const AccordItem *item = accord_construct_item(construct, i);
    if (is_ending(item) && copies_out(item))
      download(construct, item);
  }
  for (int i = 0; has_work && i < count; i++) {
    const AccordItem *item = accord_construct_item(construct, i);
    AccordRequest request = accord_item_request(construct, item);
    if (is_ending(item))
      accord_data_unmap(&request, item->mapping);
  }
}

static void collect_result(const AccordConstruct *construct, const AccordItem *item) {
  AccordRequest request = accord_item_request(construct, item);
  assert(!item->is_held && request.queue->number == acc_async_sync);
  if (copies_out(item))
    memcpy(item->section.start, item->stage->address, item->section.run_bytes);
  accord_memory_give(&request, item->stage);
}

void accord_clauses_leave(AccordConstruct *construct) {
  for (int i = 0; i < construct->operands.count; i++)
    if (construct->operands.items[i].stage)
      collect_result(construct, &construct->operands.items[i]);
  for (int i = 0; i < construct->rows.count; i++)
    if (construct->rows.items[i].is_implicit)
      accord_joint_return(&construct->request, construct->rows.items[i].mapping);
  release(construct, ACCORD_STRUCTURED);
  for (int i = 0; i < construct->operands.count; i++)
    if (construct->operands.items[i].snapshot)
      free(construct->operands.items[i].snapshot);
}

// As with NVIDIA's compilers, delete(p) means what p points to, unless p was mapped by itself.
static AccordMapping *deleted_target(const AccordConstruct *construct, const AccordItem *item) {
  AccordPresent *present = &construct->request.device->present;
  if (item->action != ACCORD_DELETE || !item->is_pointer || !item->origin)
    return NULL;
  const AccordMapping *own = item->holder ? accord_present_find(present, item->holder) : NULL;
  if (own && own->end - own->start == sizeof(void *))
    return NULL;
  AccordMapping *target = accord_present_for_pointer(present, item->origin);
  if (!target || target->origin != item->origin)
    return NULL;
  return target;
}

void accord_clauses_exit_data(AccordConstruct *construct) {
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    AccordItem *item = accord_construct_item(construct, i);
    item->mapping = deleted_target(construct, item);
    if (!item->mapping && item->action != ACCORD_DETACH && accord_item_has_extent(item))
      item->mapping = accord_item_find(construct, item);
    item->is_held = item->mapping && item->mapping->counts[ACCORD_DYNAMIC];
    item->is_attached = item->holder && (item->is_held || !item->mapping);
  }
  release(construct, ACCORD_DYNAMIC);
}

static void update(const AccordConstruct *construct, const AccordItem *item) {
  AccordRequest request = accord_item_request(construct, item);
  const AccordMapping *mapping = accord_item_find(construct, item);
  AccordDirection direction =
      item->action == ACCORD_UPDATE_DEVICE ? ACCORD_UPLOAD : ACCORD_DOWNLOAD;
  if (mapping)
    accord_data_move(&request, mapping, &item->section, direction);
  else if (!construct->is_if_present &&
           !accord_data_is_on_device(request.device, item->section.start))
    accord_fail_not_present(construct, item);
}

void accord_clauses_update(AccordConstruct *construct) {
  for (int i = 0, count = accord_construct_item_count(construct); i < count; i++) {
    const AccordItem *item = accord_construct_item(construct, i);
    if (!item->is_table && accord_item_has_extent(item))
      update(construct, item);
  }
}
