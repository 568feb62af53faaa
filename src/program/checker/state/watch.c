// Keeps host code cheap, with a table that it tests inline.
#include "checker/state/watch.h"

#include "abi/machine.h"
#include "runtime/explanations/fail.h"

#include <sys/mman.h>

// This serves the code that runs before the table is reserved.
static uint8_t no_pages[1];
AccordCheckWatch accord_check_watch = {no_pages, 0};

static uint8_t *page_entry(uintptr_t page) {
  return &accord_check_watch.pages[page & accord_check_watch.mask];
}

void accord_watch(const void *start, size_t bytes, uint8_t bits) {
  uintptr_t end = ((uintptr_t)start + bytes + WATCH_PAGE - 1) / WATCH_PAGE;
  for (uintptr_t page = (uintptr_t)start / WATCH_PAGE; page < end; page++)
    *page_entry(page) |= bits;
}

void accord_unwatch(const void *start, size_t bytes, uint8_t bits) {
  uintptr_t end = ((uintptr_t)start + bytes) / WATCH_PAGE;
  for (uintptr_t page = ((uintptr_t)start + WATCH_PAGE - 1) / WATCH_PAGE; page < end; page++)
    *page_entry(page) &= ~bits;
}

bool accord_is_watched(const void *start, size_t bytes, uint8_t bits) {
  uintptr_t end = ((uintptr_t)start + bytes + WATCH_PAGE - 1) / WATCH_PAGE;
  for (uintptr_t page = (uintptr_t)start / WATCH_PAGE; page < end; page++)
    if (*page_entry(page) & bits)
      return true;
  return false;
}

// Only the parts of the table that are written take memory.
__attribute__((constructor(101))) static void reserve_table(void) {
  size_t bytes = 1UL << (ACCORD_ADDRESS_BITS - ACCORD_WATCH_PAGE_BITS);
  void *pages =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    accord_fail(NULL, acc_error_system,
                "the checker cannot reserve %s of address space\n  help: raise `ulimit -v`",
                accord_text_size(bytes).text);
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  madvise(pages, bytes, MADV_DONTDUMP);
  accord_check_watch = (AccordCheckWatch){pages, bytes - 1};
}
