// What the GPU loads as one CUDA module: the code of one or more of ours.
#ifndef ACCORD_RUNTIME_DEVICES_NVIDIA_IMAGES_H
#define ACCORD_RUNTIME_DEVICES_NVIDIA_IMAGES_H

#include "runtime/devices/background.h"
#include "runtime/devices/nvidia.h"

enum { ACCORD_GPU_LOG_BYTES = 4096 };

typedef struct AccordGpuMember {
  const AccordModule *module;
  const AccordPtx *ptx; // the module's own
  bool is_served;       // its kernels are launched from this image
  void *table;          // on the device; null if the code has none
  void **values;        // that were last written there
} AccordGpuMember;

typedef struct AccordGpuImage {
  const AccordPtx *whole;      // all its code; null if the driver links that of the members
  const AccordModule *carrier; // the module that holds `whole`, if that is an AccordInlined
  AccordGpuMember *members;    // the first is the one that it was made for
  int member_count;

  // Once the task is submitted, these are its own until it is withdrawn.
  AccordTask task;
  void *context;
  void *library;    // what the driver has made of `whole`; it owns the handle
  void *binary;     // what it has linked, until that is loaded
  int result;       // of the first call that failed
  const char *call; // which that was
  char log[ACCORD_GPU_LOG_BYTES];

  void *handle; // null until it is loaded
  bool has_tables;
  uint64_t globals_version;
  struct AccordGpuStack *stacks;
  struct AccordGpuImage *next;
} AccordGpuImage;

// ---- nvidia_images.c: these need the device's lock, which keeps the modules loaded ----

// How a module's kernels get their code, the best way first.
typedef enum AccordGpuWay {
  ACCORD_GPU_WHOLE,               // its own, or that with the routines which it imports
  ACCORD_GPU_LINKED_WITH_ALL,     // one link serves all modules that import
  ACCORD_GPU_LINKED_WITH_EXPORTS, // in case one of those spoils that link
  ACCORD_GPU_WAYS
} AccordGpuWay;

// An image that is not loaded yet, or null if that way is not open to the module.
// Needs: a module with PTX.
AccordGpuImage *accord_gpu_image_plan(const AccordModule *module, AccordGpuWay way);
// Null if the module is no member.
const AccordGpuMember *accord_gpu_image_member(const AccordGpuImage *image,
                                               const AccordModule *module);

// ---- nvidia_loading.c: these report nothing ----

// Has the driver compile the PTX, and sets `library`, `binary` or `result`. It needs no lock, and
// makes the image's context current on this thread.
void accord_gpu_image_compile(AccordGpuImage *image);

// The rest need the context current. A load also loads every kernel that the image serves.

// False if it has none that the GPU and the driver take.
bool accord_gpu_image_load_machine_code(AccordGpuImage *image, const AccordDevice *device);
// Compiles it first, unless that has been tried. Sets `result` if it fails.
void accord_gpu_image_load_ptx(AccordGpuImage *image);
// Makes the driver open the library of its compiler. On another thread that would wait for a dlopen
// or dlclose, whose constructors or destructors may in turn wait for that thread.
void accord_gpu_wake_compiler(void);

#endif
