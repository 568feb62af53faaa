// Marks the loads that nothing in a lowered kernel can overwrite, with its routines in sight.
#ifndef ACCORD_BACK_GPU_UNCHANGED_H
#define ACCORD_BACK_GPU_UNCHANGED_H

#include "llvm/ir.h"

// Needs: SSA form, with the device library inlined; the notes of pointees.h and storage.h.
// Spoils: nothing.
void unchanged_mark(Value kernel);

#endif
