// Many host threads and queues at once, with the runtime under ThreadSanitizer.
// RUN: %{cc} -O1 -fsanitize=thread -DACCORD_LIBOMP='""' %s %{root}/src/interface/report/*.c \
// RUN:   %{root}/src/program/runtime/*.c %{root}/src/program/runtime/*/*.c -o %t
// RUN: env ACCORD_SIM_DEVICES=2 setarch -R %t
// RUN: env ACCORD_TIME=1 ACCORD_TRACE=%t.json setarch -R %t
// RUN: env ACC_DEVICE_TYPE=host setarch -R %t
#include "harness.h"

#include <assert.h>
#include <pthread.h>

enum { THREADS = 8, ROUNDS = 200, COUNT = 50 };

static int common[COUNT];

static void *work(void *argument) {
  int thread = (int)(intptr_t)argument, own[COUNT] = {0};
  acc_device_t type = acc_get_device_type();
  acc_set_device_num(thread % acc_get_num_devices(type), type);
  for (int round = 0; round < ROUNDS; round++) {
    int queue = (thread + round) % 5;
    acc_copyin(common, sizeof common);
    add_one(own, COUNT, acc_async_sync);
    add_one(own, COUNT, queue);
    acc_wait_async(queue, queue + 1);
    add_one(own, COUNT, queue + 1);
    acc_free(acc_malloc(round + 1));
    while (round % 2 && !acc_async_test(queue + 1)) {
    }
    round % 3 ? acc_wait(queue + 1) : acc_wait_all();
    assert(own[COUNT - 1] == 3 * (round + 1) && acc_is_present(common, sizeof common));
    acc_delete(common, sizeof common);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  for (intptr_t i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}
