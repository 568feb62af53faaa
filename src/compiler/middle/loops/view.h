// An array as a descriptor gives it to flang's runtime.
#ifndef ACCORD_MIDDLE_LOOPS_VIEW_H
#define ACCORD_MIDDLE_LOOPS_VIEW_H

#include "abi/descriptor.h"
#include "middle/constructs/region.h"

typedef struct View {
  Value base;
  Value extents[ACCORD_MAX_RANK], strides[ACCORD_MAX_RANK];
} View;

// What an array of numbers or logicals holds.
typedef struct Element {
  int64_t bytes; // 0 if it is not known, or is something else
  NumberKind kind;
} Element;

// -1 unless the descriptor is one that flang has made for the call.
int view_rank(Value descriptor);
// For an optional argument, which is absent if it is null: the descriptor that it is otherwise.
// Flang fills that in even for an array that is not allocated.
Value view_if_present(Value argument);
// The region is null for a routine.
Element view_element(const Region *region, Value descriptor);
// Null unless it is an integer or a logical of at most 8 bytes, a float or a double.
Type element_number_type(Element element);
// A type in which any known element can be copied.
Type element_copy_type(Element element);

// Builds the loads. A scalar, whose own rank is 0, repeats in each of `rank` dimensions, and has no
// extents.
View view_read(Value descriptor, int own_rank, int rank);
// Makes a descriptor that has its type and rank describe the view, with lower bounds of 1.
void view_write(Value descriptor, const View *view, int rank);
// Gives a view that has its extents the strides of a contiguous array. Returns its size in bytes.
Value view_lay_out(View *view, int rank, int64_t element_bytes);

// Starts loops over all elements, in their order, and fills in their subscripts, which run from 0.
// Returns the first instruction after the loops, or null if the rank is 0.
// Spoils: the function's analyses.
Value view_begin_loops(const View *view, int rank, Value *subscripts);
// These two are tagged as accesses to data.
Value view_load(const View *view, int rank, const Value *subscripts, Type type);
Value view_store(const View *view, int rank, const Value *subscripts, Value value);

#endif
