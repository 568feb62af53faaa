// Pointers to shared memory and to a lane's stack pass through global memory, and stay what they
// are. sim stops at an access that was compiled for global memory and reaches another.
// RUN: %{check} accord-cc -O2 %s
// RUN: FileCheck %s --input-file %t/spaces.ptx
#include <stdio.h>

enum { GANGS = 8, GROUPS = 4, ROWS = 8, N = 32 };

// Where the kernel stores no private address, the pointers that it finds are known to be global.
// CHECK-LABEL: .entry {{.*}}scale_rows
// CHECK-NOT: {{(ld|st)\.[bf]64}}
// CHECK: st.global.b64
// CHECK-NOT: {{(ld|st)\.[bf]64}}
// CHECK: .entry
void scale_rows(double **rows) {
#pragma acc parallel loop collapse(2) copy(rows[0:ROWS][0:N])
  for (int r = 0; r < ROWS; r++)
    for (int i = 0; i < N; i++)
      rows[r][i] *= 2;
}

// A worker's table is in global scratch, and the gang's tile in shared memory.
static int rows_of_tile(void) {
  int wrong = 0;
#pragma acc parallel loop gang reduction(+ : wrong)
  for (int k = 0; k < GANGS; k++) {
    int tile[GROUPS * ROWS][N];
#pragma acc loop worker reduction(+ : wrong)
    for (int g = 0; g < GROUPS; g++) {
      int *rows[ROWS];
#pragma acc loop vector
      for (int r = 0; r < ROWS; r++)
        rows[r] = tile[g * ROWS + ROWS - 1 - r];
#pragma acc loop vector
      for (int i = 0; i < N; i++)
        for (int r = 0; r < ROWS; r++)
          rows[r][i] = k + r + i;
#pragma acc loop vector reduction(+ : wrong)
      for (int i = 0; i < N; i++)
        wrong += tile[g * ROWS][i] != k + ROWS - 1 + i;
    }
  }
  return wrong;
}

static int stack_in_mapped_table(void) {
  int *slots[N][2], wrong = 0;
#pragma acc parallel loop gang vector create(slots) reduction(+ : wrong)
  for (int i = 0; i < N; i++) {
    int first = i, second = -i;
    slots[i][i % 2] = &first;
    slots[i][1 - i % 2] = &second;
    wrong += *slots[i][0] != (i % 2 ? -i : i);
  }
  return wrong;
}

int main(void) {
  puts(rows_of_tile() || stack_in_mapped_table() ? "wrong" : "ok");
}
