// Makes the record of each device, and keeps its lock.
#include "runtime/device.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <stdlib.h>
#include <time.h>

// A slot is filled once, so it is read without a lock.
static AccordDevice *_Atomic devices[ACCORD_MAX_DEVICES];
static AccordLock common_lock = {.mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
static const pthread_mutex_t fresh_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static int index_of(const AccordOperations *operations, int number) {
  assert(number >= 0 && number < ACCORD_MAX_DEVICES_OF_TYPE);
  return accord_type_index(operations) * ACCORD_MAX_DEVICES_OF_TYPE + number;
}

AccordDevice *accord_device_find(const AccordOperations *operations, int number) {
  return devices[index_of(operations, number)];
}

// Code that finds a capability uses what goes with it, and does not ask again.
static void assert_is_complete(const AccordOperations *operations) {
  assert(operations->shares_memory == !operations->start);
  assert(operations->shares_memory || operations->cuda || operations->call);
  assert(!operations->call || operations->has_readable_memory);
  assert(!operations->can_be_watched ||
         (operations->has_one_lock && operations->has_readable_memory));
  assert(!operations->checks_by_table || (operations->wait_for_fault && operations->reaches));
}

AccordDevice *accord_device_make(const AccordOperations *operations, int number) {
  assert_is_complete(operations);
  AccordDevice *device = accord_host_allocate(sizeof *device), *earlier = NULL;
  device->operations = operations;
  device->index = index_of(operations, number);
  device->number = number;
  device->own_lock.mutex = fresh_mutex;
  device->lock = operations->has_one_lock ? &common_lock : &device->own_lock;
  device->synchronous.device = device;
  device->synchronous.number = acc_async_sync;
  operations->describe(number, &device->properties);
  if (atomic_compare_exchange_strong(&devices[device->index], &earlier, device))
    return device;
  free(device);
  return earlier;
}

AccordDevice *accord_device_started(int index) {
  AccordDevice *device = devices[index];
  return device && device->is_started ? device : NULL;
}

void accord_device_lock(AccordDevice *device) {
  AccordLock *lock = device->lock;
  pthread_mutex_lock(&lock->mutex);
  if (lock->depth++ == 0)
    atomic_store_explicit(&lock->holder, pthread_self(), memory_order_relaxed);
}

void accord_device_unlock(AccordDevice *device) {
  AccordLock *lock = device->lock;
  assert(accord_device_is_locked(device));
  if (--lock->depth == 0)
    atomic_store_explicit(&lock->holder, 0, memory_order_relaxed);
  pthread_mutex_unlock(&lock->mutex);
}

// A recursive mutex knows its owner by a number that the child does not have. So it is made anew,
// and taken as often as it was: a callback may fork while its thread holds the lock.
void accord_device_renew_lock(AccordDevice *device) {
  AccordLock *lock = device->lock;
  assert(accord_device_is_locked(device) && lock->depth > 0);
  lock->mutex = fresh_mutex;
  for (int i = 0; i < lock->depth; i++)
    pthread_mutex_lock(&lock->mutex);
}

int64_t accord_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}
