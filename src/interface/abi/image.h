// The forms in which an object carries device code. As in abi.h, a change that an old object would
// notice needs a new ACCORD_ABI_VERSION.
#ifndef ACCORD_ABI_IMAGE_H
#define ACCORD_ABI_IMAGE_H

#include <stdint.h>

// What code is compiled for. These are bits, for a device may run the code of several.
typedef enum AccordTarget {
  ACCORD_TARGET_CPU = 1,      // one call per gang, which has one lane
  ACCORD_TARGET_WIDE_CPU = 2, // the same, for the wide processors of abi/machine.h
  ACCORD_TARGET_SIM = 4,      // one call per lane; if checked, one call per gang
  ACCORD_TARGET_NVIDIA = 8,
} AccordTarget;

// What an image's data is.
typedef enum AccordFormat {
  ACCORD_FORMAT_FUNCTION, // an AccordFunction
  ACCORD_FORMAT_PTX,      // an AccordPtx
  ACCORD_FORMAT_REASON,   // a text that says why a target that was asked for has no code
  ACCORD_FORMAT_INLINED,  // an AccordInlined, which is code for another module's kernels
} AccordFormat;

typedef struct AccordImage {
  uint32_t target; // ACCORD_TARGET_* bits
  uint32_t format; // AccordFormat
  const void *data;
} AccordImage;

// The best come first. A device takes the first that it can run, of a kernel's and then of its
// module's.
typedef struct AccordImages {
  const AccordImage *list;
  uint64_t count;
} AccordImages;

typedef void AccordFunction(const void *parameters);

// Bytes of a lane's stack, beyond the fixed frames of a call graph with no cycle.
typedef struct AccordStackRoom {
  uint32_t arrays; // for those of run-time size
  uint32_t calls;  // for recursion
} AccordStackRoom;

// What a module's code needs of each lane's stack.
typedef struct AccordStackNeeds {
  AccordStackRoom wish;
  uint32_t frames; // the most that its routines use without testing for room
} AccordStackNeeds;

// What ptxas has made of some PTX.
typedef struct AccordMachineCode {
  const void *elf;
  uint32_t capability; // 86 for sm_86
} AccordMachineCode;

typedef struct AccordPtx {
  const char *text;
  const char *table; // the symbol of the module's table
  AccordStackNeeds stack;
  uint32_t max_registers; // for a lane; 0 for no limit
  // These lists end with a null, and are null if they are empty.
  const char *const *kernels; // their symbols
  const AccordMachineCode *machine_code;
  uint64_t identity; // a hash of the code that it was made from, if its object stores that; or 0
} AccordPtx;

// A module's kernels with the routines that they import, made when the program was linked.
typedef struct AccordInlined {
  const AccordPtx *ptx;       // has the tables of all the modules
  const uint64_t *identities; // of the module with the kernels, then of the others; ends with 0
  // The kernels' flags allow for whatever an unseen routine may do. These ACCORD_KERNEL_* bits hold
  // for none of them after all, and these may hold for any.
  uint32_t spared_flags, added_flags;
} AccordInlined;

#endif
