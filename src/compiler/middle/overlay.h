// An object of which only a part is private: each access goes to the copy or to the original.
#ifndef ACCORD_MIDDLE_OVERLAY_H
#define ACCORD_MIDDLE_OVERLAY_H

#include "middle/section.h"

enum {
  OVERLAY_REDUCES = 1,
  OVERLAY_HAS_SIBLING = 2, // the same directive names another part of the object
};

// A pointer that stands for `origin`, but leads to `copy` within the section. The copy is aligned
// as stated, and is laid out as the section is.
Value overlay_build(Value origin, Value copy, const Section *section, unsigned alignment,
                    unsigned flags);
// Replaces each overlay. This comes before any pass that asks what may alias: LLVM cannot know that
// an access through an overlay reaches the copy.
// Needs: the function's callees inlined.
// Spoils: if there is an overlay, the function's values and blocks, as ir_run_passes does.
void overlays_resolve(Value function);
// Takes back what a load or store claims of its address beyond that alignment.
void access_limit_alignment(Value access, unsigned alignment);

#endif
