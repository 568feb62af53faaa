// A GPU's library takes single floats and doubles, and the compiler's intrinsics take much else.
// RUN: %{check} accord-cc -O2 -fno-math-errno %s
//
// RUN: accord-cc -O2 -fno-math-errno -c -DX86 %s -o %t.o 2>&1 | FileCheck %s
#include <emmintrin.h>
#include <math.h>
#include <stdio.h>

typedef double Pair __attribute__((ext_vector_type(2)));

enum { N = 8 };

static double mix(double x) {
  float sine, cosine;
  __builtin_sincosf(x, &sine, &cosine);
  Pair pair = __builtin_elementwise_fmod(__builtin_elementwise_exp((Pair){x, -x}), (Pair){3, 5});
  double rest = remainder(x * 7, 2);
#ifdef X86
  // CHECK: maths.c:[[@LINE+1]]{{.*}}: warning: a GPU has no x86 intrinsics
  rest = _mm_max_pd(_mm_set1_pd(rest), _mm_set1_pd(x))[0];
#endif
  return sine + 2 * cosine + pair.x + 2 * pair.y + rest + lround(x) + lrintf(x) +
         __builtin_exp2f16((_Float16)(int)x);
}

int main(void) {
  double found[N];
#pragma acc parallel loop copyout(found)
  for (int i = 0; i < N; i++)
    found[i] = mix(0.3 * i);
  for (int i = 0; i < N; i++)
    if (fabs(found[i] - mix(0.3 * i)) > 1e-5)
      return printf("%d: %g\n", i, found[i]);
  puts("ok");
}
