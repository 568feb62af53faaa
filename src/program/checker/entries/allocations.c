// Follows the lives of the host's objects, as checked code allocates and frees them.
#include "abi/check.h"
#include "checker/entries/gpu.h"
#include "checker/entries/host.h"
#include "checker/output/session.h"
#include "checker/rules/orphans.h"
#include "checker/rules/waits.h"
#include "checker/state/lock.h"
#include "checker/state/managed.h"
#include "checker/state/uses.h"
#include "checker/state/watch.h"
#include "runtime/devices/watched.h"
#include "runtime/explanations/fail.h"
#include "runtime/memory/heap.h"

#include <string.h>
#include <sys/param.h>

// Filling a larger block with junk could take memory that the program never meant to use.
enum { MOST_JUNK_BYTES = 16 << 20 };

// A declared variable that is allocated again in the same place keeps its device memory.
static void begin_life(Shadow *shadow, size_t offset, size_t bytes, void *context) {
  (void)offset, (void)context;
  if (shadow->kind == SHADOW_GHOST) {
    accord_shadow_remove(shadow);
  } else if (!shadow->host && bytes == shadow->bytes && cause_declares(&shadow->made)) {
    shadow->host = shadow->host_start;
    memset(shadow->marks, STATE_UNSET, bytes);
  }
}

// Every twin's pages are watched for writes, so other memory needs no lock.
void accord_check_allocate(const AccordCheckSite *site, char *start, int64_t bytes, uint32_t kind) {
  if (!start || bytes <= 0 || accord_is_failing)
    return;
  if (kind == ACCORD_BLOCK_FRESH && bytes <= MOST_JUNK_BYTES)
    memset(start, ACCORD_CHECK_JUNK, bytes);
  accord_blocks_add(&(Block){start, bytes, kind, site});
  if (!accord_is_watched(start, bytes, ACCORD_WATCH_WRITES))
    return;
  accord_lock_all();
  accord_shadow_each_twin(start, bytes, begin_life, NULL);
  accord_unlock_all();
}

static void end_life(Shadow *shadow, size_t offset, size_t bytes, void *site) {
  (void)offset, (void)bytes;
  if (shadow->kind == SHADOW_GHOST) {
    accord_shadow_remove(shadow);
    return;
  }
  if (shadow->host)
    accord_orphans_note_free(shadow->mapping, site);
  shadow->host = NULL;
}

static void release_watched(Access *access) {
  if (accord_sim_holds(access->address)) {
    accord_host_check(access);
    accord_session_stop();
  }
  accord_lock_all();
  accord_waits_check_host(NULL, access);
  accord_host_uses_forget(access->address, access->bytes);
  accord_shadow_each_twin(access->address, access->bytes, end_life, (void *)access->actor.site);
  accord_unlock_all();
}

// Of a block that the checker did not see allocated, only the first byte is known.
void accord_check_free(const AccordCheckSite *site, char *start, int64_t bytes) {
  if (!start || !bytes || accord_is_failing)
    return;
  Block block = accord_blocks_remove(start);
  block.bytes = bytes > 0 ? (size_t)bytes : MAX(block.bytes, 1);
  Access access = {.actor = {.site = site, .is_on_host = true},
                   .flags = site->flags | ACCORD_CHECK_WRITES,
                   .address = start,
                   .bytes = block.bytes,
                   .is_release = true};
  accord_gpu_note_free(start, block.bytes, site);
  if (accord_heap_is_managed(start)) {
    accord_managed_note_freed(&(Freed){block, site});
    accord_waits_check_managed_release(&access);
  }
  if (accord_is_watched(start, block.bytes, ACCORD_WATCH_WRITES))
    release_watched(&access);
}

void accord_check_lose(const AccordCheckSite *site, char *start, int64_t bytes) {
  if (!start || accord_is_failing)
    return;
  accord_lock_all();
  accord_shadow_add_ghost(start, bytes, STATE_DEVICE_NEWER, &(AccordCause){0})->lost_store = site;
  accord_unlock_all();
}

static int64_t bytes_of(const AccordDescriptor *descriptor) {
  AccordSection section;
  accord_section_describe(&section, descriptor);
  return (int64_t)accord_section_span(&section);
}

void accord_check_allocate_array(const AccordCheckSite *site, const void *descriptor) {
  const AccordDescriptor *array = descriptor;
  if (array->base)
    accord_check_allocate(site, array->base, bytes_of(array), ACCORD_BLOCK_FILLED);
}

void accord_check_free_array(const AccordCheckSite *site, const void *descriptor) {
  const AccordDescriptor *array = descriptor;
  if (array->base)
    accord_check_free(site, array->base, bytes_of(array));
}
