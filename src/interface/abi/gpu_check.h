// What checked kernels and the checker's library share on a GPU. It has abi.h's version.
#ifndef ACCORD_ABI_GPU_CHECK_H
#define ACCORD_ABI_GPU_CHECK_H

#include "abi/check.h"

// One for each checked access of a kernel, in host memory. Device code knows it by its number.
typedef struct AccordGpuSite {
  AccordCheckSite *site;
  const AccordCheckLoop *loop; // the innermost parallel loop around it, or null
} AccordGpuSite;

// What a pointer whose value is `key` may reach. A block has a row whose key is its start, and one
// more if its subscripts count from elsewhere.
typedef struct AccordGpuRow {
  uint64_t key, start, end;
  uint64_t is_deleted;
} AccordGpuRow;

typedef enum AccordGpuVerdict {
  ACCORD_GPU_OUTSIDE, // the block that `start` names
  ACCORD_GPU_DELETED,
  ACCORD_GPU_UNKNOWN, // in no block: another library's memory, or the host's
} AccordGpuVerdict;

typedef struct AccordGpuFault {
  uint32_t site, verdict;
  uint64_t address, bytes, origin, holder, start;
  int64_t indices[ACCORD_CHECK_INDICES];
} AccordGpuFault;

enum { ACCORD_GPU_FAULTS = 64, ACCORD_GPU_FLAGS = 1024 };

// Both sides can reach it, also after the kernel has failed.
typedef struct AccordGpuReport {
  AccordGpuFault faults[ACCORD_GPU_FAULTS];
  uint32_t is_filled[ACCORD_GPU_FAULTS];
} AccordGpuReport;

// In device memory. The kernel's header points to it.
typedef struct AccordGpuTable {
  AccordGpuReport *report;
  uint32_t row_count, fault_count;
  // By site, with the last for all that stop the kernel: 1 while a lane reports, and then 2.
  uint32_t flags[ACCORD_GPU_FLAGS];
  AccordGpuRow rows[]; // by key
} AccordGpuTable;

#endif
