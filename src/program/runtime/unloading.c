// Takes a shared library's module off every device, as the library is unloaded.
#include "runtime/constructs/declare.h"
#include "runtime/data/data.h"
#include "runtime/explanations/fail.h"
#include "runtime/lifetime.h"
#include "runtime/queues/queue.h"
#include "runtime/registry.h"

#include <assert.h>
#include <link.h>
#include <sys/param.h>

// Turns an extent that starts at some address into that of the shared library which holds it.
static int find_library(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  AccordExtent *wanted = context, extent = {UINTPTR_MAX, 0};
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    uintptr_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
    if (segment->p_type != PT_LOAD)
      continue;
    extent.start = MIN(start, extent.start);
    extent.end = MAX(end, extent.end);
  }
  if (wanted->start < extent.start || wanted->start >= extent.end)
    return 0;
  if (*object->dlpi_name)
    *wanted = extent;
  return 1;
}

static void forget_cause(AccordCause *cause, AccordExtent library) {
  if (accord_extent_holds(library, cause->site) || accord_extent_holds(library, cause->caller))
    *cause = (AccordCause){0};
}

// Mappings may outlive the library that holds their names.
static void forget_on(AccordDevice *device, const AccordModule *module, AccordExtent library) {
  assert(!device->operations->shares_memory);
  accord_device_lock(device);
  accord_queue_drain(device);
  accord_declare_undo(device, library);
  if (device->operations->forget)
    device->operations->forget(device, module);
  ACCORD_EACH_NODE(node, device->present.by_host) {
    AccordMapping *mapping = ACCORD_OWNER(node, AccordMapping, by_host);
    forget_cause(&mapping->cause, library);
    ACCORD_EACH_NODE(attached, mapping->attachments) {
      forget_cause(&ACCORD_OWNER(attached, AccordAttachment, node)->cause, library);
    }
  }
  device->present.past_count = 0;
  accord_device_unlock(device);
}

// The program's own modules stay: its later destructors may still use them.
void accord_unregister_module(AccordModule *module) {
  AccordExtent library = {(uintptr_t)module, 0};
  dl_iterate_phdr(find_library, &library);
  if (!library.end || !module->state || accord_is_failing || accord_lifetime_is_over())
    return;
  accord_registry_withdraw(module);
  for (int i = 0; i < ACCORD_MAX_DEVICES; i++) {
    AccordDevice *device = accord_device_started(i);
    if (device && !device->operations->shares_memory)
      forget_on(device, module, library);
  }
  accord_declare_forget(library);
  accord_registry_remove(module);
}
