// Chooses the code from which a module's kernels are launched.
//
// Code that had routines inlined when the program was linked stands for the modules that it was
// made from, as they were then. A shared library may have been rebuilt or unloaded since. So that
// code is used only if a module with each of those identities is loaded now. An identity is a hash
// of all of a module's GPU code, and the routines reach that module's globals through its table.
#include "runtime/devices/nvidia_images.h"

#include "runtime/explanations/fail.h"
#include "runtime/images.h"

#include <assert.h>
#include <stdlib.h>

static const AccordPtx *ptx_of(const AccordModule *module) {
  return accord_image_data(module, ACCORD_FORMAT_PTX);
}

const AccordGpuMember *accord_gpu_image_member(const AccordGpuImage *image,
                                               const AccordModule *module) {
  for (int i = 0; i < image->member_count; i++)
    if (image->members[i].module == module)
      return &image->members[i];
  return NULL;
}

static void add_member(AccordGpuImage *image, const AccordModule *module, bool is_served) {
  assert(ptx_of(module));
  image->members =
      accord_host_resize(image->members, (image->member_count + 1) * sizeof *image->members);
  image->members[image->member_count++] =
      (AccordGpuMember){.module = module, .ptx = ptx_of(module), .is_served = is_served};
}

static AccordGpuImage *start_image(const AccordModule *module, const AccordPtx *whole) {
  AccordGpuImage *image = accord_host_allocate(sizeof *image);
  image->whole = whole;
  add_member(image, module, true);
  return image;
}

// ---- Inlined code ----

static bool have_same_globals(const AccordModule *first, const AccordModule *second) {
  assert(first->global_count == second->global_count);
  for (uint32_t i = 0; i < first->global_count; i++)
    if (first->globals[i].host != second->globals[i].host)
      return false;
  return true;
}

// An object that is in two libraries is loaded twice. Null if it matters which is meant.
static const AccordModule *find_identity(const AccordModule **modules, uint64_t identity) {
  const AccordModule *found = NULL;
  for (; *modules; modules++) {
    if (!ptx_of(*modules) || ptx_of(*modules)->identity != identity)
      continue;
    if (found && !have_same_globals(found, *modules))
      return NULL;
    found = *modules;
  }
  return found;
}

static const AccordInlined *inlined_of(const AccordModule *carrier) {
  return accord_image_data(carrier, ACCORD_FORMAT_INLINED);
}

static bool can_serve(const AccordInlined *inlined, const AccordModule *module,
                      const AccordModule **modules) {
  if (!inlined || inlined->identities[0] != ptx_of(module)->identity)
    return false;
  for (const uint64_t *identity = inlined->identities + 1; *identity; identity++)
    if (!find_identity(modules, *identity))
      return false;
  return true;
}

// The latest comes first: a program's link has seen more than the links of its libraries.
static const AccordModule *find_carrier(const AccordModule *module, const AccordModule **modules) {
  for (const AccordModule **next = modules; *next; next++)
    if (can_serve(inlined_of(*next), module, modules))
      return *next;
  return NULL;
}

static AccordGpuImage *plan_inlined(const AccordModule *module, const AccordModule **modules) {
  const AccordModule *carrier = find_carrier(module, modules);
  if (!carrier)
    return NULL;
  AccordGpuImage *image = start_image(module, inlined_of(carrier)->ptx);
  image->carrier = carrier;
  for (const uint64_t *identity = inlined_of(carrier)->identities + 1; *identity; identity++)
    add_member(image, find_identity(modules, *identity), false);
  return image;
}

// ---- Code that the driver links ----

static bool needs_link(const AccordModule *module, const AccordModule **modules) {
  return (module->flags & ACCORD_MODULE_IMPORTS) && !find_carrier(module, modules);
}

static AccordGpuImage *plan_link(const AccordModule *module, const AccordModule **modules,
                                 bool takes_importers) {
  AccordGpuImage *image = start_image(module, NULL);
  for (const AccordModule **next = modules; *next; next++) {
    const AccordModule *other = *next;
    if (other == module || !ptx_of(other))
      continue;
    bool is_served = needs_link(other, modules);
    if ((other->flags & ACCORD_MODULE_EXPORTS) || (takes_importers && is_served))
      add_member(image, other, is_served);
  }
  return image;
}

AccordGpuImage *accord_gpu_image_plan(const AccordModule *module, AccordGpuWay way) {
  if (!(module->flags & ACCORD_MODULE_IMPORTS))
    return way == ACCORD_GPU_WHOLE ? start_image(module, ptx_of(module)) : NULL;
  const AccordModule **modules = accord_registry_list();
  AccordGpuImage *image = way == ACCORD_GPU_WHOLE
                              ? plan_inlined(module, modules)
                              : plan_link(module, modules, way == ACCORD_GPU_LINKED_WITH_ALL);
  free((void *)modules);
  return image;
}
