// In a data clause, a parameter that is declared as an array stands for all of that array.
// RUN: %{check} accord-cc -O1 -Wall -Werror %s
// RUN: accord-c++ -acc=check -Wno-vla-cxx-extension -x c++ %s -o %t/checked
// RUN: %t/checked | grep -x ok
#include <openacc.h>
#include <stdio.h>

enum { N = 6, M = 5 };
static int failures;

#define EXPECT(condition) failures += !(condition) && printf("line %d\n", __LINE__)

// The subscripts are such that no extent could be inferred.
static void gather(int to[N + 1][M], const int from[N * M]) {
#pragma acc data copyin(from) copy(to)
  {
    EXPECT(acc_is_present(to, sizeof(int[N + 1][M])));
#pragma acc parallel loop present(to)
    for (int i = 0; i < N; i++)
      to[from[i] % N][1] = from[from[i]];
  }
}

// The size is that on entry.
static void sized_by_argument(int n, int a[n]) {
  int all = n--;
#pragma acc enter data create(a)
  EXPECT(acc_is_present(a, all * sizeof(int)));
  for (int i = 0; i <= n; i++) {
    int twice = 2 * a[i];
    a[i] = twice;
#pragma acc update device(a)
  }
#pragma acc exit data copyout(a)
}

static void declared(int a[N]) {
#pragma acc declare copy(a)
  EXPECT(acc_is_present(a, N * sizeof(int)));
}

static void overstated(int a[1000]) {
#pragma acc parallel loop copy(a)
  for (int i = 2; i < N; i++)
    a[i] = -i;
#pragma acc update self(a)
}

// These stay pointers.
static void pointers(int any[1], int moved[M], int hidden[M]) {
  int *other = hidden;
  moved += 1;
  {
    int *hidden = other;
#pragma acc data copyin(any, moved, hidden)
    EXPECT(acc_deviceptr(&any) == &any ||
           !(acc_deviceptr(any) || acc_deviceptr(moved) || acc_deviceptr(hidden)));
  }
}

int main(void) {
  int a[N * M], b[N + 1][M] = {{0}};
  for (int i = 0; i < N * M; i++)
    a[i] = i + 1;
  gather(b, a);
  EXPECT(b[0][1] == 7 && b[5][1] == 6);
  sized_by_argument(N, a);
  EXPECT(a[N - 1] == 2 * N && a[N] == N + 1);
  declared(a);
#pragma acc data copyin(a)
  overstated(a);
  EXPECT(a[3] == -3);
  a[3] = 0;
#pragma acc data copyin(a[2:N])
  overstated(a);
  EXPECT(a[3] == -3);
  pointers(b[0], b[1], b[2]);
  puts(failures ? "wrong" : "ok");
}
