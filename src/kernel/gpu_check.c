// Tests the accesses of a checked kernel on a GPU against the table of device memory.
#include "abi/gpu_check.h"

#include <stdbool.h>

typedef uint64_t Window __attribute__((vector_size(16)));

Window accord_gpu_window(const AccordGpuTable *table, uint64_t base);
void accord_gpu_examine(AccordGpuTable *table, uint32_t site, uint64_t address, uint64_t bytes,
                        uint64_t base, uint64_t origin, uint64_t holder, int64_t first,
                        int64_t second, int64_t third);

// The number of rows whose key is at most the address.
static uint32_t rows_up_to(const AccordGpuTable *table, uint64_t address) {
  uint32_t low = 0;
  for (uint32_t high = table->row_count; low < high;) {
    uint32_t middle = (low + high) / 2;
    if (table->rows[middle].key <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// What accesses through this pointer can reach with no further test.
__attribute__((noinline)) Window accord_gpu_window(const AccordGpuTable *table, uint64_t base) {
  uint32_t count = rows_up_to(table, base);
  const AccordGpuRow *row = &table->rows[count ? count - 1 : 0];
  bool is_its = count && !row->is_deleted &&
                (row->key == base || (row->key == row->start && base < row->end));
  return is_its ? (Window){row->start, row->end} : (Window){0, 0};
}

static const AccordGpuRow *block_holding(const AccordGpuTable *table, uint64_t address) {
  uint32_t count = rows_up_to(table, address);
  while (count && table->rows[count - 1].key != table->rows[count - 1].start)
    count--;
  return count && address < table->rows[count - 1].end ? &table->rows[count - 1] : 0;
}

// The block whose subscripts count from the base. If several do, the one that holds the address.
static const AccordGpuRow *block_from(const AccordGpuTable *table, uint64_t base,
                                      const AccordGpuRow *likely) {
  const AccordGpuRow *found = 0;
  for (uint32_t count = rows_up_to(table, base); count && table->rows[count - 1].key == base;
       count--)
    if (!found || (likely && table->rows[count - 1].start == likely->start))
      found = &table->rows[count - 1];
  return found ? found : block_holding(table, base);
}

// No lane goes on to an access that may end the kernel before the first has reported it.
static void report(AccordGpuTable *table, uint32_t *flag, const AccordGpuFault *fault) {
  uint32_t expected = 0;
  if (__atomic_load_n(flag, __ATOMIC_RELAXED) == 0 &&
      __atomic_compare_exchange_n(flag, &expected, 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    uint32_t number = 0; // kept for the one fault that is sure
    if (fault->verdict == ACCORD_GPU_UNKNOWN)
      number = 1 + __atomic_fetch_add(&table->fault_count, 1, __ATOMIC_RELAXED);
    if (number < ACCORD_GPU_FAULTS) {
      table->report->faults[number] = *fault;
      table->report->is_filled[number] = true;
    }
    __nvvm_membar_sys();
    __atomic_store_n(flag, 2, __ATOMIC_RELAXED);
  }
  while (__atomic_load_n(flag, __ATOMIC_RELAXED) != 2) {
  }
}

// For an access outside its window. Returns unless the access is surely wrong.
__attribute__((noinline, cold)) void accord_gpu_examine(AccordGpuTable *table, uint32_t site,
                                                        uint64_t address, uint64_t bytes,
                                                        uint64_t base, uint64_t origin,
                                                        uint64_t holder, int64_t first,
                                                        int64_t second, int64_t third) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is only classified
  if (!bytes || __nvvm_isspacep_local((void *)address) || __nvvm_isspacep_shared((void *)address))
    return;
  const AccordGpuRow *target = block_holding(table, address),
                     *own = block_from(table, base, target);
  if (target && (!own || base == target->end || own->is_deleted))
    own = target;
  if (own && !own->is_deleted && address >= own->start && address + bytes <= own->end)
    return;
  AccordGpuFault fault = {site, ACCORD_GPU_UNKNOWN,    address, bytes, origin, holder,
                          0,    {first, second, third}};
  if (!own) {
    report(table, &table->flags[site % (ACCORD_GPU_FLAGS - 1)], &fault);
    return;
  }
  fault.verdict = own->is_deleted ? ACCORD_GPU_DELETED : ACCORD_GPU_OUTSIDE;
  fault.start = own->start;
  report(table, &table->flags[ACCORD_GPU_FLAGS - 1], &fault);
  __builtin_trap();
}
