// Carries out the data actions of OpenACC 3.3, section 2.7.2.
#include "runtime/data/data.h"

#include "runtime/data/joint.h"
#include "runtime/events.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/retired.h"
#include "runtime/registry.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void announce(AccordEventKind kind, const AccordRequest *request, AccordMapping *mapping,
                     const char *host, size_t bytes) {
  ACCORD_EMIT(kind, .cause = request->cause, .device = request->device, .queue = request->queue,
              .mapping = mapping, .host = host, .address = accord_mapping_translate(mapping, host),
              .bytes = bytes);
}

static bool serves_global(const AccordMapping *mapping) {
  return accord_registry_has_global(mapping->start, mapping->end) ||
         accord_registry_has_global(mapping->origin, mapping->origin + 1);
}

bool accord_data_is_on_device(AccordDevice *device, const void *address) {
  return accord_heap_is_managed(address) || device->operations->is_device_address(device, address);
}

// Fortran aligns a complex array as its parts, and CUDA's libraries need it as a whole.
static size_t kept_alignment(const AccordMapping *model) {
  const AccordSite *site = model->cause.site;
  bool is_fortran_array = site && site->is_fortran && model->start == model->origin;
  return is_fortran_array ? sizeof(double) : ACCORD_KEPT_ALIGNMENT;
}

AccordMapping *accord_data_map(const AccordRequest *request, char *start, char *end, char *origin,
                               char *address) {
  AccordDevice *device = request->device;
  assert(accord_device_is_locked(device));
  AccordMapping model = {
      .start = start, .end = end, .address = address, .origin = origin, .cause = request->cause};
  if (!address) {
    size_t skew = (uintptr_t)start % kept_alignment(&model);
    model.block = accord_memory_take(request, &device->pool, skew + (end - start), NULL);
    model.address = model.block->address + skew;
  }
  AccordMapping *mapping = accord_present_insert(&device->present, &model);
  device->globals_version += serves_global(mapping);
  // Nothing holds it yet, and a directive in a tool's callback must not end it.
  mapping->counts[ACCORD_STRUCTURED]++;
  announce(ACCORD_EVENT_MAP, request, mapping, start, end - start);
  mapping->counts[ACCORD_STRUCTURED]--;
  return mapping;
}

static void drop_attachment(AccordMapping *mapping, AccordNode *node) {
  accord_tree_remove(&mapping->attachments, node);
  free(ACCORD_OWNER(node, AccordAttachment, node));
}

void accord_data_unmap(const AccordRequest *request, AccordMapping *mapping) {
  AccordDevice *device = request->device;
  assert(accord_device_is_locked(device));
  assert(mapping->serial);
  accord_joint_return(request, mapping);
  if (serves_global(mapping)) {
    // All queues share the tables through which device routines find globals.
    accord_queue_drain(device);
    device->globals_version++;
  }
  announce(ACCORD_EVENT_UNMAP, request, mapping, mapping->start, mapping->end - mapping->start);
  while (mapping->attachments)
    drop_attachment(mapping, mapping->attachments);
  accord_joint_free_copy(request, mapping);
  accord_present_remove(&device->present, mapping, &request->cause);
}

void accord_data_hold(AccordMapping *mapping, AccordCounter counter) {
  assert(mapping->serial);
  mapping->counts[counter]++;
}

void accord_data_let_go(AccordMapping *mapping, AccordCounter counter, bool is_final) {
  // Only acc_unmap_data may end what acc_map_data began.
  int64_t least = counter == ACCORD_DYNAMIC && !mapping->block;
  if (mapping->counts[counter] > least)
    mapping->counts[counter] = is_final ? least : mapping->counts[counter] - 1;
}

static void move_rows(const AccordRequest *request, const AccordMapping *mapping, AccordRows rows,
                      AccordDirection direction) {
  char *to = accord_mapping_translate(mapping, rows.start), *from = rows.start;
  if (direction != ACCORD_UPLOAD) {
    from = to;
    to = rows.start;
  }
  AccordTransfer transfer = {.direction = direction,
                             .to = to,
                             .from = from,
                             .bytes = rows.bytes,
                             .rows = rows.count,
                             .pitch = rows.pitch,
                             .cause = request->cause};
  accord_queue_transfer(request->queue, &transfer);
}

// The first attachment that ends after this address.
static const AccordAttachment *next_attachment(const AccordMapping *mapping, uintptr_t host) {
  AccordNode *node = accord_tree_floor(mapping->attachments, host);
  if (!node || node->key + ACCORD_OWNER(node, AccordAttachment, node)->bytes <= host)
    node = accord_tree_ceiling(mapping->attachments, host);
  return ACCORD_OWNER(node, AccordAttachment, node);
}

// Each round ends behind an attachment that ends after the round began, so it makes progress.
static void move_around_attachments(const AccordRequest *request, const AccordMapping *mapping,
                                    char *start, size_t bytes, AccordDirection direction) {
  for (size_t done = 0; done < bytes;) {
    uintptr_t host = (uintptr_t)start + done;
    const AccordAttachment *hole = next_attachment(mapping, host);
    size_t run = bytes - done;
    if (hole && hole->node.key < host + run)
      run = MAX(hole->node.key, host) - host;
    if (run)
      move_rows(request, mapping, (AccordRows){start + done, run, 1, run}, direction);
    done = hole ? hole->node.key + hole->bytes - (uintptr_t)start : bytes;
  }
}

void accord_data_move(const AccordRequest *request, const AccordMapping *mapping,
                      const AccordSection *section, AccordDirection direction) {
  assert(accord_mapping_holds(mapping, section->start, section->end));
  for (size_t plane = 0, count = accord_section_plane_count(section); plane < count; plane++) {
    AccordRows rows = accord_section_plane(section, plane);
    if (!mapping->attachments)
      move_rows(request, mapping, rows, direction);
    for (size_t row = 0; mapping->attachments && row < rows.count; row++)
      move_around_attachments(request, mapping, rows.start + row * rows.pitch, rows.bytes,
                              direction);
  }
}

AccordAttachment *accord_data_attachment(const AccordMapping *mapping, const void *holder) {
  AccordNode *node = accord_tree_find(mapping->attachments, (uintptr_t)holder);
  return ACCORD_OWNER(node, AccordAttachment, node);
}

static AccordAttachment *add_attachment(AccordMapping *mapping, char *holder, size_t bytes) {
  AccordAttachment *attachment = accord_host_allocate(sizeof *attachment + bytes);
  attachment->bytes = bytes;
  accord_tree_insert(&mapping->attachments, &attachment->node, (uintptr_t)holder);
  mapping->has_had_attachments = true;
  return attachment;
}

// The count is of attachings to one address, so it starts again when the pointer has moved. The
// device is written only if its copy would change, as it would for new bounds.
bool accord_data_attach(const AccordRequest *request, char *holder, size_t bytes,
                        const AccordMapping *target) {
  assert(accord_device_is_locked(request->device));
  AccordMapping *mapping = accord_present_find(&request->device->present, holder);
  if (!mapping || holder + bytes > mapping->end)
    return false;
  char *image[ACCORD_MAX_DESCRIPTOR_BYTES / sizeof(char *)];
  memcpy((void *)image, holder, bytes);
  if (target)
    image[0] = accord_mapping_translate(target, image[0]);
  else if (!accord_heap_is_managed(image[0]))
    image[0] = NULL;
  AccordAttachment *attachment = accord_data_attachment(mapping, holder);
  if (attachment && attachment->bytes != bytes) {
    drop_attachment(mapping, &attachment->node);
    attachment = NULL;
  }
  bool is_new = !attachment;
  if (is_new)
    attachment = add_attachment(mapping, holder, bytes);
  if (attachment->image[0] != image[0])
    attachment->count = 0;
  attachment->count++;
  if (is_new || memcmp((void *)attachment->image, (void *)image, bytes) != 0) {
    memcpy((void *)attachment->image, (void *)image, bytes);
    attachment->cause = request->cause;
    accord_queue_write(request, accord_mapping_translate(mapping, holder), (void *)image, bytes);
    announce(ACCORD_EVENT_ATTACH, request, mapping, holder, bytes);
  }
  return true;
}

void accord_data_detach(const AccordRequest *request, char *holder, bool is_final) {
  assert(accord_device_is_locked(request->device));
  AccordMapping *mapping = accord_present_find(&request->device->present, holder);
  AccordAttachment *attachment = mapping ? accord_data_attachment(mapping, holder) : NULL;
  if (!attachment)
    return;
  assert(attachment->count > 0);
  if (--attachment->count > 0 && !is_final)
    return;
  size_t bytes = attachment->bytes;
  drop_attachment(mapping, &attachment->node);
  accord_queue_write(request, accord_mapping_translate(mapping, holder), holder, bytes);
  announce(ACCORD_EVENT_DETACH, request, mapping, holder, bytes);
}
