// Sizes a GPU's heap and its lanes' stacks for the kernels that need more than the driver gives.
#include "runtime/devices/nvidia_limits.h"

#include "runtime/devices/nvidia.h"
#include "runtime/images.h"
#include "runtime/settings.h"

#include <assert.h>
#include <sys/param.h>

enum {
  SHARE_OF_MEMORY_FOR_HEAP = 64,
  SHARE_OF_MEMORY_FOR_ARRAYS = 16, // the heap, where arrays may leave the stack for it
  SHARE_OF_FREE_MEMORY = 4,        // the most that the heap or the stacks take unasked
  LANES_IN_MULTIPROCESSOR = 2048,
  LARGEST_STACK = 511 << 10,
  LIBRARY_FRAME_BYTES = 2 << 10, // for the heap's routines, printf, and saying why a lane stops
};

static size_t spare_bytes(AccordDevice *device) {
  return device->operations->free_bytes(device) / SHARE_OF_FREE_MEMORY;
}

static void find_wish(AccordModule *module, void *has_wish) {
  const AccordPtx *ptx = accord_image_data(module, ACCORD_FORMAT_PTX);
  *(bool *)has_wish |= ptx && ptx->stack.wish.arrays;
}

// The driver's own heap is 8 MiB. It refuses another size once any kernel has used the heap, and
// then the heap stays as it is.
void accord_nvidia_size_heap(AccordDevice *device, const AccordKernel *kernel) {
  AccordGpu *gpu = device->native;
  if (gpu->has_sized_heap || !(kernel->flags & (ACCORD_KERNEL_HEAP | ACCORD_KERNEL_STACK)))
    return;
  bool has_wish = false;
  accord_registry_each_module(find_wish, &has_wish);
  size_t bytes = device->properties.memory /
                 (has_wish ? SHARE_OF_MEMORY_FOR_ARRAYS : SHARE_OF_MEMORY_FOR_HEAP);
  size_t spare = spare_bytes(device);
  int result = accord_driver.cuCtxSetLimit(ACCORD_CU_LIMIT_MALLOC_HEAP_SIZE, MIN(bytes, spare));
  if (result != ACCORD_CUDA_ERROR_INVALID_VALUE && result != ACCORD_CUDA_ERROR_OUT_OF_MEMORY)
    accord_driver_check(device, result, "cuCtxSetLimit");
  gpu->has_sized_heap = true;
}

// Beyond what is shared out, the stack holds the kernel's frame, a chain of routines that leads to
// the first test, and one after the last, which may end in a chain in another file.
static size_t untested_bytes(AccordDevice *device, AccordStackNeeds needs, void *function) {
  int frame = 0;
  ACCORD_CUDA(device, cuFuncGetAttribute, &frame, ACCORD_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
              function);
  return frame + 3UL * needs.frames + LIBRARY_FRAME_BYTES;
}

static void set_stack_limit(AccordDevice *device, size_t bytes) {
  AccordGpu *gpu = device->native;
  if (bytes > gpu->stack_limit)
    ACCORD_CUDA(device, cuCtxSetLimit, ACCORD_CU_LIMIT_STACK_SIZE, gpu->stack_limit = bytes);
}

// Each purpose gets its part of what there is.
static AccordStackRoom divide(AccordStackRoom wish, size_t bytes) {
  assert(wish.arrays + wish.calls > 0);
  size_t arrays = bytes * wish.arrays / (wish.arrays + wish.calls) / 16 * 16;
  return (AccordStackRoom){arrays, bytes - arrays};
}

// With less than they wish for, lanes put more arrays on the heap. The driver allocates a stack for
// every lane that the GPU can hold, so the limit only ever rises, until memory runs short.
AccordStackRoom accord_nvidia_size_stack(AccordDevice *device, AccordStackNeeds needs,
                                         void *function) {
  const AccordGpu *gpu = device->native;
  size_t asked = accord_settings()->stack_bytes, wish = needs.wish.arrays + needs.wish.calls;
  if (!wish)
    return needs.wish;
  if (asked)
    wish = asked;
  size_t untested = untested_bytes(device, needs, function);
  size_t bytes = MIN(untested + wish, LARGEST_STACK);
  if (bytes > gpu->stack_limit && !asked) {
    size_t affordable = spare_bytes(device) / gpu->multiprocessors / LANES_IN_MULTIPROCESSOR;
    bytes = MIN(bytes, untested + affordable);
  }
  set_stack_limit(device, bytes);
  AccordStackRoom room = divide(needs.wish, MAX(bytes, untested) - untested);
  room.calls += needs.frames;
  return room;
}
