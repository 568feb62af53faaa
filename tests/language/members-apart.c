// Members and sections of one object that are mapped one by one, and used together.
// RUN: %{check} accord-cc %s
#include "Inputs/expect.h"

struct pipe {
  double inlet[N];
  int count;
  double unused[N], outlet[N];
  char valve;
  double *source;
};

static void in_one_region(void) {
  struct pipe p = {.count = 3};
  EACH(i) p.inlet[i] = i;
#pragma acc data copyin(p.inlet) copyout(p.outlet)
  for (int step = 1; step <= 3; step++) {
    p.count = step; // which no clause names
#pragma acc parallel loop
    EACH(i) p.outlet[i] = p.count * p.inlet[i];
    EXPECT(!APART || !acc_is_present(&p.count, sizeof p.count));
  }
  EXPECT_EACH(i, p.outlet[i] == 3 * i);
}

static void through_a_pointer(struct pipe *p) {
  EACH(i) p->inlet[i] = i;
  p->valve = 2;
#pragma acc enter data copyin(p->inlet[10 : 20], p->valve) create(p->outlet[10 : 20])
#pragma acc parallel loop present(p->inlet[10 : 20], p->outlet[10 : 20], p->valve) async(1)
  for (int i = 10; i < 30; i++)
    p->outlet[i] = p->valve * p->inlet[i];
#pragma acc exit data delete (p->inlet[10 : 20], p->valve) async(1)
#pragma acc exit data copyout(p->outlet[10 : 20]) async(1)
#pragma acc wait
  EXPECT(p->outlet[10] == 20 && p->outlet[29] == 58);
}

static void only_another_member_is_mapped(void) {
  struct pipe p = {0};
#pragma acc data create(p.unused)
#pragma acc parallel loop
  EACH(i) p.outlet[i] = i;
  EXPECT_EACH(i, p.outlet[i] == i);
}

static void pointer_into_a_member(void) {
  static struct pipe p, reader;
  reader.source = p.inlet;
#pragma acc data copyout(p.inlet, p.outlet) copyin(reader) attach(reader.source)
  {
#pragma acc parallel loop
    EACH(i) p.inlet[i] = i, p.outlet[i] = 0;
#pragma acc parallel loop
    EACH(i) reader.source[i] += 1;
  }
  EXPECT_EACH(i, p.inlet[i] == i + 1);
}

static void address_stays_valid(void) {
  struct pipe p = {0};
#pragma acc data copy(p.inlet, p.outlet)
  {
    double *inlet = acc_deviceptr(p.inlet);
#pragma acc parallel loop
    EACH(i) p.inlet[i] = p.outlet[i] = i;
    EXPECT(inlet == acc_deviceptr(p.inlet));
#pragma acc parallel loop deviceptr(inlet)
    EACH(i) inlet[i] *= 2;
  }
  EXPECT_EACH(i, p.inlet[i] == 2 * i && p.outlet[i] == i);
}

static void two_sections(int *a) {
  int b[N];
  EACH(i) a[i] = b[i] = i;
#pragma acc parallel loop copyin(a[0 : 10], b[0 : 10]) copyout(a[50 : 10], b[50 : 10])
  for (int i = 0; i < 10; i++)
    a[50 + i] = b[i], b[50 + i] = -a[i];
  EXPECT(a[59] == 9 && b[59] == -9 && a[60] == 60);
}

int main(void) {
  static struct pipe p;
  int a[N];
  in_one_region();
  through_a_pointer(&p);
  only_another_member_is_mapped();
  pointer_into_a_member();
  address_stays_valid();
  two_sections(a);
  puts("ok");
}
