// Finds subscripts that leave their dimension, although the address may stay within the array.
#include "abi/check.h"
#include "checker/rules/pointers.h"
#include "checker/state/launch.h"
#include "checker/state/shape.h"

static Access access_of(const AccordCheckSite *site, char *address, char *origin, char *holder) {
  return (Access){.actor = {.site = site, .cause.site = accord_running.site},
                  .flags = site->flags,
                  .address = address,
                  .bytes = site->bytes,
                  .origin = origin,
                  .holder = holder};
}

void accord_check_subscript(AccordCheckSite *site, char *address, char *origin, char *holder,
                            int64_t subscript, int64_t count, int64_t stride) {
  Access access = access_of(site, address, origin, holder);
  access.stray = &(Stray){subscript, count, stride};
  if (accord_is_in_kernel)
    accord_pointers_report_subscript(&access);
}

void accord_check_row(AccordCheckSite *site, char *address, char *origin, char *holder,
                      int64_t offset, AccordCheckRow *row) {
  if (!accord_is_in_kernel)
    return;
  Access access = access_of(site, address, origin, holder);
  uint64_t bytes = accord_shape_row_bytes(&access, row->outer);
  if (!row->bytes) {
    row->next = accord_running.first_row;
    accord_running.first_row = row;
  }
  // A row of unknown length lets every offset pass.
  row->bytes = bytes ? bytes : UINT64_MAX;
  if (!bytes || (uint64_t)offset < bytes)
    return;
  Stray stray = accord_shape_blame(&access, row->outer, offset);
  access.stray = &stray;
  accord_pointers_report_subscript(&access);
}
