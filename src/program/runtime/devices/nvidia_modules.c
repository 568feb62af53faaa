// Loads PTX when a kernel first needs it, links modules that call each other, and keeps their
// tables of globals current.
#include "runtime/devices/nvidia.h"
#include "runtime/devices/nvidia_limits.h"
#include "runtime/explanations/fail.h"
#include "runtime/images.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LOG_BYTES = 4096, MOST_OPTIONS = 3 };

typedef struct Member {
  const AccordModule *module;
  const AccordPtx *ptx;
  void *table;   // on the device; null if the PTX has none
  void **values; // that were last written there
} Member;

// What a kernel was given, which holds while the GPU's limit is at least what it was then.
typedef struct Stack {
  const AccordKernel *kernel;
  size_t limit;
  AccordStackRoom room;
  struct Stack *next;
} Stack;

// One CUDA module, made from one or more of ours.
typedef struct AccordGpuImage {
  void *handle;
  uint64_t globals_version;
  Member *members;
  int member_count;
  Stack *stacks;
  struct AccordGpuImage *next;
} AccordGpuImage;

typedef struct Options {
  char log[LOG_BYTES];
  unsigned count;
  int names[MOST_OPTIONS];
  void *values[MOST_OPTIONS];
} Options;

typedef struct Gathering {
  AccordGpuImage *image;
  uint32_t flags; // of the modules to take
} Gathering;

static void add_option(Options *options, int name, uintptr_t value) {
  assert(options->count < MOST_OPTIONS);
  options->names[options->count] = name;
  options->values[options->count++] =
      (void *)value; // NOLINT(performance-no-int-to-ptr): as the driver asks
}

// No routine may use more registers than a kernel that calls it, so one limit holds for all
// members.
static void start_options(Options *options, const AccordGpuImage *image) {
  uint64_t registers = 0;
  for (int i = 0; i < image->member_count; i++) {
    uint64_t own = image->members[i].ptx->max_registers;
    if (own && (!registers || own < registers))
      registers = own;
  }
  options->log[0] = options->log[LOG_BYTES - 1] = '\0';
  options->count = 0;
  add_option(options, ACCORD_CU_JIT_ERROR_LOG_BUFFER, (uintptr_t)options->log);
  add_option(options, ACCORD_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, LOG_BYTES - 1);
  if (registers)
    add_option(options, ACCORD_CU_JIT_MAX_REGISTERS, registers);
}

static bool has_member(const AccordGpuImage *image, const AccordModule *module) {
  for (int i = 0; i < image->member_count; i++)
    if (image->members[i].module == module)
      return true;
  return false;
}

static void add_member(AccordGpuImage *image, const AccordModule *module) {
  const AccordPtx *ptx = accord_image_data(module, ACCORD_FORMAT_PTX);
  assert(ptx);
  image->members = accord_host_resize(image->members, (image->member_count + 1) * sizeof(Member));
  image->members[image->member_count++] = (Member){.module = module, .ptx = ptx};
}

static void gather(AccordModule *module, void *context) {
  const Gathering *gathering = context;
  if (accord_image_data(module, ACCORD_FORMAT_PTX) && (module->flags & gathering->flags) &&
      module != gathering->image->members[0].module)
    add_member(gathering->image, module);
}

// Returns the first failure, and the call that it came from.
static int link_members(AccordDevice *device, AccordGpuImage *image, Options *options,
                        const char **call) {
  void *link, *binary;
  size_t bytes;
  start_options(options, image);
  ACCORD_CUDA(device, cuLinkCreate, options->count, options->names, options->values, &link);
  int result = ACCORD_CUDA_SUCCESS;
  *call = "cuLinkAddData";
  for (int i = 0; i < image->member_count && !result; i++) {
    const Member *member = &image->members[i];
    result = accord_driver.cuLinkAddData(link, ACCORD_CU_JIT_INPUT_PTX, member->ptx->text,
                                         strlen(member->ptx->text) + 1, member->module->file, 0,
                                         NULL, NULL);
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
static int link_image(AccordDevice *device, AccordGpuImage *image, Options *options,
                      const char **call) {
  accord_registry_each_module(gather,
                              &(Gathering){image, ACCORD_MODULE_IMPORTS | ACCORD_MODULE_EXPORTS});
  int result = link_members(device, image, options, call), everyone = image->member_count;
  if (!result)
    return result;
  image->member_count = 1;
  accord_registry_each_module(gather, &(Gathering){image, ACCORD_MODULE_EXPORTS});
  return image->member_count < everyone ? link_members(device, image, options, call) : result;
}

// The linker drops a table that only unreachable routines use.
static void find_table(AccordDevice *device, const AccordGpuImage *image, Member *member) {
  size_t bytes;
  if (!member->ptx->table)
    return;
  int result =
      accord_driver.cuModuleGetGlobal(&member->table, &bytes, image->handle, member->ptx->table);
  if (result == ACCORD_CUDA_ERROR_NOT_FOUND)
    member->table = NULL;
  else
    accord_driver_check(device, result, "cuModuleGetGlobal");
  member->values = accord_host_allocate((1 + member->module->global_count) * sizeof(void *));
}

static AccordGpuImage *load_image(AccordDevice *device, const AccordModule *module) {
  AccordGpu *gpu = device->native;
  AccordGpuImage *image = accord_host_allocate(sizeof *image);
  add_member(image, module);
  Options options;
  start_options(&options, image);
  const char *call = "cuModuleLoadDataEx";
  int result;
  if (module->flags & ACCORD_MODULE_IMPORTS)
    result = link_image(device, image, &options, &call);
  else
    result = accord_driver.cuModuleLoadDataEx(&image->handle, image->members[0].ptx->text,
                                              options.count, options.names, options.values);
  if (result) {
    AccordText text = {0};
    accord_text_add(&text, "while loading the GPU code of %s", module->file);
    if (*options.log)
      accord_text_add(&text, ":\n%s", options.log);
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

static void load_function(AccordDevice *device, AccordKernelState *state) {
  const AccordGpu *gpu = device->native;
  const AccordKernel *kernel = state->kernel;
  accord_nvidia_size_heap(device, kernel);
  AccordGpuImage *image = gpu->images;
  while (image && !has_member(image, kernel->module))
    image = image->next;
  if (!image)
    image = load_image(device, kernel->module);
  state->image = image;
  int max_lanes = 0;
  ACCORD_CUDA(device, cuModuleGetFunction, &state->function, image->handle, kernel->name);
  ACCORD_CUDA(device, cuFuncGetAttribute, &max_lanes,
              ACCORD_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, state->function);
  state->max_lanes = max_lanes;
  state->occupancy_lanes = 0;
}

static AccordStackNeeds stack_needs(const AccordGpuImage *image) {
  AccordStackNeeds most = {0};
  for (int i = 0; i < image->member_count; i++) {
    AccordStackNeeds own = image->members[i].ptx->stack;
    most.wish.arrays = MAX(most.wish.arrays, own.wish.arrays);
    most.wish.calls = MAX(most.wish.calls, own.wish.calls);
    most.frames = MAX(most.frames, own.frames);
  }
  return most;
}

static AccordStackRoom stack_room(AccordDevice *device, const AccordKernelState *state) {
  const AccordGpu *gpu = device->native;
  AccordGpuImage *image = state->image;
  Stack *stack = image->stacks;
  while (stack && stack->kernel != state->kernel)
    stack = stack->next;
  if (!stack) {
    stack = accord_host_allocate(sizeof *stack);
    *stack = (Stack){.kernel = state->kernel, .limit = SIZE_MAX, .next = image->stacks};
    image->stacks = stack;
  }
  if (gpu->stack_limit < stack->limit) {
    stack->room = accord_nvidia_size_stack(device, stack_needs(image), state->function);
    stack->limit = gpu->stack_limit;
  }
  return stack->room;
}

void accord_nvidia_load(AccordDevice *device, const AccordLaunch *launch) {
  assert(accord_device_is_locked(device));
  assert(launch->image->format == ACCORD_FORMAT_PTX);
  if (!launch->state->image)
    load_function(device, launch->state);
  if (launch->kernel->flags & ACCORD_KERNEL_STACK)
    ((AccordHeader *)launch->parameters)->stack = stack_room(device, launch->state);
  AccordGpuImage *image = launch->state->image;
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
  assert(accord_device_is_locked(device));
  for (AccordGpuImage **link = &((AccordGpu *)device->native)->images; *link;) {
    AccordGpuImage *image = *link;
    if (module && !has_member(image, module)) {
      link = &image->next;
      continue;
    }
    *link = image->next;
    accord_registry_each_kernel(device, forget_function, image);
    ACCORD_CUDA_UNLESS_ENDED(device, cuModuleUnload, image->handle);
    for (int i = 0; i < image->member_count; i++)
      free((void *)image->members[i].values);
    for (Stack *stack = image->stacks, *next; stack; stack = next) {
      next = stack->next;
      free(stack);
    }
    free(image->members);
    free(image);
  }
}
