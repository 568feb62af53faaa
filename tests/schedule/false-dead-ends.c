// A way out of a loop that joins other code is an exit, even if no return can follow it.
// RUN: accord-cc -O1 -acc=sim,multicore -Minfo=accel %s -o %t 2>&1 | FileCheck %s --check-prefix INFO
// RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=sim not --crash %t stop 2>&1 | FileCheck %s --check-prefix STOP
#include <stdio.h>
#include <stdlib.h>

static int a[1000], b[1000];

static void shared_stop(void) {
#pragma acc kernels
  {
    int i;
    for (i = 0; i < 1000; i++) {
      if (a[i] < 0)
        goto fail;
      b[i] = 1;
    }
    if (a[0] > 5) {
    fail:
      abort();
    }
  }
  printf("shared %d\n", b[999]); // CHECK: shared 1
}

// No path through this loop's construct returns.
static void search_and_stop(void) {
#pragma acc kernels
  {
    // INFO: [[@LINE+1]], {{.*}}it can be left from within its body
    for (int i = 0; i < 1000; i++) {
      if (a[i])
        break;
      b[i] = 2;
    }
    printf("stopped %d %d\n", b[39], b[41]); // STOP: stopped 2 1
    abort();
  }
}

int main(int argc, char **argv) {
  a[40] = 1;
  shared_stop();
  if (argc > 1)
    search_and_stop();
}
