// Hands an image's machine code or PTX to the driver.
//
// PTX is compiled by the driver's linker, even that of one module. To load it as it is would hold
// up every launch in the context for as long as that takes.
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
  options->values[options->count++] =
      (void *)value; // NOLINT(performance-no-int-to-ptr): as the driver asks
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

static void add_to_link(AccordGpuImage *image, void *link, const char *ptx, const char *name) {
  ATTEMPT(image, cuLinkAddData, link, ACCORD_CU_JIT_INPUT_PTX, ptx, strlen(ptx) + 1, name, 0, NULL,
          NULL);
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

void accord_gpu_image_compile(AccordGpuImage *image) {
  assert(!image->binary && !image->result);
  Options options = options_for(image);
  void *link = NULL;
  ATTEMPT(image, cuCtxSetCurrent, image->context);
  ATTEMPT(image, cuLinkCreate, options.count, options.names, options.values, &link);
  if (image->result)
    return;
  for (int i = 0; i < (image->whole ? 1 : image->member_count); i++) {
    const AccordPtx *ptx = image->whole ? image->whole : image->members[i].ptx;
    add_to_link(image, link, ptx->text, image->members[i].module->file);
  }
  complete_link(image, link);
  if (image->result)
    accord_driver.cuLinkDestroy(link);
  ATTEMPT(image, cuLinkDestroy, link);
}

// A kernel that cannot be loaded is left for its launch to report.
void accord_gpu_image_load_ptx(AccordGpuImage *image) {
  assert(!image->handle);
  if (!image->binary && !image->result)
    accord_gpu_image_compile(image);
  ATTEMPT(image, cuModuleLoadDataEx, &image->handle, image->binary, 0, NULL, NULL);
  free(image->binary);
  image->binary = NULL;
  if (image->result && image->whole) {
    Options options = options_for(image);
    image->result = ACCORD_CUDA_SUCCESS;
    ATTEMPT(image, cuModuleLoadDataEx, &image->handle, image->whole->text, options.count,
            options.names, options.values);
  }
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
