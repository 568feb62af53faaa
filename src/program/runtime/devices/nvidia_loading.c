// Hands an image's machine code or PTX to the driver.
//
// To load PTX as a module holds up every launch in the context while it is compiled. To load it as
// a library, or to link it, does not. Only drivers before CUDA 12 lack libraries.
#include "runtime/devices/nvidia_images.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 3, MINOR_VERSIONS = 10 };

// Unless an earlier call has failed.
#define ATTEMPT(image, name, ...)                                                                  \
  ((image)->result                                                                                 \
       ? (void)0                                                                                   \
       : (void)((image)->call = #name, (image)->result = accord_driver.name(__VA_ARGS__)))

// The driver loads a kernel only when it is asked for it.
static bool load_kernels(const AccordGpuImage *image) {
  for (int i = 0; i < image->member_count; i++) {
    const AccordGpuMember *member = &image->members[i];
    void *function;
    for (const char *const *name = member->ptx->kernels; member->is_served && name && *name; name++)
      if (accord_driver.cuModuleGetFunction(&function, image->handle, *name))
        return false;
  }
  return true;
}

// ---- Machine code ----

// A GPU runs the code for its own major version, up to its own minor one.
static const AccordMachineCode *best_machine_code(const AccordPtx *ptx,
                                                  const AccordDevice *device) {
  int (*attribute)(int, int) = device->operations->cuda->attribute;
  uint32_t least = attribute(device->number, ACCORD_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *
                   MINOR_VERSIONS;
  uint32_t own =
      least + attribute(device->number, ACCORD_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  const AccordMachineCode *best = NULL;
  for (const AccordMachineCode *code = ptx->machine_code; code->elf; code++)
    if (least <= code->capability && code->capability <= own &&
        (!best || best->capability < code->capability))
      best = code;
  return best;
}

bool accord_gpu_image_load_machine_code(AccordGpuImage *image, const AccordDevice *device) {
  if (!image->whole || !image->whole->machine_code)
    return false;
  const AccordMachineCode *code = best_machine_code(image->whole, device);
  if (code && !accord_driver.cuModuleLoadDataEx(&image->handle, code->elf, 0, NULL, NULL)) {
    if (load_kernels(image))
      return true;
    accord_driver.cuModuleUnload(image->handle);
  }
  image->handle = NULL;
  return false;
}

// ---- PTX ----

typedef struct Options {
  unsigned count;
  int names[MOST_OPTIONS];
  void *values[MOST_OPTIONS];
} Options;

static void add_option(Options *options, int name, uintptr_t value) {
  assert(options->count < MOST_OPTIONS);
  options->names[options->count] = name;
  options->values[options->count++] = (void *)value;
}

// No routine may use more registers than a kernel that calls it, so one limit holds for all members
// of a link.
static uint32_t register_limit(const AccordGpuImage *image) {
  if (image->whole)
    return image->whole->max_registers;
  uint32_t registers = 0;
  for (int i = 0; i < image->member_count; i++) {
    uint32_t own = image->members[i].ptx->max_registers;
    if (own && (!registers || own < registers))
      registers = own;
  }
  return registers;
}

static Options options_for(AccordGpuImage *image) {
  Options options = {0};
  add_option(&options, ACCORD_CU_JIT_ERROR_LOG_BUFFER, (uintptr_t)image->log);
  add_option(&options, ACCORD_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, sizeof image->log - 1);
  if (register_limit(image))
    add_option(&options, ACCORD_CU_JIT_MAX_REGISTERS, register_limit(image));
  return options;
}

static void complete_link(AccordGpuImage *image, void *link) {
  void *binary = NULL;
  size_t bytes = 0;
  ATTEMPT(image, cuLinkComplete, link, &binary, &bytes);
  if (image->result)
    return;
  image->binary = calloc(bytes + 1, 1);
  if (image->binary)
    memcpy(image->binary, binary, bytes);
  else
    image->result = ACCORD_CUDA_ERROR_OUT_OF_MEMORY;
}

static void link_members(AccordGpuImage *image, Options *options) {
  void *link = NULL;
  ATTEMPT(image, cuLinkCreate, options->count, options->names, options->values, &link);
  if (image->result)
    return;
  for (int i = 0; i < image->member_count; i++) {
    const AccordGpuMember *member = &image->members[i];
    ATTEMPT(image, cuLinkAddData, link, ACCORD_CU_JIT_INPUT_PTX, member->ptx->text,
            strlen(member->ptx->text) + 1, member->module->file, 0, NULL, NULL);
  }
  complete_link(image, link);
  if (image->result)
    accord_driver.cuLinkDestroy(link);
  ATTEMPT(image, cuLinkDestroy, link);
}

void accord_gpu_image_compile(AccordGpuImage *image) {
  assert(!image->library && !image->binary && !image->result);
  Options options = options_for(image);
  ATTEMPT(image, cuCtxSetCurrent, image->context);
  if (image->whole)
    ATTEMPT(image, cuLibraryLoadData, &image->library, image->whole->text, options.names,
            options.values, options.count, NULL, NULL, 0);
  else
    link_members(image, &options);
}

static void load_whole(AccordGpuImage *image) {
  ATTEMPT(image, cuLibraryGetModule, &image->handle, image->library);
  if (!image->result)
    return;
  if (image->library)
    accord_driver.cuLibraryUnload(image->library);
  image->library = NULL;
  image->result = ACCORD_CUDA_SUCCESS;
  Options options = options_for(image);
  ATTEMPT(image, cuModuleLoadDataEx, &image->handle, image->whole->text, options.count,
          options.names, options.values);
}

static void load_linked(AccordGpuImage *image) {
  ATTEMPT(image, cuModuleLoadDataEx, &image->handle, image->binary, 0, NULL, NULL);
  free(image->binary);
  image->binary = NULL;
}

// A kernel that cannot be loaded is left for its launch to report.
void accord_gpu_image_load_ptx(AccordGpuImage *image) {
  assert(!image->handle);
  if (!image->library && !image->binary && !image->result)
    accord_gpu_image_compile(image);
  if (image->whole)
    load_whole(image);
  else
    load_linked(image);
  if (!image->result)
    load_kernels(image);
}

// The driver's cache cannot answer for text that does not compile.
void accord_gpu_wake_compiler(void) {
  static const char text[] = ".version 7.8\n.target sm_70\nnothing";
  void *link;
  if (accord_driver.cuLinkCreate(0, NULL, NULL, &link))
    return;
  accord_driver.cuLinkAddData(link, ACCORD_CU_JIT_INPUT_PTX, text, sizeof text, "", 0, NULL, NULL);
  accord_driver.cuLinkDestroy(link);
}
