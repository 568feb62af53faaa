// The checker's passes, in the order of the pipeline. Only the first runs in an ordinary build.
//
// Names are attached while the user's variables are known, and marks once the loops are planned.
// Neither changes what the other passes decide. The calls of the checker come last.
#ifndef ACCORD_INSTRUMENT_INSTRUMENT_H
#define ACCORD_INSTRUMENT_INSTRUMENT_H

#include "middle/loops/plan.h"

// ---- advice.c: what can be said at compile time ----

// For a prepared function's constructs.
void advise_on_clauses(Construct **constructs);
// For a captured region, before it is outlined.
void advise_on_scalars(const Region *region, Construct **all);
// Once the loops are placed.
void advise_on_loops(const Planner *planner);

// ---- naming.c ----

void instrument_start(void);
// Whether the function is the user's own, and so worth preparing for instrument_name.
bool instrument_names(Value function);
// Records what each access of a prepared function is to.
void instrument_name(Value function, Construct **constructs);
// Tells the checker the run-time bounds of what a region captures, before it is outlined.
void instrument_shapes(const Region *region);
// The same for an argument of a CUDA kernel, at the builder in its stub.
void instrument_argument(Value descriptor);

// ---- scalars.c ----

// Marks the reads of local scalars that nothing can have set, while those are still in memory.
void instrument_unset(Region **regions);

// ---- marks.c ----

// Once the host reads a region's scalars.
void instrument_region(const Region *region);
void instrument_loops(const Planner *planner);
// For the copy of a kernel that sim runs, before it is lowered.
void instrument_kernel(const Region *region, Value function);
// For any other code.
void instrument_strip(Value function);

// ---- cuf.c ----

// The copy of a CUDA kernel's entry point that sim runs.
Value instrument_copy_cuda_kernel(Value function);
// For each function of sim's module.
void instrument_cuda(Value function);

// ---- gpu.c ----

// Before a kernel is lowered, which adds accesses of its own.
void instrument_choose_gpu_accesses(Value function);
// After it is lowered for lanes. A call of that name gives the table. Returns its AccordGpuSite
// list.
Value instrument_gpu(Value function, const char *table_call);

// ---- device.c and host.c ----

// All of sim's module, which has kernels of these names.
void instrument_device(const char **kernels);
// All of the current module.
void instrument_host(void);

#endif
