// The bounds of the array that an access subscripts.
#ifndef ACCORD_CHECKER_STATE_SHAPE_H
#define ACCORD_CHECKER_STATE_SHAPE_H

#include "abi/descriptor.h"
#include "checker/state/access.h"

// The dimension that varies fastest comes first. Strides are positive, and so is each extent but
// the last, which is negative if it is not known. A lower bound may be ACCORD_CHECK_UNKNOWN.
typedef struct Shape {
  int rank; // 0 if nothing is known
  int64_t element_bytes;
  int64_t lower[ACCORD_MAX_RANK], count[ACCORD_MAX_RANK], stride[ACCORD_MAX_RANK];
} Shape;

static inline int64_t floor_divide(int64_t number, int64_t divisor) {
  return number / divisor - (number % divisor < 0);
}

// Notes where an array's bounds are, for the kernels that this thread launches next.
void accord_shape_capture(uint64_t key, const void *bounds);

// Finds the shape on the host or on sim, and says whether it is known.
// Needs: sim's lock, unless the access is the host's.
bool accord_shape_find(const Access *access, Shape *shape);
// The same from a copy of so many bytes at the access's holder.
bool accord_shape_read(const Access *access, const void *holder, size_t room, Shape *shape);
// The bytes that the array spans from its origin, if they are known.
bool accord_shape_bytes(const Shape *shape, size_t *bytes);
// The first and then the last of those three.
bool accord_shape_extent(const Access *access, size_t *bytes);

// The bytes that all but the `outer` slowest dimensions span; 0 if that is not known.
int64_t accord_shape_row_bytes(const Access *access, uint32_t outer);
// The subscript to blame for an offset that lies outside such a row.
Stray accord_shape_blame(const Access *access, uint32_t outer, int64_t offset);

#endif
