// A compute construct, cut out into a function whose arguments are the variables it captures.
#ifndef ACCORD_MIDDLE_CONSTRUCTS_REGION_H
#define ACCORD_MIDDLE_CONSTRUCTS_REGION_H

#include "middle/constructs/construct.h"
#include "middle/variables.h"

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
  Value *extents; // of a pointer: pairs of first and end offsets, built before the call
} Capture;

typedef struct Region {
  Construct *construct;
  const char *function_name;
  Value function, call;
  Argument handle;
  Capture *captures; // list
  bool default_present;
} Region;

// Decides how each variable is captured. All of a function's regions need this before any is
// outlined.
Region *region_capture(Construct *construct);
void region_outline(Region *region);
void region_read_scalars(Region *region);
void region_note_uses(Region *region);
// For the globals that inlined routines use.
void region_translate_globals(Region *region);
// Maps and translates the captures, once their uses are noted.
void region_map(Region *region);

bool region_is(const Region *region, DirectiveKind kind);
Capture *region_capture_of(const Region *region, Value parameter);

#endif
