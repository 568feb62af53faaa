// Checks the arguments of a call, and works out which elements it reads and writes.
#include "blas/call.h"

#include "blas/include/cublas_api.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct Size {
  int64_t rows, columns;
} Size;

static Size size_of(const BlasCall *call, const BlasArray *array) {
  int64_t rows = call->words[array->rows], columns = call->words[array->columns];
  Size size = call->words[array->swapped_by] ? (Size){columns, rows} : (Size){rows, columns};
  if (array->layout >= BLAS_TRIANGLE)
    size.columns = size.rows;
  return size;
}

static int64_t stride_of(const BlasCall *call, const BlasArray *array) {
  if (array->layout == BLAS_PACKED)
    return 0;
  assert(accord_blas_parameters[array->parameter + 1].role == BLAS_STRIDE);
  return call->words[array->parameter + 1];
}

static bool has_valid_stride(const BlasCall *call, const BlasArray *array) {
  if (array->layout == BLAS_PACKED)
    return true;
  const intptr_t *words = call->words;
  int64_t stride = stride_of(call, array);
  if (array->layout == BLAS_VECTOR)
    return stride || call->entry->family->level == 1;
  if (array->layout == BLAS_BAND || array->layout == BLAS_TRIANGLE_BAND)
    return stride > words[KL] + words[KU] + words[K];
  return stride >= 1 && stride >= size_of(call, array).rows;
}

static bool is_valid(const BlasCall *call, BlasParameter parameter) {
  const BlasParameterKind *kind = &accord_blas_parameters[parameter];
  intptr_t word = call->words[parameter];
  if (kind->role == BLAS_OPTION)
    return (size_t)word < strlen(kind->letters) &&
           !(parameter == TRANS && (call->entry->precision & BLAS_COMPLEX) &&
             kind->letters[word] == call->entry->family->refused_transposition);
  if (kind->role == BLAS_SCALAR || kind->role == BLAS_RESULT)
    return word != 0;
  return kind->role != BLAS_SIZE || word >= 0;
}

BlasParameter accord_blas_find_invalid(const BlasCall *call) {
  const BlasFamily *family = call->entry->family;
  FOR_EACH_PARAMETER (parameter, family)
    if (!is_valid(call, *parameter))
      return *parameter;
  for (const BlasArray *array = family->arrays; array->parameter; array++)
    if (!has_valid_stride(call, array))
      return array->parameter + 1;
  return NO_PARAMETER;
}

int accord_blas_position(const BlasCall *call, BlasParameter parameter) {
  const BlasParameter *parameters = call->entry->family->parameters;
  int index = 0;
  for (; parameters[index] != parameter; index++)
    assert(parameters[index] != NO_PARAMETER);
  return index + 1 + accord_blas_has_handle(call->entry->form);
}

// Whether the call has one of these scalars, and it is known to be zero.
static bool is_zero(const BlasCall *call, BlasParameter element, BlasParameter real) {
  static const BlasScalar zero;
  BlasParameter parameter = call->words[element] ? element : real;
  return call->words[parameter] && !call->has_device_scalars &&
         !memcmp(accord_blas_scalar(call, parameter), &zero, sizeof zero);
}

static void keep_half(const BlasCall *call, AccordLibraryOperand *operand, int64_t width) {
  int64_t other = call->words[DIAG] == CUBLAS_DIAG_UNIT ? -1 : 0;
  bool is_upper = call->words[UPLO] == CUBLAS_FILL_MODE_UPPER;
  if (is_upper) {
    operand->above = width;
    operand->below = other;
  } else {
    operand->above = other;
    operand->below = width;
  }
}

// Band storage is a full matrix whose columns overlap.
static void shear(AccordLibraryOperand *operand) {
  operand->first = MAX(operand->above, 0);
  operand->pitch--;
}

// Adjacent elements are one column. With gaps between them, each is a column of its own.
static Size vector_size(int64_t length, int64_t stride) {
  if (labs(stride) == 1)
    return (Size){length, 1};
  return (Size){1, length};
}

static void lay_out(const BlasCall *call, const BlasArray *array, AccordLibraryOperand *operand) {
  Size size = size_of(call, array);
  int64_t stride = stride_of(call, array);
  if (array->layout == BLAS_VECTOR)
    size = vector_size(size.rows, stride);
  if (array->layout == BLAS_PACKED)
    size = (Size){size.rows * (size.rows + 1) / 2, 1};
  operand->rows = operand->below = size.rows;
  operand->columns = operand->above = size.columns;
  operand->pitch = labs(stride);
  if (array->layout == BLAS_BAND) {
    operand->below = call->words[KL];
    operand->above = call->words[KU];
  }
  if (array->layout == BLAS_TRIANGLE)
    keep_half(call, operand, size.rows);
  if (array->layout == BLAS_TRIANGLE_BAND)
    keep_half(call, operand, call->words[K]);
  if (array->layout == BLAS_BAND || array->layout == BLAS_TRIANGLE_BAND)
    shear(operand);
}

static AccordLibraryOperand *add(BlasCall *call, BlasParameter parameter) {
  const BlasEntry *entry = call->entry;
  bool is_renamed =
      parameter == C && entry->family->is_out_of_place && !accord_blas_has_handle(entry->form);
  BlasParameter written = is_renamed ? B : parameter;
  assert(call->base.operand_count < ACCORD_LIBRARY_OPERANDS);
  AccordLibraryOperand *operand = &call->base.operands[call->base.operand_count++];
  *operand = (AccordLibraryOperand){.name = accord_blas_parameters[written].name,
                                    .position = accord_blas_position(call, written),
                                    .address = (const char *)call->words[parameter],
                                    .element_bytes = accord_blas_bytes(parameter, entry->precision),
                                    .rows = 1,
                                    .columns = 1};
  return operand;
}

// A beta on the device may be zero, and a packed unit triangle has unread elements all through it.
static bool is_sure_to_read(const BlasCall *call, const BlasArray *array) {
  if (array->access == BLAS_ACCUMULATE)
    return !call->has_device_scalars && !is_zero(call, BETA, REAL_BETA);
  bool has_holes = array->layout == BLAS_PACKED && call->words[DIAG] == CUBLAS_DIAG_UNIT;
  return array->access != BLAS_WRITE && !has_holes;
}

static void add_array(BlasCall *call, const BlasArray *array) {
  AccordLibraryOperand *operand = add(call, array->parameter);
  lay_out(call, array, operand);
  operand->is_written = array->access != BLAS_READ;
  operand->is_read = is_sure_to_read(call, array);
}

static void add_scalar(BlasCall *call, BlasParameter parameter, bool is_result) {
  AccordLibraryOperand *operand = add(call, parameter);
  operand->is_read = !is_result;
  operand->is_written = is_result;
  operand->is_on_host = !call->has_device_scalars;
}

// BLAS touches no array if m or n is zero, and none of its inputs if alpha is.
void accord_blas_list_operands(BlasCall *call) {
  const BlasFamily *family = call->entry->family;
  bool is_empty = false, skips_inputs = is_zero(call, ALPHA, REAL_ALPHA);
  FOR_EACH_PARAMETER (parameter, family) {
    BlasRole role = accord_blas_parameters[*parameter].role;
    is_empty |= (*parameter == M || *parameter == N) && !call->words[*parameter];
    if (role == BLAS_SCALAR || role == BLAS_RESULT)
      add_scalar(call, *parameter, role == BLAS_RESULT);
  }
  for (const BlasArray *array = family->arrays; array->parameter && !is_empty; array++) {
    Size size = size_of(call, array);
    if (size.rows && size.columns && !(skips_inputs && array->access == BLAS_READ))
      add_array(call, array);
  }
}
