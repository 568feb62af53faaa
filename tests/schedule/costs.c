// Trip counts decide which loop gets the lanes, and a launch goes by those that only it knows.
// RUN: accord-cc -acc=sim -Minfo=accel %s -o %t.sim 2>&1 | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=sim ACCORD_NOTIFY=1 %t.sim 2>&1 | FileCheck %s --check-prefix LAUNCH
// RUN: %{check} accord-cc -O1 %s
#include <stdio.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { CELLS = 1 << 17 };
static int in[CELLS], out[CELLS], failures;
static double failed[CELLS];

static void expect(long found, long expected, int line) {
  if (found != expected)
    failures += printf("line %d: %ld, not %ld\n", line, found, expected);
}
#define EXPECT(found, expected) expect(found, expected, __LINE__)

// CHECK-LABEL: window:
static void window(int n) {
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], #pragma acc loop gang vector{{$}}
    int sum = 0;
#pragma acc loop reduction(+:sum)
    for (int j = MAX(0, i - 2); j <= MIN(n - 1, i + 2); j++) // CHECK: #pragma acc loop seq
      sum += in[j];
    out[i] = sum;
  }
  EXPECT(out[0] + out[9] + out[n - 1], 11);
}

// CHECK-LABEL: small_extents:
static void small_extents(int n, int used, int (*cells)[4]) {
#pragma acc parallel loop copyin(cells[0:n])
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], #pragma acc loop gang vector{{$}}
    int own[6], sum = 0;
    for (int c = 0; c < used; c++)
      own[c] = in[i * used + c];
    for (int c = 0; c < used - 1; c++)
      sum += cells[i][c];
    out[i] = sum + own[i % used];
  }
  EXPECT(out[n - 1], used);
}

// A condition may keep a long loop within a small array.
// CHECK-LABEL: guarded_extent:
static void guarded_extent(int n, int m, int (*cells)[4]) {
#pragma acc parallel loop copyin(cells[0:n])
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], #pragma acc loop gang worker
    int sum = 0;
    for (int j = 0; j < m; j++)
      sum += j < 4 ? cells[i][j] : in[i * m + j];
    out[i] = sum;
  }
  EXPECT(out[n - 1], m);
}

// CHECK-LABEL: row_sums:
static void row_sums(int n, int m) {
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], #pragma acc loop gang worker
    int sum = 0;                // CHECK-NEXT: Several gangs share each iteration if there are few
#pragma acc loop vector reduction(+:sum)
    for (int j = 0; j < m; j++)
      sum += in[i * m + j];
    out[i] = sum;
  }
  EXPECT(out[0] + out[n - 1], 2 * m);
}

// Only the device knows these counts, so the kernel divides its one worker itself.
static void member_sums(int n, int m) {
  struct { int n, m; } size = {n, m};
#pragma acc parallel loop
  for (int i = 0; i < size.n; i++) {
    long sum = 0;
    for (long j = 0; j < size.m; j++)
      sum += in[(long)i * size.m + j];
    failed[i] = sum != m;
  }
  EXPECT(failed[0] + failed[n / 2] + failed[n - 1], 0);
}

// CHECK-LABEL: column_sums:
static void column_sums(int n, int m) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], #pragma acc loop gang worker
    int sum = 0;                // CHECK-NEXT: Generating a gang vector version too, for many
    for (int j = 0; j < m; j++)
      sum += in[j * n + i];
    out[i] = sum;
  }
  EXPECT(out[0] + out[n - 1], 2 * m);
}

// CHECK-LABEL: private_rows:
static void private_rows(int n, int m, int *own) {
#pragma acc parallel loop gang private(own[0:m])
  for (int i = 0; i < n; i++) { // CHECK: [[@LINE]], #pragma acc loop gang{{$}}
#pragma acc loop vector         // CHECK-NEXT: Generating a gang vector version too, for short
    for (int j = 0; j < m; j++)
      own[j] = in[i * m + j] + j;
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      out[i * m + j] = own[m - 1 - j];
  }
  EXPECT(out[(n - 1) * m], m);
}

// Another gang could overwrite the pivot before this one has read it.
// CHECK-LABEL: pivots:
// CHECK-NOT: Several gangs
static void pivots(int n, int m) {
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++) {
    int pivot = out[i * m];
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      out[i * m + j] = pivot + 1;
  }
  EXPECT(out[n * m - 1], out[(n - 1) * m]);
}

// CHECK-LABEL: inside_vector_loop:
static void inside_vector_loop(int m) {
#pragma acc parallel loop gang vector
  for (int i = 0; i < 100; i++) // CHECK: [[@LINE]], #pragma acc loop gang vector{{$}}
#pragma acc loop
    for (int j = 0; j < m; j++) // CHECK: [[@LINE]], #pragma acc loop seq
      out[i * m + j] = j;
  EXPECT(out[100 * m - 1], m - 1);
}

// CHECK-LABEL: named_levels:
static void named_levels(int n, int m) {
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++) // CHECK: [[@LINE]], #pragma acc loop gang vector collapse(2)
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      out[i * m + j] = i;
  EXPECT(out[n * m - 1], n - 1);
}

// CHECK-LABEL: few_fields:
static void few_fields(int n) {
#pragma acc kernels
  for (int field = 0; field < 3; field++) { // CHECK: [[@LINE]], Loop is parallelizable
    for (int i = 0; i < n; i++)             // CHECK-NEXT: #pragma acc loop seq
      out[field * n + i] = i;               // CHECK: #pragma acc loop gang vector
    for (int i = 0; i < n; i++)             // CHECK: #pragma acc loop gang vector
      out[field * n + i] += field;
  }
  EXPECT(out[3 * n - 1], n + 1);
}

// CHECK-LABEL: unseen_gangs:
// CHECK: num_gangs is a hint
static void unseen_gangs(int n, int gangs) {
  int sum = 0;
#pragma acc parallel loop num_gangs(gangs) reduction(+:sum)
  for (int i = 0; i < n; i++)
    sum += in[i];
  EXPECT(sum, n);
}

// CHECK-LABEL: seen_gangs:
// CHECK-NOT: hint
static void seen_gangs(int n) {
  int sum = 0, is_later = 0;
#pragma acc parallel num_gangs(3) reduction(+:sum)
  {
    sum += 1;
#pragma acc loop gang reduction(+:sum)
    for (int i = 0; i < n; i++)
      sum += in[i];
  }
  EXPECT(sum, n + 3);
#pragma acc parallel loop gang num_gangs(3) firstprivate(is_later)
  for (int i = 0; i < n; i++) {
    out[i] = is_later;
    is_later = 1;
  }
  sum = 0;
  for (int i = 0; i < n; i++)
    sum += out[i] == 0;
  EXPECT(sum, 3);
}

// CHECK-LABEL: rows_in_turn:
static void rows_in_turn(int n, int m) {
  for (int j = 0; j < m; j++)
    out[j] = 0;
#pragma acc parallel loop gang num_gangs(1)
  for (int i = 1; i <= n; i++) // CHECK: [[@LINE]], #pragma acc loop gang{{$}}
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      out[i * m + j] = out[i * m - 1 - j] + 1;
  EXPECT(out[n * m], n);
}

// CHECK-LABEL: one_thread:
static void one_thread(int n) {
  out[0] = 0;
#pragma acc parallel loop num_gangs(1) num_workers(1) vector_length(1)
  for (int i = 1; i <= n; i++) // CHECK: [[@LINE]], #pragma acc loop seq
    out[i] = out[i - 1] + 2;
  EXPECT(out[n], 2 * n);
}

// CHECK-LABEL: static_chunks:
// CHECK-NOT: hint
static void static_chunks(int n, int m) {
#pragma acc parallel loop gang(static:1) num_gangs(8)
  for (int i = 0; i < n; i++) // CHECK: [[@LINE]], #pragma acc loop gang{{$}}
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      out[i * m + j] = i;
  EXPECT(out[n * m - 1], n - 1);
}

int main(void) {
  int own[100], cells[100][4];
  for (int i = 0; i < 400; i++)
    cells[i / 4][i % 4] = 1;
  for (int i = 0; i < CELLS; i++)
    in[i] = 1;
  window(100);
  small_extents(100, 5, cells);
  guarded_extent(10, 50, cells);
  row_sums(200, 3);       // LAUNCH: function=row_sums {{.*}} vector_length=4
  row_sums(70, 900);      // LAUNCH: function=row_sums {{.*}} num_workers=1 vector_length=64
  row_sums(3, 9000);      // LAUNCH: function=row_sums {{.*}} grid=3x5
  for (int m = 1; m < 2000; m = 3 * m + 1)
    member_sums(m < 600 ? 200 : 20, m);
  column_sums(100, 900);  // LAUNCH: function=column_sums {{.*}} vector_length=8
  column_sums(9000, 3);   // LAUNCH: function=column_sums {{.*}} num_workers=1 vector_length=64
  private_rows(20, 100, own); // LAUNCH: function=private_rows {{.*}} num_gangs=7
  private_rows(4096, 3, own); // LAUNCH: function=private_rows {{.*}} vector_length=64
  pivots(2, 9000);
  inside_vector_loop(50);
  named_levels(3, 900);
  few_fields(900);
  unseen_gangs(100, 2);   // LAUNCH: function=unseen_gangs {{.*}} num_gangs=2
  unseen_gangs(CELLS, 1); // LAUNCH: function=unseen_gangs {{.*}} num_gangs=1 num
  unseen_gangs(CELLS, 2); // LAUNCH: function=unseen_gangs {{.*}} num_gangs=33
  seen_gangs(CELLS);
  rows_in_turn(300, 70);
  one_thread(500);
  static_chunks(3000, 12); // LAUNCH: function=static_chunks {{.*}} num_gangs=8 num_workers=1
  if (!failures)
    puts("ok");
}
