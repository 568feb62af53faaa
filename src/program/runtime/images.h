// Chooses among the images that an object carries.
#ifndef ACCORD_RUNTIME_IMAGES_H
#define ACCORD_RUNTIME_IMAGES_H

#include "abi/kernel.h"

// The first for one of these ACCORD_TARGET_* bits, among the kernel's and then its module's, or
// null. Needs, as do the others: a module of this release's ACCORD_ABI_VERSION.
const AccordImage *accord_image_of_kernel(const AccordKernel *kernel, uint32_t targets);
// The data of the module's first image in this format, or null.
const void *accord_image_data(const AccordModule *module, AccordFormat format);
// The ACCORD_TARGET_* bits for which the module has a reason in place of code.
uint32_t accord_image_lacking_targets(const AccordModule *module);

#endif
