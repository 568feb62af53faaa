// What a device library, such as cuBLAS, asks of the runtime: to check a call's operands, to put it
// in order with the queues, and to run it where the current device does. No lock need be held.
#ifndef ACCORD_RUNTIME_ROUTINES_LIBRARY_H
#define ACCORD_RUNTIME_ROUTINES_LIBRARY_H

#include "runtime/explanations/cause.h"

#include <sys/param.h>

enum { ACCORD_LIBRARY_OPERANDS = 5, ACCORD_LIBRARY_GPUS = 16 };

// A band of a matrix. Element (i, j) is number `first + i + j * pitch` from the address, and is
// used if it is at most `below` under the diagonal and at most `above` over it.
typedef struct AccordLibraryOperand {
  const char *name; // the parameter's
  const char *address;
  size_t element_bytes;
  int64_t first, rows, columns, pitch, below, above;
  int position; // among the arguments, from 1
  bool is_read, is_written;
  bool is_on_host; // the library uses it before it returns
} AccordLibraryOperand;

typedef struct AccordLibraryRun {
  const char *start, *end;
} AccordLibraryRun;

// The used part of one column, which may be empty.
static inline AccordLibraryRun accord_library_column(const AccordLibraryOperand *operand,
                                                     int64_t column) {
  int64_t top = MAX(column - operand->above, 0);
  int64_t end = MIN(column + operand->below + 1, operand->rows);
  const char *start =
      operand->address + (operand->first + top + column * operand->pitch) * operand->element_bytes;
  return (AccordLibraryRun){start, start + MAX(end - top, 0) * operand->element_bytes};
}

// One GPU, from its start to its shutdown. The epoch is 0 for any other device.
typedef struct AccordLibraryGpu {
  int number;
  uint64_t epoch;
} AccordLibraryGpu;

// The first member of a library's own record.
typedef struct AccordLibraryCall {
  AccordCause cause;
  size_t bytes;      // of that record, which a queue may copy to run later
  void *stream;      // from acc_get_cuda_stream, or null for synchronous work
  bool blocks;       // it has a result for the host, and so waits on any stream
  bool follows_data; // it runs on the host unless its operands are on the device
  bool can_replay;   // on a GPU; see AccordCudaWork
  // The first has the device's lock, and its context current; it says whether it has put the work
  // on the stream that it is given. The second also serves a device whose memory the host can read.
  bool (*on_gpu)(void *call, void *stream);
  void (*on_cpu)(struct AccordLibraryCall *call);
  AccordLibraryGpu gpu; // set for on_gpu
  int operand_count;
  AccordLibraryOperand operands[ACCORD_LIBRARY_OPERANDS];
} AccordLibraryCall;

#pragma GCC visibility push(default)

// An operand on the wrong side ends the program with a finding.
// Needs: a record of `bytes` that points to nothing on the caller's stack, unless the call blocks.
void accord_library_run(AccordLibraryCall *call);
// Whether the runtime allocated the address on the current device. It asks no driver.
bool accord_library_owns(const void *address);
// Starts the current device if it is a GPU, and makes its context current.
AccordLibraryGpu accord_library_gpu(void);
bool accord_library_is_running(AccordLibraryGpu gpu);
// The async argument for work that must follow the stream's: acc_async_sync if it is no queue's.
int accord_library_queue_of(void *stream);
// Prints an error, and exits with status 1. The cause may be null.
_Noreturn void accord_library_fail(const AccordCause *cause, const char *format, ...)
    ACCORD_PRINTF(2);

#pragma GCC visibility pop

#endif
