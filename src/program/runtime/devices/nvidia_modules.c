// Loads the program's GPU code before its kernels need it, and keeps its tables of globals current.
//
// Machine code is loaded as the device starts. PTX is compiled in the background from then on, and
// a launch waits only for its own. What fails ahead of need is forgotten: the first launch that
// needs it tries again, and reports the failure. So timing decides neither the code nor the errors.
#include "runtime/devices/nvidia_images.h"
#include "runtime/devices/nvidia_limits.h"
#include "runtime/explanations/fail.h"
#include "runtime/images.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// What a kernel was given, which holds while the GPU's limit is at least what it was then.
typedef struct AccordGpuStack {
  const AccordKernel *kernel;
  size_t limit;
  AccordStackRoom room;
  struct AccordGpuStack *next;
} AccordGpuStack;

// ---- Tables ----

// The linker drops a table that only unreachable routines use.
static void find_table(AccordDevice *device, const AccordGpuImage *image, AccordGpuMember *member) {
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

// Kernels on any queue read the table, so the write is finished before the launch.
static void write_table(AccordDevice *device, AccordGpuMember *member) {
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

static void update_tables(AccordDevice *device, AccordGpuImage *image) {
  if (image->globals_version == device->globals_version)
    return;
  image->globals_version = device->globals_version;
  for (int i = 0; i < image->member_count; i++) {
    if (!image->has_tables)
      find_table(device, image, &image->members[i]);
    if (image->members[i].table)
      write_table(device, &image->members[i]);
  }
  image->has_tables = true;
}

// ---- The list of images ----

// Null if that way is not open to the module.
static AccordGpuImage *add_image(AccordDevice *device, const AccordModule *module,
                                 AccordGpuWay way) {
  AccordGpu *gpu = device->native;
  AccordGpuImage *image = accord_gpu_image_plan(module, way);
  if (!image)
    return NULL;
  image->context = gpu->context;
  image->next = gpu->images;
  return gpu->images = image;
}

static void forget_function(AccordKernelState *state, void *image) {
  if (state->image == image)
    state->image = NULL;
}

static void drop_image(AccordDevice *device, AccordGpuImage *image) {
  AccordGpuImage **link = &((AccordGpu *)device->native)->images;
  while (*link != image)
    link = &(*link)->next;
  *link = image->next;
  accord_task_withdraw(&image->task);
  accord_registry_each_kernel(device, forget_function, image);
  if (image->library)
    ACCORD_CUDA_UNLESS_ENDED(device, cuLibraryUnload, image->library);
  else if (image->handle)
    ACCORD_CUDA_UNLESS_ENDED(device, cuModuleUnload, image->handle);
  for (int i = 0; i < image->member_count; i++)
    free((void *)image->members[i].values);
  for (AccordGpuStack *stack = image->stacks, *next; stack; stack = next) {
    next = stack->next;
    free(stack);
  }
  free(image->binary);
  free(image->members);
  free(image);
}

static AccordGpuImage *find_image(const AccordDevice *device, const AccordModule *module) {
  for (AccordGpuImage *image = ((AccordGpu *)device->native)->images; image; image = image->next) {
    const AccordGpuMember *member = accord_gpu_image_member(image, module);
    if (member && member->is_served)
      return image;
  }
  return NULL;
}

void accord_nvidia_unload(AccordDevice *device, const AccordModule *module) {
  assert(accord_device_is_locked(device));
  for (AccordGpuImage *image = ((AccordGpu *)device->native)->images, *next; image; image = next) {
    next = image->next;
    if (!module || module == image->carrier || accord_gpu_image_member(image, module))
      drop_image(device, image);
  }
}

// ---- Loading ----

static void compile_in_background(void *image) {
  accord_gpu_image_compile(image);
}

static void load_module_ahead(AccordDevice *device, const AccordModule *module) {
  AccordGpuImage *image = NULL;
  for (AccordGpuWay way = 0; !image; way++)
    image = add_image(device, module, way);
  if (accord_gpu_image_load_machine_code(image, device)) {
    update_tables(device, image);
  } else {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, accord_gpu_wake_compiler);
    image->task = (AccordTask){.run = compile_in_background, .argument = image};
    accord_task_submit(&image->task);
  }
}

void accord_nvidia_load_ahead(AccordDevice *device) {
  assert(accord_device_is_locked(device) && device->is_started);
  ACCORD_VISIT(device);
  const AccordModule **modules = accord_registry_list();
  for (const AccordModule **module = modules; *module; module++) {
    const AccordPtx *ptx = accord_image_data(*module, ACCORD_FORMAT_PTX);
    if (ptx && ptx->kernels && !find_image(device, *module))
      load_module_ahead(device, *module);
  }
  free((void *)modules);
}

static void report_failure(AccordDevice *device, const AccordGpuImage *image) {
  AccordText text = {0};
  accord_text_add(&text, "while loading the GPU code of %s", image->members[0].module->file);
  if (*image->log)
    accord_text_add(&text, ":\n%s", image->log);
  accord_driver_fail(device, image->result, image->call, accord_text_string(&text));
  accord_text_free(&text);
}

// Of the ways that fail, the last is reported.
static AccordGpuImage *load_now(AccordDevice *device, const AccordModule *module) {
  AccordGpuImage *failed = NULL;
  for (AccordGpuWay way = 0; way < ACCORD_GPU_WAYS; way++) {
    AccordGpuImage *image = add_image(device, module, way);
    if (!image)
      continue;
    if (failed)
      drop_image(device, failed);
    if (!accord_gpu_image_load_machine_code(image, device))
      accord_gpu_image_load_ptx(image);
    if (!image->result)
      return image;
    failed = image;
  }
  assert(failed);
  report_failure(device, failed);
  return failed;
}

// A module that has come since the device started may have brought others with it.
static AccordGpuImage *require_image(AccordDevice *device, const AccordModule *module) {
  if (!find_image(device, module))
    accord_nvidia_load_ahead(device);
  for (AccordGpuImage *image; (image = find_image(device, module)); drop_image(device, image)) {
    accord_task_withdraw(&image->task);
    if (!image->handle)
      accord_gpu_image_load_ptx(image);
    if (!image->result)
      return image;
  }
  return load_now(device, module);
}

// ---- Launches ----

static uint32_t flags_in(const AccordGpuImage *image, const AccordKernel *kernel) {
  if (!image->carrier)
    return kernel->flags;
  const AccordInlined *inlined = accord_image_data(image->carrier, ACCORD_FORMAT_INLINED);
  return (kernel->flags & ~inlined->spared_flags) | inlined->added_flags;
}

static void load_function(AccordDevice *device, AccordKernelState *state) {
  const AccordKernel *kernel = state->kernel;
  accord_nvidia_size_heap(device, kernel);
  AccordGpuImage *image = state->image = require_image(device, kernel->module);
  int max_lanes = 0;
  ACCORD_CUDA(device, cuModuleGetFunction, &state->function, image->handle, kernel->name);
  ACCORD_CUDA(device, cuFuncGetAttribute, &max_lanes,
              ACCORD_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, state->function);
  state->flags = flags_in(image, kernel);
  state->max_lanes = max_lanes;
  state->occupancy_lanes = 0;
}

static AccordStackNeeds stack_needs(const AccordGpuImage *image) {
  if (image->whole)
    return image->whole->stack;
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
  AccordGpuStack *stack = image->stacks;
  while (stack && stack->kernel != state->kernel)
    stack = stack->next;
  if (!stack) {
    stack = accord_host_allocate(sizeof *stack);
    *stack = (AccordGpuStack){.kernel = state->kernel, .limit = SIZE_MAX, .next = image->stacks};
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
  if (launch->state->flags & ACCORD_KERNEL_STACK)
    ((AccordHeader *)launch->parameters)->stack = stack_room(device, launch->state);
  update_tables(device, launch->state->image);
}
