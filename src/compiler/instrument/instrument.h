// The checker's passes, in the order of the pipeline. Each is headed by its point in
// middle/hooks.h, at which pipeline/builds.c runs it.
//
// Names are attached while the user's variables are known, and marks once the loops are planned.
// Neither changes what the other passes decide. The calls of the checker come last.
//
// An instruction carries its name, its array's shape or its loop as a number in a tag, which
// survives cloning and inlining. The tables that those numbers lead to are the unit's. They only
// grow, so an answer does not depend on what has been read since.
#ifndef ACCORD_INSTRUMENT_INSTRUMENT_H
#define ACCORD_INSTRUMENT_INSTRUMENT_H

#include "middle/loops/plan.h"

// ---- In every build ----

// Starts the unit's tables.
void instrument_start(void);
// Warns of loop indices in data clauses.
// Needs: the constructs of a prepared function.
// Spoils: nothing.
void advise_on_clauses(Construct **constructs);

// ---- wants_function and function_prepared ----

// Whether the function is the user's own, and so worth preparing for instrument_name.
bool instrument_names(Value function);
// Records what each access and each call of a library is to.
// Needs: the function prepared, with its variables known and still in memory.
// Spoils: nothing; it adds only tags.
void instrument_name(Value function, Construct **constructs);

// ---- region_captured ----

// Warns of scalars that are private only by custom, and finds results that the host will miss.
// Needs: REGION_CAPTURED, and the variables of its function.
// Spoils: nothing.
void advise_on_scalars(const Region *region, Construct **all);
// Tells the checker the run-time bounds of the arrays that a region captures.
// Needs: REGION_CAPTURED, and instrument_name and the extents of its function.
// Spoils: nothing; it adds calls before the construct is entered.
void instrument_shapes(const Region *region);

// ---- regions_outlined ----

// Marks the reads of local scalars that nothing can have set, in regions and in routines.
// Needs: REGION_OUTLINED, so that the scalars are still in memory.
// Spoils: nothing; it adds only marks.
void instrument_unset(Region **regions);

// ---- region_simplified ----

// Names the pointers of a region's accesses, and follows the scalars that go in and out.
// Needs: REGION_READ.
// Spoils: nothing in the region; it adds calls around it.
void instrument_region(const Region *region);

// ---- loops_planned ----

// Reports what the loops do against their clauses.
// Needs: every loop placed, and none changed yet.
// Spoils: nothing.
void advise_on_loops(const Planner *planner);
// Marks the start of each iteration that is shared out, or is declared independent.
// Needs: as above.
// Spoils: nothing; the forest and the plans still hold.
void instrument_loops(const Planner *planner);

// ---- before_lanes and after_lanes ----

// Tags the accesses that are the user's, as the lowering adds others.
// Needs: a kernel's copy, not yet lowered.
// Spoils: nothing.
void instrument_choose_gpu_accesses(Value function);
// Makes them test their addresses on the GPU. A call of that name gives the table of what is
// mapped. Returns the kernel's list of AccordGpuSite.
// Needs: that copy, lowered for lanes.
// Spoils: its marks and its analyses.
Value instrument_gpu(Value function, const char *table_call);

// ---- sim_kernel and sim_cuda_kernel ----

// Tags the user's accesses, and marks private storage and the results of reductions.
// Needs: REGION_SPLIT, and a copy of one of its kernels, not yet lowered.
// Spoils: the copy's analyses.
void instrument_kernel(const Region *region, Value function);
// Makes the copy of a CUDA kernel that sim runs, with its accesses tagged.
// Needs: its entry point, in SSA form.
// Spoils: nothing.
Value instrument_copy_cuda_kernel(Value function);

// ---- cuda_descriptor_sent ----

// Tells the checker the bounds of an array that a CUDA kernel gets.
// Needs: the builder in the kernel's stub, and instrument_name of the kernel.
// Spoils: nothing.
void instrument_argument(Value descriptor);

// ---- host_module ----

// Makes all of the current module call the checker.
// Needs: no device code left. It is best run once what can be is in registers.
// Spoils: all marks, and the contents of new locals, which it fills.
void instrument_host(void);

// ---- nvidia_module ----

// Erases a function's marks.
void instrument_strip(Value function);

// ---- sim_module ----

// Makes all of sim's module call the checker. It has kernels of these names.
// Needs: those kernels lowered for a CPU, and the device library not yet linked.
// Spoils: all marks and analyses, and the address of each access, which the checker now gives.
void instrument_device(const char **kernels);

#endif
