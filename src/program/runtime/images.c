// Chooses among the images that an object carries.
#include "runtime/images.h"

#include "abi/abi.h"

#include <assert.h>
#include <stddef.h>

static const AccordImage *first_for(AccordImages images, uint32_t targets) {
  for (uint64_t i = 0; i < images.count; i++)
    if (images.list[i].target & targets)
      return &images.list[i];
  return NULL;
}

const AccordImage *accord_image_of_kernel(const AccordKernel *kernel, uint32_t targets) {
  assert(kernel->module->version == ACCORD_ABI_VERSION);
  const AccordImage *own = first_for(kernel->images, targets);
  return own ? own : first_for(kernel->module->images, targets);
}

const void *accord_image_data(const AccordModule *module, AccordFormat format) {
  for (uint64_t i = 0; i < module->images.count; i++)
    if (module->images.list[i].format == format)
      return module->images.list[i].data;
  return NULL;
}

uint32_t accord_image_lacking_targets(const AccordModule *module) {
  uint32_t targets = 0;
  for (uint64_t i = 0; i < module->images.count; i++)
    if (module->images.list[i].format == ACCORD_FORMAT_REASON)
      targets |= module->images.list[i].target;
  return targets;
}
