// Loads PTX when a kernel first needs it, links modules that call each other, and keeps their
// tables of globals current.
#include "runtime/devices/nvidia.h"
#include "runtime/fail.h"

#include <stdlib.h>
#include <string.h>

// The driver's own heap of 8 MiB is too small for an automatic array in every lane.
enum { LOG_BYTES = 4096, SHARE_OF_MEMORY_FOR_HEAP = 64 };

typedef struct Member {
  const AccordModule *module;
  void *table;   // on the device; null if the PTX has none
  void **values; // that were last written there
} Member;

// One CUDA module, made from one or more of ours.
typedef struct AccordImage {
  void *handle;
  uint64_t globals_version;
  Member *members;
  int member_count;
  struct AccordImage *next;
} AccordImage;

typedef struct Log {
  char text[LOG_BYTES];
  int options[2];
  void *values[2];
} Log;

typedef struct Gathering {
  AccordImage *image;
  uint32_t flags; // of the modules to take
} Gathering;

static void start_log(Log *log) {
  log->text[0] = log->text[LOG_BYTES - 1] = '\0';
  log->options[0] = ACCORD_CU_JIT_ERROR_LOG_BUFFER;
  log->values[0] = log->text;
  log->options[1] = ACCORD_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
  log->values[1] = (void *)(LOG_BYTES - 1); // NOLINT(performance-no-int-to-ptr): the driver's way
}

static bool has_member(const AccordImage *image, const AccordModule *module) {
  for (int i = 0; i < image->member_count; i++)
    if (image->members[i].module == module)
      return true;
  return false;
}

static void add_member(AccordImage *image, const AccordModule *module) {
  image->members = accord_host_resize(image->members, (image->member_count + 1) * sizeof(Member));
  image->members[image->member_count++] = (Member){.module = module};
}

static void gather(AccordModule *module, void *context) {
  const Gathering *gathering = context;
  if (module->ptx && (module->flags & gathering->flags) &&
      module != gathering->image->members[0].module)
    add_member(gathering->image, module);
}

// Returns the first failure, and the call that it came from.
static int link_members(AccordDevice *device, AccordImage *image, Log *log, const char **call) {
  void *link, *binary;
  size_t bytes;
  start_log(log);
  ACCORD_CUDA(device, cuLinkCreate, 2, log->options, log->values, &link);
  int result = ACCORD_CUDA_SUCCESS;
  *call = "cuLinkAddData";
  for (int i = 0; i < image->member_count && !result; i++) {
    const AccordModule *module = image->members[i].module;
    result = accord_driver.cuLinkAddData(link, ACCORD_CU_JIT_INPUT_PTX, module->ptx,
                                         strlen(module->ptx) + 1, module->file, 0, NULL, NULL);
  }
  if (!result) {
    *call = "cuLinkComplete";
    result = accord_driver.cuLinkComplete(link, &binary, &bytes);
  }
  if (!result) {
    *call = "cuModuleLoadDataEx";
    result = accord_driver.cuModuleLoadDataEx(&image->handle, binary, 0, NULL, NULL);
  }
  ACCORD_CUDA(device, cuLinkDestroy, link);
  return result;
}

// One link serves all modules that import. If some other module spoils it, this one goes alone.
static int link_image(AccordDevice *device, AccordImage *image, Log *log, const char **call) {
  accord_registry_each_module(gather,
                              &(Gathering){image, ACCORD_MODULE_IMPORTS | ACCORD_MODULE_EXPORTS});
  int result = link_members(device, image, log, call), everyone = image->member_count;
  if (!result)
    return result;
  image->member_count = 1;
  accord_registry_each_module(gather, &(Gathering){image, ACCORD_MODULE_EXPORTS});
  return image->member_count < everyone ? link_members(device, image, log, call) : result;
}

// The linker drops a table that only unreachable routines use.
static void find_table(AccordDevice *device, const AccordImage *image, Member *member) {
  size_t bytes;
  if (!member->module->ptx_table)
    return;
  int result = accord_driver.cuModuleGetGlobal(&member->table, &bytes, image->handle,
                                               member->module->ptx_table);
  if (result == ACCORD_CUDA_ERROR_NOT_FOUND)
    member->table = NULL;
  else
    accord_driver_check(device, result, "cuModuleGetGlobal");
  member->values = accord_host_allocate((1 + member->module->global_count) * sizeof(void *));
}

static AccordImage *load_image(AccordDevice *device, const AccordModule *module) {
  AccordGpu *gpu = device->native;
  AccordImage *image = accord_host_allocate(sizeof *image);
  add_member(image, module);
  Log log;
  start_log(&log);
  const char *call = "cuModuleLoadDataEx";
  int result = module->flags & ACCORD_MODULE_IMPORTS
                   ? link_image(device, image, &log, &call)
                   : accord_driver.cuModuleLoadDataEx(&image->handle, module->ptx, 2, log.options,
                                                      log.values);
  if (result) {
    AccordText text = {0};
    accord_text_add(&text, "while loading the GPU code of %s%s%s", module->file,
                    *log.text ? ":\n" : "", log.text);
    accord_driver_fail(device, result, call, accord_text_string(&text));
    accord_text_free(&text);
  }
  for (int i = 0; i < image->member_count; i++)
    find_table(device, image, &image->members[i]);
  image->next = gpu->images;
  return gpu->images = image;
}

// Kernels on any queue read the table, so the write is finished before the launch.
static void write_table(AccordDevice *device, Member *member) {
  size_t bytes = (1 + member->module->global_count) * sizeof(void *);
  void **values = accord_host_allocate(bytes);
  accord_registry_fill_table(member->module, device, ((AccordGpu *)device->native)->status, values);
  if (memcmp((void *)values, (void *)member->values, bytes) != 0) {
    ACCORD_CUDA(device, cuMemcpyHtoDAsync, member->table, (void *)values, bytes, NULL);
    ACCORD_CUDA(device, cuStreamSynchronize, NULL);
  }
  free((void *)member->values);
  member->values = values;
}

// The driver refuses once any kernel has used the heap, and then the heap stays as it is.
static void size_heap(AccordDevice *device) {
  AccordGpu *gpu = device->native;
  int result = accord_driver.cuCtxSetLimit(ACCORD_CU_LIMIT_MALLOC_HEAP_SIZE,
                                           device->properties.memory / SHARE_OF_MEMORY_FOR_HEAP);
  if (result != ACCORD_CUDA_ERROR_INVALID_VALUE && result != ACCORD_CUDA_ERROR_OUT_OF_MEMORY)
    accord_driver_check(device, result, "cuCtxSetLimit");
  gpu->has_sized_heap = true;
}

static void load_function(AccordDevice *device, AccordKernelState *state) {
  const AccordGpu *gpu = device->native;
  const AccordKernel *kernel = state->kernel;
  if ((kernel->flags & ACCORD_KERNEL_HEAP) && !gpu->has_sized_heap)
    size_heap(device);
  AccordImage *image = gpu->images;
  while (image && !has_member(image, kernel->module))
    image = image->next;
  state->image = image ? image : load_image(device, kernel->module);
  int max_lanes = 0;
  ACCORD_CUDA(device, cuModuleGetFunction, &state->function, ((AccordImage *)state->image)->handle,
              kernel->name);
  ACCORD_CUDA(device, cuFuncGetAttribute, &max_lanes,
              ACCORD_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, state->function);
  state->max_lanes = max_lanes;
  state->occupancy_lanes = 0;
}

void accord_nvidia_load(AccordDevice *device, const AccordLaunch *launch) {
  if (!launch->state->image)
    load_function(device, launch->state);
  AccordImage *image = launch->state->image;
  if (image->globals_version == device->globals_version)
    return;
  image->globals_version = device->globals_version;
  for (int i = 0; i < image->member_count; i++)
    if (image->members[i].table)
      write_table(device, &image->members[i]);
}

static void forget_function(AccordKernelState *state, void *image) {
  if (state->image == image)
    state->image = NULL;
}

void accord_nvidia_unload(AccordDevice *device, const AccordModule *module) {
  for (AccordImage **link = &((AccordGpu *)device->native)->images; *link;) {
    AccordImage *image = *link;
    if (module && !has_member(image, module)) {
      link = &image->next;
      continue;
    }
    *link = image->next;
    accord_registry_each_kernel(device, forget_function, image);
    ACCORD_CUDA_UNLESS_ENDED(device, cuModuleUnload, image->handle);
    for (int i = 0; i < image->member_count; i++)
      free((void *)image->members[i].values);
    free(image->members);
    free(image);
  }
}
