// Queues, launches and lanes.
#include "unit.h"

#include "runtime/devices/geometry.h"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 100003, LANES = ACCORD_KERNEL_LANES | ACCORD_KERNEL_BARRIERS };

static int values[COUNT];

TEST(every_device_runs_each_iteration_once) {
  const acc_device_t types[] = {acc_device_host, acc_device_multicore, acc_device_sim};
  const int counts[] = {0, 1, 65, COUNT};
  for (int i = 0; i < 12; i++) {
    acc_set_device_type(types[i / 4]);
    add_one(values, counts[i % 4], acc_async_sync);
    for (int j = 0; j < COUNT; j++) {
      assert_int_equal(values[j], j < counts[i % 4]);
      values[j] = 0;
    }
  }
}

TEST(queued_work_waits_for_a_wait) {
  int first = 0, second = 0;
  add_one(&first, 1, 1);
  add_one(&first, 1, 1);
  add_one(&second, 1, 2);
  assert_false(acc_is_present(&first, 1));
  acc_wait(2);
  assert_true(first == 0 && second == 1);
  acc_wait_all();
  assert_int_equal(first, 2);
}

TEST(one_queue_can_wait_for_another) {
  int value = 0;
  add_one(&value, 1, 1);
  acc_wait_async(1, 2);
  add_one(&value, 1, 2);
  acc_wait_all_async(1);
  add_one(&value, 1, 1);
  acc_wait(2);
  assert_int_equal(value, 2);
  acc_wait(1);
  assert_int_equal(value, 3);
}

TEST(testing_a_queue_makes_progress) {
  int value = 0, queues[] = {acc_async_sync, 3};
  acc_set_default_async(3);
  add_one(&value, 1, acc_async_noval);
  acc_set_default_async(acc_async_default);
  assert_false(acc_async_test(3));
  assert_int_equal(acc_wait_any(2, queues), 1);
  assert_true(value == 1 && acc_async_test_all());
  assert_int_equal(acc_wait_any(1, queues), -1);
}

TEST(memory_is_not_reused_while_a_queue_needs_it) {
  int value = 1, other = 50;
  void *address = acc_copyin(&value, sizeof value);
  acc_copyout_async(&value, sizeof value, 1);
  assert_ptr_not_equal(acc_copyin(&other, sizeof other), address);
  acc_wait(1);
  assert_int_equal(value, 1);
  assert_ptr_equal(acc_copyin(&value, sizeof value), address);
  DIRECTIVE(EXIT_DATA, WHOLE(c, DELETE, value), WHOLE(c, DELETE, other));
}

TEST(sim_stands_in_for_several_gpus) {
  int value = 4, copy = 0;
  assert_int_equal(acc_get_num_devices(acc_device_nvidia), 2);
  acc_copyin(&value, sizeof value);
  acc_set_device_num(1, acc_device_not_host);
  assert_false(acc_is_present(&value, 1));
  acc_create(&copy, sizeof copy);
  acc_memcpy_d2d(&copy, &value, sizeof value, 1, 0);
  acc_copyout(&copy, sizeof copy);
  assert_int_equal(copy, 4);
}

// Each worker sums its lanes' numbers by shuffles, and the gang sums those through shared memory.
static void sum_lanes(const void *block) {
  uint64_t sum = accord_lane.worker * accord_lane.lanes + accord_lane.lane;
  for (uint32_t distance = accord_lane.lanes / 2; distance; distance /= 2)
    sum += accord_sim_shuffle(sum, distance, accord_lane.lanes);
  accord_sim_worker_barrier();
  if (accord_lane.lane)
    return;
  int *shared = accord_lane.shared, *totals = ((const Parameters *)block)->data;
  shared[accord_lane.worker] = (int)sum;
  accord_sim_gang_barrier();
  for (uint32_t i = 0; !accord_lane.worker && i < accord_lane.workers; i++)
    totals[accord_lane.gang[1] * accord_lane.gangs[0] + accord_lane.gang[0]] += shared[i];
}

TEST(lanes_meet_at_shuffles_and_barriers) {
  int totals[6] = {0};
  AccordConstruct *c = OPEN(PARALLEL);
  SET(c, NUM_GANGS, 3);
  SET(c, NUM_GANGS + 1, 2);
  SET(c, VECTOR_LENGTH, 7);
  SET(c, NUM_WORKERS, 7);
  int32_t operand = WHOLE(c, COPY, totals);
  accord_enter(c);
  launch(c, KERNEL(sum_lanes, LANES | ACCORD_KERNEL_WORKERS, .shared_bytes = 64),
         accord_translate(c, operand), -1);
  accord_close(c);
  for (int i = 0; i < 6; i++)
    assert_int_equal(totals[i], 63 * 64 / 2);
}

static AccordGeometry on_gpu(uint32_t kind, uint32_t flags, AccordShape shape, AccordWork work) {
  AccordLaunch plan = {.kernel = &(AccordKernel){.module = &module, .flags = flags},
                       .site = &(AccordSite){.kind = kind},
                       .work = work,
                       .shape = shape};
  accord_geometry_gpu_lanes(&plan, 640, 100);
  accord_geometry_gpu_gangs(&plan, 1000, 1UL << 35);
  return plan.geometry;
}

TEST(geometry_keeps_its_promises) {
  for (int64_t lanes = 0; lanes < 2000; lanes = 2 * lanes + 1)
    for (int64_t workers = 0; workers < 2000; workers = 3 * workers + 1)
      for (uint32_t flag = 0; flag <= ACCORD_KERNEL_WORKERS; flag += ACCORD_KERNEL_WORKERS) {
        AccordGeometry geometry =
            on_gpu(ACCORD_SITE_PARALLEL, FLAT | flag,
                   (AccordShape){.workers = workers, .lanes = lanes}, (AccordWork){0});
        uint32_t size = geometry.workers * geometry.lanes;
        assert_true(size && size % 32 == 0 && size <= 640 && geometry.gangs[0] == 1);
        assert_true(geometry.workers == 1 || (flag && 32 % geometry.lanes == 0));
      }
  AccordShape many = {.gangs = {77}, .workers = 4, .lanes = 64};
  AccordWork huge = {.iterations = 1L << 40, .lane_bytes = 1 << 20};
  assert_int_equal(on_gpu(ACCORD_SITE_PARALLEL, 0, many, huge).gangs[0], 77);
  assert_int_equal(on_gpu(ACCORD_SITE_KERNELS, 0, many, huge).gangs[0], 1);
  assert_int_equal(on_gpu(ACCORD_SITE_SERIAL, FLAT, many, huge).lanes, 1);
  // Scratch takes at most a sixteenth of the memory.
  AccordGeometry hungry = on_gpu(ACCORD_SITE_PARALLEL, FLAT, (AccordShape){0}, huge);
  assert_in_range(huge.lane_bytes * hungry.lanes * hungry.gangs[0], 1, 1UL << 31);
}

TEST(geometry_goes_by_the_counts) {
  enum {
    ROWS = ACCORD_KERNEL_GANGS | ACCORD_KERNEL_LANES | ACCORD_KERNEL_WORKERS |
           ACCORD_KERNEL_GANG_LOOP_SPANS_WORKERS
  };
  AccordShape none = {0}, old = {.gangs = {30}, .lanes = 32};
  AccordWork many = {.iterations = 1 << 24}, few = {.iterations = 2048};
  assert_int_equal(on_gpu(ACCORD_SITE_PARALLEL, FLAT, none, few).gangs[0], 64);
  assert_int_equal(on_gpu(ACCORD_SITE_PARALLEL, FLAT, old, many).gangs[0], 30);
  assert_true(on_gpu(ACCORD_SITE_PARALLEL, FLAT | ACCORD_KERNEL_HIDES_GANGS, old, many).gangs[0] >
              1000);
  assert_true(on_gpu(ACCORD_SITE_KERNELS, FLAT, old, many).gangs[0] > 1000);
  assert_int_equal(on_gpu(ACCORD_SITE_KERNELS, FLAT | ACCORD_KERNEL_TABLES, old, many).lanes, 512);
  for (int64_t rows = 1; rows < 1 << 24; rows = 3 * rows)
    for (int64_t length = 1; length < 1 << 24; length = 3 * length + 1) {
      AccordWork work = {.iterations = rows, .row_length = length, .may_slice = true};
      AccordGeometry geometry =
          on_gpu(ACCORD_SITE_PARALLEL, ROWS | ACCORD_KERNEL_SLICES, none, work);
      assert_true(geometry.workers * geometry.lanes % 32 == 0 && geometry.lanes < 2 * length);
      assert_true(geometry.workers == 1 || 32 % geometry.lanes == 0);
      assert_true(geometry.gangs[1] == 1 ||
                  (geometry.gangs[0] == rows && rows <= ACCORD_MOST_SLICED_ROWS &&
                   geometry.workers == 1 && geometry.gangs[1] <= geometry.lanes));
    }
}

static void use_heap(const void *block) {
  int *memory = accord_sim_allocate(sizeof *memory);
  *((const Parameters *)block)->data =
      (uintptr_t)memory - accord_sim_start < accord_sim_size && !accord_sim_allocate(1UL << 40);
  accord_sim_free(memory);
}

TEST(the_heap_is_device_memory_and_has_an_end) {
  AccordConstruct *c = OPEN(SERIAL);
  accord_enter(c);
  int *result = accord_results(c, sizeof *result);
  launch(c, KERNEL(use_heap, ACCORD_KERNEL_HEAP), result, 1);
  accord_finish(c);
  assert_int_equal(*result, 1);
  accord_close(c);
}

TEST(a_forked_child_keeps_its_data) {
  int value = 1, status;
  acc_copyin(&value, sizeof value);
  if (!fork()) {
    add_one(&value, 1, acc_async_sync);
    _exit(ON_DEVICE(value));
  }
  wait(&status);
  assert_true(WEXITSTATUS(status) == 2 && ON_DEVICE(value) == 1);
  acc_delete(&value, sizeof value);
}

static size_t memory_after_cycles(int cycles, int *data) {
  for (int i = 0; i < cycles; i++)
    add_one(data, 1 + i % 3, i % 8 ? acc_async_sync : 1);
  return mallinfo2().uordblks + accord_device_current()->pool.held_bytes;
}

// One cycle in eight is asynchronous, and nothing waits for those.
TEST(a_million_cycles_leave_memory_flat) {
  int data[3] = {0};
  size_t early = memory_after_cycles(100000, data);
  assert_true(memory_after_cycles(900000, data) < early + (2 << 20));
  acc_wait_all();
}

int main(void) {
  setenv("ACCORD_SIM_DEVICES", "2", 1);
  const struct CMUnitTest tests[] = {
      ON_SIM(every_device_runs_each_iteration_once),
      ON_SIM(queued_work_waits_for_a_wait),
      ON_SIM(one_queue_can_wait_for_another),
      ON_SIM(testing_a_queue_makes_progress),
      ON_SIM(memory_is_not_reused_while_a_queue_needs_it),
      ON_SIM(sim_stands_in_for_several_gpus),
      ON_SIM(lanes_meet_at_shuffles_and_barriers),
      ON_SIM(geometry_keeps_its_promises),
      ON_SIM(geometry_goes_by_the_counts),
      ON_SIM(the_heap_is_device_memory_and_has_an_end),
      ON_SIM(a_forked_child_keeps_its_data),
      ON_SIM(a_million_cycles_leave_memory_flat),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
