// Lists the routines, and spells their names.
#include "blas/table.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char LETTERS[] = "sdcz";

const BlasParameterKind accord_blas_parameters[BLAS_PARAMETER_COUNT] = {
#define X(enumerator, name, role, type, letters, c_type)                                           \
  [enumerator] = {name, BLAS_##role, BLAS_##type, letters, c_type},
    BLAS_PARAMETERS(X)
#undef X
};

// clang-format off
#define ARRAY(name, access, layout, ...) {name, BLAS_##access, BLAS_##layout, __VA_ARGS__}
#define VECTOR(name, access, length) ARRAY(name, access, VECTOR, length, length, NO_PARAMETER)
#define MATRIX(name, access, rows, columns) ARRAY(name, access, GENERAL, rows, columns, NO_PARAMETER)
#define SQUARE(name, access, layout) ARRAY(name, access, layout, N, N, NO_PARAMETER)
#define TAKES(...) .parameters = {__VA_ARGS__}
#define USES(...) .arrays = {__VA_ARGS__}

#define MEASURE(result) TAKES(N, VX, INCX, result), USES(VECTOR(VX, READ, N))
#define SCALE(alpha) TAKES(N, alpha, VX, INCX), USES(VECTOR(VX, UPDATE, N))
#define DOT TAKES(N, VX, INCX, VY, INCY, RESULT), USES(VECTOR(VX, READ, N), VECTOR(VY, READ, N))
#define ROTATE TAKES(N, VX, INCX, VY, INCY, COSINE, SINE), USES(VECTOR(VX, UPDATE, N), VECTOR(VY, UPDATE, N))

#define GENERAL_PRODUCT(layout, ...) TAKES(TRANS, __VA_ARGS__, ALPHA, A, LDA, VX, INCX, BETA, VY, INCY), \
  USES(ARRAY(A, READ, layout, M, N, NO_PARAMETER), ARRAY(VX, READ, VECTOR, N, M, TRANS), \
       ARRAY(VY, ACCUMULATE, VECTOR, M, N, TRANS))
#define SYMMETRIC_PRODUCT(matrix, layout, ...) TAKES(UPLO, N, __VA_ARGS__, VX, INCX, BETA, VY, INCY), \
  USES(SQUARE(matrix, READ, layout), VECTOR(VX, READ, N), VECTOR(VY, ACCUMULATE, N))
#define TRIANGULAR(matrix, layout, ...) TAKES(UPLO, TRANS, DIAG, N, __VA_ARGS__, VX, INCX), \
  USES(SQUARE(matrix, READ, layout), VECTOR(VX, UPDATE, N))
#define OUTER_PRODUCT TAKES(M, N, ALPHA, VX, INCX, VY, INCY, A, LDA), \
  USES(VECTOR(VX, READ, M), VECTOR(VY, READ, N), MATRIX(A, UPDATE, M, N))
#define RANK_1(matrix, layout, ...) TAKES(UPLO, N, REAL_ALPHA, VX, INCX, __VA_ARGS__), \
  USES(VECTOR(VX, READ, N), SQUARE(matrix, UPDATE, layout))
#define RANK_2(matrix, layout, ...) TAKES(UPLO, N, ALPHA, VX, INCX, VY, INCY, __VA_ARGS__), \
  USES(VECTOR(VX, READ, N), VECTOR(VY, READ, N), SQUARE(matrix, UPDATE, layout))

#define ON_ONE_SIDE ARRAY(A, READ, TRIANGLE, M, N, SIDE)
#define SYMMETRIC_MATRICES TAKES(SIDE, UPLO, M, N, ALPHA, A, LDA, B, LDB, BETA, C, LDC), \
  USES(ON_ONE_SIDE, MATRIX(B, READ, M, N), MATRIX(C, ACCUMULATE, M, N))
#define RANK_K(alpha, beta) TAKES(UPLO, TRANS, N, K, alpha, A, LDA, beta, C, LDC), \
  USES(ARRAY(A, READ, GENERAL, N, K, TRANS), SQUARE(C, ACCUMULATE, TRIANGLE))
#define RANK_2K(beta) TAKES(UPLO, TRANS, N, K, ALPHA, A, LDA, B, LDB, beta, C, LDC), \
  USES(ARRAY(A, READ, GENERAL, N, K, TRANS), ARRAY(B, READ, GENERAL, N, K, TRANS), \
       SQUARE(C, ACCUMULATE, TRIANGLE))

const BlasFamily accord_blas_families[] = {
  {1, "i?amax", "sdcz", MEASURE(INDEX_RESULT)},
  {1, "i?amin", "sdcz", MEASURE(INDEX_RESULT)},
  {1, "?asum", "sd", MEASURE(REAL_RESULT)},
  {1, "#?asum", "cz", MEASURE(REAL_RESULT)},
  {1, "?nrm2", "sd", MEASURE(REAL_RESULT)},
  {1, "#?nrm2", "cz", MEASURE(REAL_RESULT)},
  {1, "?dot", "sd", DOT},
  {1, "?dotu", "cz", DOT},
  {1, "?dotc", "cz", DOT},
  {1, "?scal", "sdcz", SCALE(ALPHA)},
  {1, "?#scal", "cz", SCALE(REAL_ALPHA)},
  {1, "?rot", "sd", ROTATE},
  {1, "?#rot", "cz", ROTATE},
  {1, "?axpy", "sdcz", TAKES(N, ALPHA, VX, INCX, VY, INCY), USES(VECTOR(VX, READ, N), VECTOR(VY, UPDATE, N))},
  {1, "?copy", "sdcz", TAKES(N, VX, INCX, VY, INCY), USES(VECTOR(VX, READ, N), VECTOR(VY, WRITE, N))},
  {1, "?swap", "sdcz", TAKES(N, VX, INCX, VY, INCY), USES(VECTOR(VX, UPDATE, N), VECTOR(VY, UPDATE, N))},

  {2, "?gemv", "sdcz", GENERAL_PRODUCT(GENERAL, M, N)},
  {2, "?gbmv", "sdcz", GENERAL_PRODUCT(BAND, M, N, KL, KU)},
  {2, "?symv", "sd", SYMMETRIC_PRODUCT(A, TRIANGLE, ALPHA, A, LDA)},
  {2, "?hemv", "cz", SYMMETRIC_PRODUCT(A, TRIANGLE, ALPHA, A, LDA)},
  {2, "?sbmv", "sd", SYMMETRIC_PRODUCT(A, TRIANGLE_BAND, K, ALPHA, A, LDA)},
  {2, "?hbmv", "cz", SYMMETRIC_PRODUCT(A, TRIANGLE_BAND, K, ALPHA, A, LDA)},
  {2, "?spmv", "sd", SYMMETRIC_PRODUCT(AP, PACKED, ALPHA, AP)},
  {2, "?hpmv", "cz", SYMMETRIC_PRODUCT(AP, PACKED, ALPHA, AP)},
  {2, "?trmv", "sdcz", TRIANGULAR(A, TRIANGLE, A, LDA)},
  {2, "?trsv", "sdcz", TRIANGULAR(A, TRIANGLE, A, LDA)},
  {2, "?tbmv", "sdcz", TRIANGULAR(A, TRIANGLE_BAND, K, A, LDA)},
  {2, "?tbsv", "sdcz", TRIANGULAR(A, TRIANGLE_BAND, K, A, LDA)},
  {2, "?tpmv", "sdcz", TRIANGULAR(AP, PACKED, AP)},
  {2, "?tpsv", "sdcz", TRIANGULAR(AP, PACKED, AP)},
  {2, "?ger", "sd", OUTER_PRODUCT},
  {2, "?geru", "cz", OUTER_PRODUCT},
  {2, "?gerc", "cz", OUTER_PRODUCT},
  {2, "?syr", "sd", RANK_1(A, TRIANGLE, A, LDA)},
  {2, "?her", "cz", RANK_1(A, TRIANGLE, A, LDA)},
  {2, "?spr", "sd", RANK_1(AP, PACKED, AP)},
  {2, "?hpr", "cz", RANK_1(AP, PACKED, AP)},
  {2, "?syr2", "sd", RANK_2(A, TRIANGLE, A, LDA)},
  {2, "?her2", "cz", RANK_2(A, TRIANGLE, A, LDA)},
  {2, "?spr2", "sd", RANK_2(AP, PACKED, AP)},
  {2, "?hpr2", "cz", RANK_2(AP, PACKED, AP)},

  {3, "?gemm", "sdcz", TAKES(TRANSA, TRANSB, M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC),
   USES(ARRAY(A, READ, GENERAL, M, K, TRANSA), ARRAY(B, READ, GENERAL, K, N, TRANSB), MATRIX(C, ACCUMULATE, M, N))},
  {3, "?symm", "sdcz", SYMMETRIC_MATRICES},
  {3, "?hemm", "cz", SYMMETRIC_MATRICES},
  {3, "?syrk", "sdcz", RANK_K(ALPHA, BETA), .refused_transposition = 'C'},
  {3, "?herk", "cz", RANK_K(REAL_ALPHA, REAL_BETA), .refused_transposition = 'T'},
  {3, "?syr2k", "sdcz", RANK_2K(BETA), .refused_transposition = 'C'},
  {3, "?her2k", "cz", RANK_2K(REAL_BETA), .refused_transposition = 'T'},
  {3, "?trsm", "sdcz", TAKES(SIDE, UPLO, TRANSA, DIAG, M, N, ALPHA, A, LDA, B, LDB),
   USES(ON_ONE_SIDE, MATRIX(B, UPDATE, M, N))},
  {3, "?trmm", "sdcz", TAKES(SIDE, UPLO, TRANSA, DIAG, M, N, ALPHA, A, LDA, B, LDB, C, LDC),
   USES(ON_ONE_SIDE, MATRIX(B, READ, M, N), MATRIX(C, WRITE, M, N)), .is_out_of_place = true},
  {0},
};
// clang-format on

bool accord_blas_has_precision(const BlasFamily *family, int precision) {
  return strchr(family->precisions, LETTERS[precision]);
}

BlasName accord_blas_name(const BlasFamily *family, int precision) {
  assert(accord_blas_has_precision(family, precision));
  BlasName name = {0};
  snprintf(name.plain, sizeof name.plain, "%s", family->pattern);
  for (char *letter = name.plain; *letter; letter++)
    if (*letter == '?')
      *letter = LETTERS[precision];
    else if (*letter == '#')
      *letter = LETTERS[precision & BLAS_DOUBLE];
  snprintf(name.cublas, sizeof name.cublas, "cublas%c%s", toupper(*name.plain), name.plain + 1);
  return name;
}

size_t accord_blas_bytes(BlasParameter parameter, int precision) {
  static const size_t bytes[BLAS_PRECISIONS] = {sizeof(float), sizeof(double), 2 * sizeof(float),
                                                2 * sizeof(double)};
  if (accord_blas_parameters[parameter].type == BLAS_INTEGER)
    return sizeof(int);
  return bytes[accord_blas_precision_of(parameter, precision)];
}

BlasParameter accord_blas_result(const BlasFamily *family) {
  FOR_EACH_PARAMETER (parameter, family)
    if (accord_blas_parameters[*parameter].role == BLAS_RESULT)
      return *parameter;
  return NO_PARAMETER;
}

bool accord_blas_is_classic(const BlasFamily *family, BlasParameter parameter) {
  if (family->is_out_of_place && (parameter == C || parameter == LDC))
    return false;
  return accord_blas_parameters[parameter].role != BLAS_RESULT;
}
