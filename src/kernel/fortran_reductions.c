// The intrinsics that search or reduce an array and that flang does not inline, in device code.
#include "descriptor.h"

#include <math.h>

// The elements that give one element of a result: all of an array, or those along one dimension.
typedef struct Line {
  const Descriptor *array, *mask; // the mask may be null
  int64_t first, step, count;
} Line;

static Line whole_line(const Descriptor *array, const Descriptor *mask) {
  return (Line){array, mask, 0, 1, accord_element_count(array)};
}

static Line line_along(const Descriptor *array, const Descriptor *mask, int dimension,
                       int64_t number) {
  int64_t step = 1, count = array->dimensions[dimension - 1].extent;
  for (int i = 0; i < dimension - 1; i++)
    step *= array->dimensions[i].extent;
  return (Line){array, mask, number % step + number / step * count * step, step, count};
}

// Null if the mask leaves it out.
static const void *line_at(const Line *line, int64_t position) {
  int64_t index = line->first + position * line->step;
  bool is_chosen = !line->mask || is_true(line->mask, index);
  return is_chosen ? accord_element_at(line->array, index) : NULL;
}

static void allocate_without(Descriptor *result, const Descriptor *array, int dimension,
                             int64_t bytes, const char *file) {
  for (int i = 0; i < array->rank - 1; i++)
    set_extent(result, i, array->dimensions[i + (i >= dimension - 1)].extent);
  result->rank = array->rank - 1;
  result->element_bytes = bytes;
  allocate_contiguous(result, file);
}

static bool is_real(const Descriptor *array) {
  return array->type == ACCORD_TYPE_FLOAT || array->type == ACCORD_TYPE_DOUBLE;
}

static bool is_complex(const Descriptor *array) {
  return array->type == ACCORD_TYPE_FLOAT_COMPLEX || array->type == ACCORD_TYPE_DOUBLE_COMPLEX;
}

// Part 0 of a number is real, and part 1 imaginary.
static double part_at(const Descriptor *array, const void *address, int part) {
  if (part && !is_complex(array))
    return 0;
  if (array->type == ACCORD_TYPE_FLOAT || array->type == ACCORD_TYPE_FLOAT_COMPLEX)
    return ((const float *)address)[part];
  return is_real(array) || is_complex(array) ? ((const double *)address)[part]
                                             : (double)integer_at(address, array->element_bytes);
}

// ---- findloc, maxloc and minloc ----

typedef enum Order { LESS = -1, EQUAL, GREATER, UNORDERED } Order;

static Order order_of(const Descriptor *left, const void *first, const Descriptor *right,
                      const void *second) {
  if (left->type == ACCORD_TYPE_CHARACTER)
    return accord_compare_characters(first, second, left->element_bytes, right->element_bytes);
  if (is_real(left) || is_real(right) || is_complex(left) || is_complex(right)) {
    double a = part_at(left, first, 0), b = part_at(right, second, 0);
    if (isunordered(a, b) || part_at(left, first, 1) != part_at(right, second, 1))
      return UNORDERED;
    return (a > b) - (a < b);
  }
  int64_t a = integer_at(first, left->element_bytes), b = integer_at(second, right->element_bytes);
  bool are_logical = left->type > ACCORD_TYPE_LAST_INTEGER;
  return are_logical ? !a != !b : (a > b) - (a < b);
}

typedef struct Search {
  Order wanted;             // EQUAL to the target, or LESS or GREATER than the rest
  const Descriptor *target; // of findloc
  int kind;                 // of the result
  bool backwards;
} Search;

// Counts from 1, and gives 0 for none. A NaN is the extreme only if all elements are.
static int64_t find(const Line *line, const Search *search) {
  const Descriptor *array = line->array, *target = search->target;
  const void *best = NULL;
  int64_t found = 0;
  for (int64_t i = 0; i < line->count; i++) {
    int64_t position = search->backwards ? line->count - 1 - i : i;
    const void *next = line_at(line, position);
    if (next && target && order_of(array, next, target, target->base) == EQUAL)
      return position + 1;
    if (!next || target)
      continue;
    if (!best || order_of(array, next, array, best) == search->wanted ||
        (order_of(array, best, array, best) == UNORDERED &&
         order_of(array, next, array, next) == EQUAL)) {
      best = next;
      found = position + 1;
    }
  }
  return found;
}

static void locate(Descriptor *result, Line line, Search search, const char *file) {
  set_extent(result, 0, line.array->rank);
  result->rank = 1;
  result->element_bytes = search.kind;
  allocate_contiguous(result, file);
  int64_t found = find(&line, &search), index = found - 1;
  for (int i = 0; i < line.array->rank; i++) {
    int64_t extent = found ? line.array->dimensions[i].extent : 1;
    set_integer(result, i, found ? index % extent + 1 : 0);
    index /= extent;
  }
}

static void locate_along(Descriptor *result, const Descriptor *array, const Descriptor *mask,
                         int dimension, Search search, const char *file) {
  allocate_without(result, array, dimension, search.kind, file);
  for (int64_t i = 0; i < accord_element_count(result); i++) {
    Line line = line_along(array, mask, dimension, i);
    set_integer(result, i, find(&line, &search));
  }
}

PROVIDE(void, _FortranAFindloc, Descriptor *result, const Descriptor *array,
        const Descriptor *target, int kind, PLACE, const Descriptor *mask, bool back) {
  locate(result, whole_line(array, mask), (Search){EQUAL, target, kind, back}, file);
}

PROVIDE(void, _FortranAFindlocDim, Descriptor *result, const Descriptor *array,
        const Descriptor *target, int kind, int dimension, PLACE, const Descriptor *mask,
        bool back) {
  locate_along(result, array, mask, dimension, (Search){EQUAL, target, kind, back}, file);
}

#define EXTREME_OF(name, order)                                                                    \
  PROVIDE(void, name, Descriptor *result, const Descriptor *array, int kind, PLACE,                \
          const Descriptor *mask, bool back) {                                                     \
    locate(result, whole_line(array, mask), (Search){order, NULL, kind, back}, file);              \
  }
#define EXTREME(name, order)                                                                       \
  EXTREME_OF(name##Integer4, order)                                                                \
  EXTREME_OF(name##Integer8, order)                                                                \
  EXTREME_OF(name##Real4, order)                                                                   \
  EXTREME_OF(name##Real8, order)                                                                   \
  PROVIDE(void, name##Dim, Descriptor *result, const Descriptor *array, int kind, int dimension,   \
          PLACE, const Descriptor *mask, bool back) {                                              \
    locate_along(result, array, mask, dimension, (Search){order, NULL, kind, back}, file);         \
  }

EXTREME(_FortranAMaxloc, GREATER)
EXTREME(_FortranAMinloc, LESS)

// ---- iall, iany, iparity, parity and count ----

typedef enum Fold { FOLD_AND, FOLD_OR, FOLD_XOR, FOLD_COUNT } Fold;

static int64_t fold_line(Line line, Fold fold) {
  int64_t total = fold == FOLD_AND ? -1 : 0;
  for (int64_t i = 0; i < line.count; i++) {
    const void *next = line_at(&line, i);
    if (!next)
      continue;
    int64_t value = integer_at(next, line.array->element_bytes);
    if (fold == FOLD_AND)
      total &= value;
    else if (fold == FOLD_OR)
      total |= value;
    else if (fold == FOLD_XOR)
      total ^= value;
    else
      total += value != 0;
  }
  return total;
}

#define UNUSED_DIMENSION __attribute__((unused)) int dimension
#define BITS_OF(Integer, name, fold)                                                               \
  PROVIDE(Integer, name, const Descriptor *array, PLACE, UNUSED_DIMENSION,                         \
          const Descriptor *mask) {                                                                \
    return (Integer)fold_line(whole_line(array, mask), fold);                                      \
  }
#define BITS(name, fold)                                                                           \
  BITS_OF(int32_t, name##4, fold)                                                                  \
  BITS_OF(int64_t, name##8, fold)                                                                  \
  PROVIDE(void, name##Dim, Descriptor *result, const Descriptor *array, int dimension, PLACE,      \
          const Descriptor *mask) {                                                                \
    allocate_without(result, array, dimension, array->element_bytes, file);                        \
    for (int64_t i = 0; i < accord_element_count(result); i++)                                     \
      set_integer(result, i, fold_line(line_along(array, mask, dimension, i), fold));              \
  }

BITS(_FortranAIAll, FOLD_AND)
BITS(_FortranAIAny, FOLD_OR)
BITS(_FortranAIParity, FOLD_XOR)

PROVIDE(int64_t, _FortranACount, const Descriptor *mask, PLACE, UNUSED_DIMENSION) {
  return fold_line(whole_line(mask, NULL), FOLD_COUNT);
}

PROVIDE(bool, _FortranAParity, const Descriptor *mask, PLACE, UNUSED_DIMENSION) {
  return fold_line(whole_line(mask, NULL), FOLD_COUNT) % 2;
}

PROVIDE(void, _FortranAParityDim, Descriptor *result, const Descriptor *mask, int dimension,
        PLACE) {
  allocate_without(result, mask, dimension, mask->element_bytes, file);
  for (int64_t i = 0; i < accord_element_count(result); i++)
    set_integer(result, i, fold_line(line_along(mask, NULL, dimension, i), FOLD_COUNT) % 2);
}

// ---- norm2 ----

// Scaled by the largest element, so that no square overflows.
static double norm_of(Line line) {
  double largest = 0, sum = 0;
  for (int64_t i = 0; i < line.count && !isnan(largest); i++) {
    double size = fabs(part_at(line.array, line_at(&line, i), 0));
    largest = size <= largest ? largest : size;
  }
  if (largest == 0 || !isfinite(largest))
    return largest;
  for (int64_t i = 0; i < line.count; i++) {
    double scaled = part_at(line.array, line_at(&line, i), 0) / largest;
    sum += scaled * scaled;
  }
  return largest * sqrt(sum);
}

PROVIDE(float, _FortranANorm2_4, const Descriptor *array, PLACE, UNUSED_DIMENSION) {
  return (float)norm_of(whole_line(array, NULL));
}

PROVIDE(double, _FortranANorm2_8, const Descriptor *array, PLACE, UNUSED_DIMENSION) {
  return norm_of(whole_line(array, NULL));
}

PROVIDE(void, _FortranANorm2Dim, Descriptor *result, const Descriptor *array, int dimension,
        PLACE) {
  allocate_without(result, array, dimension, array->element_bytes, file);
  for (int64_t i = 0; i < accord_element_count(result); i++) {
    double norm = norm_of(line_along(array, NULL, dimension, i));
    if (array->type == ACCORD_TYPE_FLOAT)
      *(float *)accord_element_at(result, i) = (float)norm;
    else
      *(double *)accord_element_at(result, i) = norm;
  }
}
