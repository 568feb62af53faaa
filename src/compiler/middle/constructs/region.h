// A compute construct, cut out into a function whose arguments are the variables it captures.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_REGION_H
#define ACCORD_MIDDLE_CONSTRUCTS_REGION_H

#include "middle/constructs/construct.h"
#include "middle/variables.h"

#include <assert.h>

typedef enum CaptureKind {
  CAPTURE_SCALAR,     // passed by value
  CAPTURE_POINTER,    // its value, translated
  CAPTURE_OBJECT,     // the address of its device copy
  CAPTURE_DESCRIPTOR, // by value, with the base address translated
} CaptureKind;

// An argument of the region's function. `proxy` stands for it at the call until it is mapped.
typedef struct Argument {
  Value proxy, parameter;
} Argument;

typedef struct Capture {
  CaptureKind kind;
  Value root; // the variable's address; for a pointer with `is_value`, the pointer itself
  Variable variable;
  Type type;
  Value bytes; // of an object
  Argument value;
  Argument target;  // of a scalar that is written: where its last value goes
  Argument cell;    // the same, of a pointer or a descriptor that the host must translate back
  Argument present; // of a Fortran dummy argument
  Value host_value; // of a scalar
  bool is_value;
  bool is_mapped, has_section; // a visible clause names it, or a section of it
  bool is_written, is_live;    // of a scalar: its last value may matter
  bool is_used, is_changed;    // the data that it leads to
  bool is_more_than_result;    // than the target of reductions
  bool is_folded_into;         // by the reduction of a section
  bool is_distinct;            // overlaps no other capture that is
  bool is_reduced;             // by a reduction that the compiler found
  bool is_stored;              // a gang that changes the scalar stores it in its device copy
  bool is_exposed;             // a pointer may lead to the scalar
  bool is_only_passed;  // nothing but a routine that cannot be read may change the descriptor
  bool is_only_present; // the pointer is given back only if it has a device copy itself
  ptrdiff_t *rivals;    // list: the captures that may lead to it, which a launch tests
  Value *members;       // list: the AccordRange of each member that is used
  Value slot;           // the runtime's number for its operand
  Value *extents;       // of a pointer: the offsets for accord_infer_extent, built before the call
} Capture;

// How far a region has come. Each pass asserts the stage that it needs.
typedef enum RegionStage {
  REGION_CAPTURED,  // its code is still in the user's function
  REGION_OUTLINED,  // it has a function, whose variables are in memory
  REGION_IN_VALUES, // its callees are inlined, and it is in SSA form
  REGION_SETTLED,   // it is known which scalars travel in registers
  REGION_READ,      // the host reads those scalars
  REGION_SCHEDULED, // its loops are nests, or sequential
  REGION_SPLIT,     // its kernels are functions of their own
  REGION_MAPPED,    // only launches and the runtime's calls are left
} RegionStage;

typedef struct Region {
  RegionStage stage;
  Construct *construct;
  const char *function_name;
  Value function, call;
  Value close; // the first instruction that follows all that is built around the call
  Argument handle;
  Capture *captures; // list
  bool default_present;
} Region;

// For the pass that brings a region to a stage. No stage may be skipped or repeated.
static inline void region_advance(Region *region, RegionStage stage) {
  assert(region->stage + 1 == stage);
  region->stage = stage;
}

// ---- region.c: questions ----

bool region_is(const Region *region, DirectiveKind kind);
// Whether a scalar in no clause is treated as in `copy`, and not as in `firstprivate`.
bool region_copies(const Region *region, const Capture *capture);
// The capture whose value a parameter of the region's function brings, or null.
Capture *region_capture_of(const Region *region, Value parameter);
// The addresses from outside that a span uses.
Value *span_outside_pointers(Span span);

// ---- capture.c ----

// Decides how each variable is captured, and moves the construct's own allocas into it.
// Needs: the function's variables; all its directives lowered, and none of its regions outlined,
// since a scalar's fate depends on what the others do with it.
// Spoils: dead code in the construct, and what only served that.
Region *region_capture(Construct *construct);

// ---- outline.c ----

// Moves the construct's code to a function, which is called with a proxy for each argument.
// Needs: REGION_CAPTURED, and the function's variables dropped.
// Spoils: the construct's markers, and so its span.
void region_outline(Region *region);

// ---- kernels/mapping.c ----

// Builds the host's reads of the scalars that are passed by value.
// Needs: REGION_SETTLED.
void region_read_scalars(Region *region);
// Notes what the code does with each capture.
// Needs: the kernels' code still in the region's function.
void region_note_uses(Region *region);
// For the globals that inlined routines use.
void region_translate_globals(Region *region);
// Maps and translates the captures.
// Needs: REGION_SPLIT, and their uses noted.
// Spoils: the proxies.
void region_map(Region *region);

#endif
