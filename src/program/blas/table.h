// The BLAS routines: their names, their parameters and the shapes of their arrays. The headers, the
// Fortran modules and the entry points are written from this table, and calls are run by it.
#ifndef ACCORD_BLAS_TABLE_H
#define ACCORD_BLAS_TABLE_H

#include <stdbool.h>
#include <stddef.h>

// A precision is two bits.
enum { BLAS_DOUBLE = 1, BLAS_COMPLEX = 2, BLAS_PRECISIONS = 4 };
enum { BLAS_MOST_PARAMETERS = 13, BLAS_MOST_ARRAYS = 3, BLAS_MOST_SCALARS = 2 };

typedef enum BlasRole {
  BLAS_OPTION, // a letter, or its place in `letters`, which is cuBLAS's enumerator
  BLAS_SIZE,
  BLAS_STRIDE, // of the array that comes before it in the list below
  BLAS_SCALAR,
  BLAS_ARRAY,
  BLAS_RESULT,
} BlasRole;

typedef enum BlasType { BLAS_ELEMENT, BLAS_REAL, BLAS_INTEGER } BlasType;

// Enumerator, name, role, type, and for an option its letters and its type in C.
#define BLAS_PARAMETERS(X)                                                                         \
  X(SIDE, "side", OPTION, INTEGER, "LR", "cublasSideMode_t")                                       \
  X(UPLO, "uplo", OPTION, INTEGER, "LU", "cublasFillMode_t")                                       \
  X(TRANS, "trans", OPTION, INTEGER, "NTC", "cublasOperation_t")                                   \
  X(TRANSA, "transa", OPTION, INTEGER, "NTC", "cublasOperation_t")                                 \
  X(TRANSB, "transb", OPTION, INTEGER, "NTC", "cublasOperation_t")                                 \
  X(DIAG, "diag", OPTION, INTEGER, "NU", "cublasDiagType_t")                                       \
  X(M, "m", SIZE, INTEGER, NULL, NULL)                                                             \
  X(N, "n", SIZE, INTEGER, NULL, NULL)                                                             \
  X(K, "k", SIZE, INTEGER, NULL, NULL)                                                             \
  X(KL, "kl", SIZE, INTEGER, NULL, NULL)                                                           \
  X(KU, "ku", SIZE, INTEGER, NULL, NULL)                                                           \
  X(ALPHA, "alpha", SCALAR, ELEMENT, NULL, NULL)                                                   \
  X(BETA, "beta", SCALAR, ELEMENT, NULL, NULL)                                                     \
  X(REAL_ALPHA, "alpha", SCALAR, REAL, NULL, NULL)                                                 \
  X(REAL_BETA, "beta", SCALAR, REAL, NULL, NULL)                                                   \
  X(COSINE, "c", SCALAR, REAL, NULL, NULL)                                                         \
  X(SINE, "s", SCALAR, REAL, NULL, NULL)                                                           \
  X(A, "A", ARRAY, ELEMENT, NULL, NULL)                                                            \
  X(LDA, "lda", STRIDE, INTEGER, NULL, NULL)                                                       \
  X(B, "B", ARRAY, ELEMENT, NULL, NULL)                                                            \
  X(LDB, "ldb", STRIDE, INTEGER, NULL, NULL)                                                       \
  X(C, "C", ARRAY, ELEMENT, NULL, NULL)                                                            \
  X(LDC, "ldc", STRIDE, INTEGER, NULL, NULL)                                                       \
  X(VX, "x", ARRAY, ELEMENT, NULL, NULL)                                                           \
  X(INCX, "incx", STRIDE, INTEGER, NULL, NULL)                                                     \
  X(VY, "y", ARRAY, ELEMENT, NULL, NULL)                                                           \
  X(INCY, "incy", STRIDE, INTEGER, NULL, NULL)                                                     \
  X(AP, "AP", ARRAY, ELEMENT, NULL, NULL)                                                          \
  X(RESULT, "res", RESULT, ELEMENT, NULL, NULL)                                                    \
  X(REAL_RESULT, "res", RESULT, REAL, NULL, NULL)                                                  \
  X(INDEX_RESULT, "res", RESULT, INTEGER, NULL, NULL)

typedef enum BlasParameter {
  NO_PARAMETER,
#define X(enumerator, name, role, type, letters, c_type) enumerator,
  BLAS_PARAMETERS(X)
#undef X
      BLAS_PARAMETER_COUNT
} BlasParameter;

typedef struct BlasParameterKind {
  const char *name;
  BlasRole role;
  BlasType type;
  const char *letters, *c_type;
} BlasParameterKind;

typedef enum BlasAccess {
  BLAS_READ,
  BLAS_WRITE,
  BLAS_UPDATE,
  BLAS_ACCUMULATE, // written, and read unless beta is zero
} BlasAccess;

typedef enum BlasLayout {
  BLAS_VECTOR, // of `rows` elements
  BLAS_GENERAL,
  BLAS_BAND,
  // These three are square, of order `rows`, and hold the half that uplo names.
  BLAS_TRIANGLE,
  BLAS_TRIANGLE_BAND,
  BLAS_PACKED,
} BlasLayout;

typedef struct BlasArray {
  BlasParameter parameter;
  BlasAccess access;
  BlasLayout layout;
  BlasParameter rows, columns;
  BlasParameter swapped_by; // an option that exchanges those two unless it has its first letter
} BlasArray;

// A routine, in each of its precisions.
typedef struct BlasFamily {
  int level;
  const char *pattern; // `?` is the precision's letter, and `#` that of its real part
  const char *precisions;
  BlasParameter parameters[BLAS_MOST_PARAMETERS + 1]; // as the forms with a handle take them
  BlasArray arrays[BLAS_MOST_ARRAYS + 1];
  char refused_transposition; // in complex precisions
  bool is_out_of_place;       // only the forms with a handle have C; the others overwrite B
} BlasFamily;

typedef struct BlasName {
  char plain[12];  // dgemm
  char cublas[20]; // cublasDgemm
} BlasName;

extern const BlasParameterKind accord_blas_parameters[BLAS_PARAMETER_COUNT];
// The last has no pattern.
extern const BlasFamily accord_blas_families[];

// The precision of a parameter that is no integer, in a routine of this precision.
static inline int accord_blas_precision_of(BlasParameter parameter, int precision) {
  return accord_blas_parameters[parameter].type == BLAS_REAL ? precision & BLAS_DOUBLE : precision;
}

bool accord_blas_has_precision(const BlasFamily *family, int precision);
BlasName accord_blas_name(const BlasFamily *family, int precision);
size_t accord_blas_bytes(BlasParameter parameter, int precision);
// NO_PARAMETER for a subroutine.
BlasParameter accord_blas_result(const BlasFamily *family);
// Whether the forms without a handle, which are those of the reference BLAS, take this parameter.
bool accord_blas_is_classic(const BlasFamily *family, BlasParameter parameter);

#define FOR_EACH_PARAMETER(parameter, family)                                                      \
  for (const BlasParameter *parameter = (family)->parameters; *parameter; parameter++)

#endif
