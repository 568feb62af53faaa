// Decides what an upload or a download makes of each byte.
#include "checker/state/copies.h"

#include "checker/state/lock.h"
#include "checker/state/uses.h"
#include "checker/state/watch.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

// An upload is an oversight if it overwrites this many results for each value that the host
// changed.
enum { RESULTS_PER_CHANGE = 4 };

static bool is_row_of_twin(const Access *access) {
  return access->shadow->host && access->offset + access->bytes <= access->shadow->bytes;
}

static size_t unit_at(const Shadow *shadow, size_t offset, size_t end) {
  return MIN(VALUE_UNIT - (uintptr_t)(shadow->host + offset) % VALUE_UNIT, end - offset);
}

static uint8_t states_in(const Access *access) {
  return shadow_states(access->shadow, access->offset, access->bytes);
}

static bool is_overwritten_result(const Shadow *shadow, size_t offset, size_t bytes) {
  return state_of(shadow->marks[offset]) == STATE_DEVICE_NEWER &&
         !memcmp(shadow->host + offset, shadow->snapshot + offset, bytes) &&
         memcmp(shadow->host + offset, shadow->address + offset, bytes) != 0;
}

// Sending all the old values again starts a computation afresh. Sending them along with a few new
// ones is an oversight.
static bool loses_results(const Access *access) {
  const Shadow *shadow = access->shadow;
  size_t changed = 0, overwritten = 0, end = access->offset + access->bytes;
  for (size_t at = access->offset, bytes; at < end; at += bytes) {
    bytes = unit_at(shadow, at, end);
    const Actor *writer = accord_shadow_writer_at(shadow, at);
    overwritten += is_overwritten_result(shadow, at, bytes);
    changed += writer && writer->is_on_host;
  }
  return changed && overwritten > RESULTS_PER_CHANGE * changed;
}

static void mark_uploaded_unit(Shadow *shadow, size_t offset, size_t bytes, bool loses) {
  bool is_junk = bytes == VALUE_UNIT && accord_is_junk(shadow->host + offset, bytes);
  loses = loses && is_overwritten_result(shadow, offset, bytes);
  for (size_t i = offset; i < offset + bytes; i++) {
    uint8_t mark = shadow->marks[i];
    bool was_dropped = state_of(mark) == STATE_LOST && !shadow->uploaded.site;
    if (was_dropped || (loses && shadow->host[i] != shadow->address[i]))
      shadow->marks[i] = mark | STATE_LOST;
    else if (state_of(mark) != STATE_JUNK || (uint8_t)shadow->host[i] != ACCORD_CHECK_JUNK)
      shadow->marks[i] = is_junk ? STATE_UNSET : STATE_SHARED;
  }
}

static bool has_junk(const char *start, size_t bytes) {
  uint64_t junk;
  memset(&junk, ACCORD_CHECK_JUNK, sizeof junk);
  bool found = false;
  for (size_t at = -(uintptr_t)start % sizeof junk; at + sizeof junk <= bytes; at += sizeof junk)
    found |= !memcmp(start + at, &junk, sizeof junk);
  return found;
}

static void mark_if_junk(Shadow *shadow, size_t offset) {
  if (state_of(shadow->marks[offset]) == STATE_SHARED &&
      accord_is_junk(shadow->host + offset, sizeof(int)))
    memset(shadow->marks + offset, STATE_UNSET, sizeof(int));
}

// Four bytes of junk could be any number, but at either end they are an element that a loop missed.
static void mark_unset_ends(const Access *access) {
  if (access->bytes < sizeof(int))
    return;
  mark_if_junk(access->shadow, access->offset);
  mark_if_junk(access->shadow, access->offset + access->bytes - sizeof(int));
}

void accord_copies_upload(const Access *access) {
  assert(accord_lock_holds_all() && is_row_of_twin(access));
  Shadow *shadow = access->shadow;
  size_t end = access->offset + access->bytes;
  bool is_suspect = states_in(access) & BAD_ON_HOST, loses = is_suspect && loses_results(access);
  if (loses)
    shadow->lost = access->actor.cause;
  if (is_suspect || has_junk(shadow->host + access->offset, access->bytes)) {
    for (size_t at = access->offset, bytes; at < end; at += bytes) {
      bytes = unit_at(shadow, at, end);
      mark_uploaded_unit(shadow, at, bytes, loses);
    }
    accord_shadow_watch(shadow);
  } else {
    memset(shadow->marks + access->offset, STATE_SHARED, access->bytes);
    if (access->bytes == shadow->bytes)
      shadow->writer_count = 0;
  }
  mark_unset_ends(access);
  memcpy(shadow->snapshot + access->offset, shadow->host + access->offset, access->bytes);
  shadow->has_values = true;
  shadow->uploaded = access->actor.cause;
  shadow->idle_upload = (AccordCause){0};
}

static uint8_t mark_after_download(const Shadow *shadow, size_t offset, bool is_hosts_newer) {
  uint8_t mark = shadow->marks[offset], writer = mark & ~STATE_MASK;
  State state = state_of(mark);
  if (state == STATE_LOST)
    return mark;
  if (state & BAD_ON_DEVICE)
    return (uint8_t)shadow->address[offset] == ACCORD_CHECK_JUNK ? STATE_JUNK : STATE_SHARED;
  if (is_hosts_newer && state == STATE_SHARED && shadow->host[offset] != shadow->address[offset])
    return writer | STATE_REVERTED;
  return writer | STATE_SHARED;
}

// Says whether any byte is left bad on the host.
static bool judge_download(const Access *access) {
  Shadow *shadow = access->shadow;
  size_t end = access->offset + access->bytes;
  uint8_t states = 0;
  for (size_t at = access->offset, bytes; at < end; at += bytes) {
    bytes = unit_at(shadow, at, end);
    bool is_hosts_newer = !memcmp(shadow->address + at, shadow->snapshot + at, bytes);
    for (size_t i = at; i < at + bytes; i++)
      states |= shadow->marks[i] = mark_after_download(shadow, i, is_hosts_newer);
  }
  return states & BAD_ON_HOST;
}

// Reads of these pages may go unwatched afterwards, unless another device or a queued transfer may
// want them watched.
void accord_copies_download(const Access *access) {
  assert(accord_lock_holds_all() && is_row_of_twin(access));
  Shadow *shadow = access->shadow;
  size_t offset = access->offset, bytes = access->bytes;
  bool is_plain = !(states_in(access) & BAD_ON_DEVICE) &&
                  !memcmp(shadow->host + offset, shadow->snapshot + offset, bytes);
  if (is_plain)
    memset(shadow->marks + offset, STATE_SHARED, bytes);
  if (!is_plain && judge_download(access)) {
    accord_shadow_watch(shadow);
  } else if (!accord_shadow_has_many_devices() && !accord_host_uses.count) {
    accord_unwatch(shadow->host + offset, bytes, ACCORD_WATCH_READS);
    shadow->is_watched = false;
  }
  memcpy(shadow->snapshot + offset, shadow->address + offset, bytes);
  shadow->downloaded = access->actor.cause;
  shadow->idle_download = (AccordCause){0};
}

static bool is_unset(const Shadow *shadow, size_t offset) {
  State state = state_of(shadow->marks[offset]);
  return (state == STATE_UNSET || state == STATE_JUNK) &&
         accord_is_junk(shadow->address + offset, 1);
}

void accord_copies_leave_junk(const Access *access, char *to) {
  const Shadow *shadow = access->shadow;
  if (!(states_in(access) & BAD_ON_DEVICE) || accord_shadow_mapped_from(to, access->bytes))
    return;
  Shadow *ghost = accord_shadow_add_ghost(to, access->bytes, STATE_SHARED, &shadow->made);
  memcpy(ghost->snapshot, access->address, access->bytes);
  ghost->downloaded = access->actor.cause;
  for (size_t i = 0; i < access->bytes; i++)
    if (is_unset(shadow, access->offset + i))
      ghost->marks[i] = STATE_JUNK;
}

// Results that were dropped unread, and that another directive now replaces, were surely wanted.
static void inherit(Shadow *ghost, size_t offset, size_t bytes, void *context) {
  Shadow *shadow = context;
  if (ghost->kind != SHADOW_GHOST)
    return;
  size_t own = ghost->host + offset - shadow->host;
  assert(own + bytes <= shadow->bytes);
  bool is_lost = !ghost->is_consumed && ghost->made.site != shadow->made.site &&
                 accord_cause_copies_in(&shadow->made) &&
                 !memcmp(ghost->host + offset, ghost->snapshot + offset, bytes);
  for (size_t i = 0; is_lost && i < bytes; i++)
    if (state_of(ghost->marks[offset + i]) == STATE_DEVICE_NEWER) {
      const Actor *writer = accord_shadow_writer_at(ghost, offset + i);
      shadow->marks[own + i] = STATE_LOST | (writer ? accord_shadow_writer(shadow, writer) : 0);
      shadow->lost = ghost->ended;
    }
  accord_shadow_remove(ghost);
}

void accord_copies_inherit(Shadow *shadow) {
  assert(accord_lock_holds_all() && shadow->kind == SHADOW_MAPPED);
  accord_shadow_each_twin(shadow->host, shadow->bytes, inherit, shadow);
}

bool accord_copies_leave_bad_values(Shadow *shadow) {
  assert(accord_lock_holds_all() && shadow->host);
  if (!(shadow_states(shadow, 0, shadow->bytes) & BAD_ON_HOST))
    return false;
  for (size_t i = 0; i < shadow->bytes; i++)
    if (state_of(shadow->marks[i]) == STATE_DEVICE_NEWER &&
        shadow->snapshot[i] == shadow->address[i])
      shadow->marks[i] &= ~STATE_MASK;
  return shadow_states(shadow, 0, shadow->bytes) & BAD_ON_HOST;
}
