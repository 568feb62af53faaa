// Data clauses, reference counts, attachment, host_data and queues.
// RUN: %{check} accord-cc %s
#include "Inputs/expect.h"

static void clauses(void) {
  int in[N], out[N], both[N], scratch[N], zeroed[N], absent[N];
  EACH(i) in[i] = both[i] = i, out[i] = scratch[i] = zeroed[i] = -1;
#pragma acc data copyin(in) copyout(out) copy(both[10:20]) create(scratch) copyout(zero: zeroed)
  {
#pragma acc parallel loop present(in, out) no_create(absent)
    EACH(i) {
      out[i] = scratch[i] = in[i]++ + 1;
      if (i >= 10 && i < 30)
        both[i] *= 2;
      if (i < 0)
        absent[i] = 0;
    }
    EXPECT(!APART || (out[5] == -1 && both[10] == 10 && !acc_is_present(absent, 4)));
  }
  EXPECT_EACH(i, out[i] == i + 1 && both[i] == (i >= 10 && i < 30 ? 2 * i : i));
  EXPECT_EACH(i, !APART || (in[i] == i && scratch[i] == -1 && zeroed[i] == 0));
}

static void counts(void) {
  int a[N] = {0};
#pragma acc enter data copyin(a)
#pragma acc enter data pcopyin(a[0:N])
#pragma acc enter data create(a[5:5])
#pragma acc serial present(a)
  a[0] = a[1] = 7;
#pragma acc exit data copyout(a)
  EXPECT(a[0] == (APART ? 0 : 7));
#pragma acc update self(a[1:1])
  EXPECT(a[1] == 7 && a[0] == (APART ? 0 : 7));
#pragma acc exit data copyout(a) finalize
  EXPECT(a[0] == 7 && acc_is_present(a, sizeof a) == !APART);
#pragma acc update device(a) if_present
#pragma acc exit data delete(a)
#pragma acc data copy(a) if(0)
  EXPECT(acc_is_present(a, sizeof a) == !APART);
}

static void attachment(void) {
  struct {
    int count;
    double *values;
  } list = {N, calloc(N, sizeof(double))};
#pragma acc enter data copyin(list.values[0:N])
#pragma acc enter data copyin(list)
#pragma acc enter data attach(list.values)
#pragma acc parallel loop default(present)
  for (int i = 0; i < list.count; i++)
    list.values[i] = i;
#pragma acc exit data detach(list.values)
#pragma acc exit data copyout(list)
#pragma acc exit data copyout(list.values[0:N])
  EXPECT_EACH(i, list.values[i] == i);
#pragma acc enter data create(list.values[0:N])
#pragma acc exit data delete(list.values)
  EXPECT(acc_is_present(list.values, 8) == !APART);
  free(list.values);
}

static void rows(int n, int m) {
  int **table = malloc(n * sizeof *table), matrix[n][m];
  for (int i = 0; i < n; i++)
    table[i] = calloc(m, sizeof **table);
#pragma acc parallel loop collapse(2) copy(table[0:n][0:m]) copyout(matrix[0:n][0:m])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      matrix[i][j] = table[i][j] += i * m + j;
  for (int i = 0; i < n; i++)
    EXPECT(table[i][m - 1] == i * m + m - 1 && matrix[i][1] == i * m + 1), free(table[i]);
  free(table);
}

static void fill(float *device) {
#pragma acc parallel loop deviceptr(device)
  EACH(i) device[i] = i;
}

static void device_addresses(void) {
  float a[N], *p = a, *seen;
#pragma acc host_data use_device(p) if_present
  EXPECT(p == a);
#pragma acc data copyout(a)
  {
#pragma acc host_data use_device(a)
    fill(seen = a);
    EXPECT(seen == acc_deviceptr(a) && (seen != a) == APART);
#pragma acc host_data use_device(p) if(0)
    seen = p;
    EXPECT(seen == a);
  }
  EXPECT_EACH(i, a[i] == i);
}

static void queues(void) {
  static int a[N], b[N], c[1] = {5};
#pragma acc enter data copyin(c) async(4)
#pragma acc serial present(c) // waits for that copy
  c[0]++;
#pragma acc exit data copyout(c)
  EXPECT(c[0] == 6);
#pragma acc data copy(a, b)
  {
#pragma acc parallel loop async(1)
    EACH(i) a[i] = i;
#pragma acc parallel loop async(2) wait(1)
    EACH(i) b[i] = a[i] + 1;
#pragma acc wait(2) async(3)
#pragma acc update self(b) async(3)
    EXPECT(acc_get_device_type() != acc_device_sim || b[0] == 0);
#pragma acc wait(3)
    EXPECT_EACH(i, b[i] == i + 1);
    // The copy at the region's end waits for this.
#pragma acc kernels async
    EACH(i) a[i] = -b[i];
  }
  EXPECT_EACH(i, a[i] == -i - 1);
#pragma acc wait
}

// No loop bounds these subscripts, but the struct does.
static void members_in_place(void) {
  struct { int first[N], second[N]; } table = {0}, *p = &table;
#pragma acc parallel loop
  EACH(i) p->first[(i + N / 2) % N] = i;
#pragma acc parallel loop copyout(p->second[0:N])
  EACH(i) p->second[p->first[i]] = i;
  EXPECT_EACH(i, table.second[i] == (i + N / 2) % N);
}

int main(void) {
  clauses();
  counts();
  attachment();
  rows(7, 5);
  device_addresses();
  queues();
  members_in_place();
  puts("ok");
}
