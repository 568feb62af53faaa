// The part of the interface that describes kernels and serves them while they run. As in abi.h, a
// change that an old object would notice needs a new ACCORD_ABI_VERSION.
#ifndef ACCORD_ABI_KERNEL_H
#define ACCORD_ABI_KERNEL_H

#include "abi/image.h"

#include <stdbool.h>
#include <stdint.h>

// ---- What an object stores ----

// A global or module variable that a device routine uses.
typedef struct AccordGlobal {
  const char *name;
  void *host;
  const char *file; // of a use
  int64_t line;
} AccordGlobal;

// Where device code leaves the reason before it traps. Both sides can reach it.
typedef struct AccordDeviceStatus {
  uint32_t reason; // 0, or an AccordStopReason
  int32_t code;
  char text[504];
} AccordDeviceStatus;

typedef enum AccordStopReason {
  ACCORD_STOP_STATEMENT = 1, // stop, error stop, exit: print the text if any, exit with the code
  ACCORD_STOP_ASSERTION,     // assert, abort: print the text and abort
  ACCORD_STOP_HEAP, // the device's heap is spent; the text says where, the code how many KiB
} AccordStopReason;

enum {
  ACCORD_MODULE_IMPORTS = 1, // its device code calls routines of other modules
  ACCORD_MODULE_EXPORTS = 2,
  ACCORD_MODULE_CHECKED = 4,
  ACCORD_MODULE_MANAGED = 8,
  ACCORD_MODULE_SYNCHRONOUS = 16,
  ACCORD_MODULE_SETS_DESCRIPTORS = 1 << 8, // its device code may change those of members
};

// One per object, writable. Device code finds the status block and the globals in a table of 1 +
// global_count addresses: the status first, then each global's device copy, or null while it has
// none. The runtime keeps the table current at each launch.
typedef struct AccordModule {
  uint32_t version; // ACCORD_ABI_VERSION; stays first
  uint32_t devices; // ACCORD_ON_* bits that it has code for
  uint32_t flags;
  uint32_t global_count;
  const char *file;
  AccordImages images; // that hold all of its kernels
  void **table;        // the one that images of functions read
  const AccordGlobal *globals;
  void *state; // the runtime's
} AccordModule;

enum {
  ACCORD_KERNEL_GANGS = 1, // has a gang loop; otherwise one gang runs, unless num_gangs says more
  ACCORD_KERNEL_LANES = 2, // has a worker or vector loop; otherwise a gang is one lane
  // Has vector loops inside worker loops. The vector length is a power of two up to 32, or else
  // there is one worker.
  // Without this flag there is one worker, and the vector length is the whole gang. A gang with
  // lanes always has a multiple of 32 of them, and at most 1024.
  ACCORD_KERNEL_WORKERS = 4,
  ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS = 8, // a gang takes one iteration per worker at a time
  ACCORD_KERNEL_GANG_LOOP_SPANS_LANES = 16,  // a gang takes one iteration per lane at a time
  ACCORD_KERNEL_BARRIERS = 32,               // lanes meet at barriers or shuffles
  ACCORD_KERNEL_REDUCES = 64,                // gangs combine results: fewer gangs cost less
  ACCORD_KERNEL_GANG_DIMENSIONS = 128,       // uses gang(dim:2) or gang(dim:3)
  ACCORD_KERNEL_HEAP = 256,                  // allocates on the device's heap
  ACCORD_KERNEL_PRINTS = 512,
  ACCORD_KERNEL_STACK = 1024,          // reads `stack` in its header
  ACCORD_KERNEL_FAR_PARAMETERS = 2048, // takes only its header by value
  // Prefers shared memory to scratch for the `lane_bytes`; see accord_lane_memory.
  ACCORD_KERNEL_LANE_MEMORY = 1 << 13,
  ACCORD_KERNEL_TABLES = 1 << 14, // each gang fills and delivers the tables of tally.h
  // A gang has ACCORD_TILE_LANES lanes, and any number of gangs will do, whatever the clauses say.
  ACCORD_KERNEL_TILED = 1 << 15,
  // Its lanes take one iteration and no more, so there must be gangs enough for all iterations.
  ACCORD_KERNEL_ONE_ROUND = 1 << 16,
  ACCORD_KERNEL_UNROLLED = 1 << 17,    // a lane overlaps the loads of several iterations
  ACCORD_KERNEL_UNEVEN_ROWS = 1 << 18, // the length of its vector loops depends on the data
  ACCORD_KERNEL_HIDES_GANGS = 1 << 20, // gives the same results with any number of gangs
  // If its work allows, gangs along the second dimension take slices of one iteration. There is
  // then one worker, no more slices than lanes, and a gang along the first for each iteration, of
  // which there are at most ACCORD_MOST_SLICED_ROWS. It needs scratch only then.
  ACCORD_KERNEL_SLICES = 1 << 21,
  // A CUDA Fortran kernel. It gets exactly the shape that its launch asks for, and sim makes one
  // call per lane even if it is checked.
  ACCORD_KERNEL_CUDA = 1 << 24,
  ACCORD_KERNEL_CROSSWISE_ROWS = 1 << 25, // its workers, not its lanes, touch neighbouring elements
  ACCORD_KERNEL_SETS_WIDTH = 1 << 26,     // gets one worker, and divides that itself
  ACCORD_KERNEL_ROWS_WRITE = 1 << 27,     // a loop that only lanes share writes to memory
};

enum { ACCORD_TILE_LANES = 256 };

// The longest loop that a worker of so many lanes suits, for the launch or the kernel to go by. A
// lane should take several iterations, to pay for the code around the loop and for its reductions.
// But stores need some lanes side by side, to fill whole sectors.
enum { ACCORD_ROUNDS_IN_A_ROW = 8, ACCORD_LANES_FOR_STORES = 8, ACCORD_ROUNDS_OF_FEWER_LANES = 2 };
static inline int64_t accord_longest_row(int64_t lanes, bool writes) {
  bool are_too_few = writes && lanes < ACCORD_LANES_FOR_STORES;
  return lanes * (are_too_few ? ACCORD_ROUNDS_OF_FEWER_LANES : ACCORD_ROUNDS_IN_A_ROW);
}

// A pointer that a kernel follows, for explaining a fault.
typedef struct AccordPath {
  const char *text; // `this->u.data`
  const char *file; // of the first use
  uint32_t line;
  int32_t parent; // the path that it is loaded through, or -1 if it is a parameter
  int64_t offset; // from where the parent points, or into the parameters
} AccordPath;

// Writable. On every device a kernel takes one block of parameters, which starts with an
// AccordHeader: by value on nvidia, by address on the CPU.
typedef struct AccordKernel {
  AccordModule *module;
  const char *name;    // in the module's images
  AccordImages images; // its own
  const AccordPath *paths;
  uint32_t path_count;
  uint32_t line; // of its outermost loop
  uint32_t flags;
  uint32_t parameter_bytes;
  uint32_t shared_bytes;                 // that sim must give each gang; the PTX declares its own
  void *state;                           // the runtime's
  const struct AccordGpuSite *gpu_sites; // of a checked kernel; see gpu_check.h
} AccordKernel;

enum { ACCORD_COUNTERS = 64, ACCORD_MOST_PARAMETER_BYTES = 4096 };
enum { ACCORD_MOST_SLICED_ROWS = ACCORD_COUNTERS - 1 }; // each has a counter, and one is a lock

// Filled in by the runtime at each launch.
typedef struct AccordHeader {
  void *scratch;      // gangs * (gang_bytes + lanes per gang * lane_bytes), aligned to 16
  uint32_t *counters; // ACCORD_COUNTERS zeroes, which the kernel leaves at zero
  void *checks;       // of a checked kernel on nvidia: its AccordGpuTable
  AccordStackRoom stack;
  void *far_parameters; // a copy of the whole block in device memory, if the kernel asks for one
} AccordHeader;

typedef struct AccordWork {
  int64_t iterations; // of the gang loop; -1 if only the device knows
  int64_t gang_bytes, lane_bytes;
  int64_t row_length; // the most iterations of a loop that only lanes share; -1 if not known
  int64_t may_slice;  // see ACCORD_KERNEL_SLICES
  int64_t worker_bytes;
} AccordWork;

// ---- What kernels call on the CPU ----

#pragma GCC visibility push(default)

// The running lane. Outside kernels it is all zeroes but for gangs, workers and lanes, which are 1.
typedef struct AccordLane {
  uint32_t gang[3], gangs[3];
  uint32_t worker, workers;
  uint32_t lane, lanes; // within the worker
  void *shared;         // sim: the gang's shared memory, aligned to 16
  void *lane_memory;    // sim: more of it, for the lanes' arrays, or null
} AccordLane;

#ifndef __NVPTX__
extern _Thread_local AccordLane accord_lane __attribute__((tls_model("initial-exec")));
#endif

// An access in device code.
typedef struct AccordAccess {
  const char *file;
  uint32_t line;
  uint32_t is_write;
  uint32_t alignment; // that a GPU would insist on; 0 for any
  uint16_t is_atomic;
  uint16_t is_global; // the compiler has taken it to be in neither shared memory nor a stack
} AccordAccess;

// All of sim's device memory lies in the first range. The second leaves out stacks and shared
// memory, so kernels test addresses against it inline.
extern uintptr_t accord_sim_start, accord_sim_size, accord_sim_global_start, accord_sim_global_size;
// For any other address, or a misaligned one: returns if a GPU would allow the access (to the
// lane's stack, shared memory, read-only data, managed memory), and otherwise stops the program.
void accord_sim_check(const void *address, const AccordAccess *access);
// The stack's primitives; see src/kernel/primitives.h.
bool accord_sim_is_in_stack(const void *address);
void **accord_sim_stack_slot(void);
// Stops the program for an array that a GPU's stack could not hold.
void accord_sim_refuse_array(uint64_t bytes);
// Waits for the other lanes of the gang, or of this worker. A lane that has ended has arrived.
void accord_sim_gang_barrier(void);
void accord_sim_worker_barrier(void);
// All lanes in an aligned group of `width` (a power of two up to 32, counted across the gang) call
// this; each gets the value of the lane whose number differs from its own by xor with `distance`.
uint64_t accord_sim_shuffle(uint64_t value, uint32_t distance, uint32_t width);
// The heap of device code. Null when it is spent.
void *accord_sim_allocate(uint64_t bytes);
void accord_sim_free(void *memory);
// Acts on a stop in device code on any CPU device.
_Noreturn void accord_cpu_stop(uint32_t reason, int32_t code, const char *text);

#pragma GCC visibility pop

#endif
