// Finds reads of unset and of stale values, and keeps the marks in step with writes.
#include "checker/rules/values.h"

#include "checker/rules/stale.h"
#include "checker/rules/unset.h"
#include "checker/state/shadow.h"

#include <string.h>
#include <sys/param.h>

// Where a read that only copies last met unset bytes. Sim's lock guards it.
static struct {
  const Shadow *shadow;
  size_t offset;
} last_unset;

static bool differ(const char *first, const char *second, const Access *part) {
  return memcmp(first + part->offset, second + part->offset, part->bytes) != 0;
}

static size_t count_state(const Access *part, State state) {
  size_t count = 0;
  for (size_t i = 0; i < part->bytes; i++)
    count += state_of(part->shadow->marks[part->offset + i]) == state;
  return count;
}

// The part of an access that starts `done` bytes in and is judged as one value.
static Access part_of(const Access *access, size_t done) {
  Access part = *access;
  if (access->bytes > VALUE_UNIT) {
    part.address += done;
    part.offset += done;
    part.bytes = MIN(VALUE_UNIT - (uintptr_t)part.address % VALUE_UNIT, access->bytes - done);
  }
  return part;
}

// ---- On the device ----

// Takes bytes that have been written out of the checker's sight as good on both sides.
static void accept(const Access *part) {
  Shadow *shadow = part->shadow;
  memset(shadow->marks + part->offset, STATE_SHARED, part->bytes);
  if (shadow->host)
    memcpy(shadow->snapshot + part->offset, shadow->host + part->offset, part->bytes);
}

static bool is_stale_on_device(const Access *part) {
  const Shadow *shadow = part->shadow;
  if (!shadow->host || !differ(shadow->host, shadow->snapshot, part) ||
      !differ(shadow->host, shadow->address, part))
    return false;
  return count_state(part, STATE_ATTACHED) || count_state(part, STATE_DEVICE_NEWER) ||
         !differ(shadow->address, shadow->snapshot, part);
}

static bool is_lost(const Access *part) {
  const Shadow *shadow = part->shadow;
  return count_state(part, STATE_LOST) && !differ(shadow->address, shadow->snapshot, part);
}

// Too few bytes to tell junk from what the host meant, such as a grey pixel.
static bool may_be_hosts_value(const Access *part) {
  const Shadow *shadow = part->shadow;
  return part->bytes < sizeof(int) && (shadow->kind == SHADOW_MANAGED ||
                                       (shadow->host && shadow->uploaded.site &&
                                        accord_is_junk(shadow->host + part->offset, part->bytes)));
}

// Padding makes a value partly unset, which is no error.
static bool read_part_on_device(const Access *part) {
  size_t unset = count_state(part, STATE_UNSET) + count_state(part, STATE_JUNK);
  if (unset == part->bytes &&
      (!accord_is_junk(part->address, part->bytes) || may_be_hosts_value(part))) {
    accept(part);
    return false;
  }
  if (is_lost(part))
    accord_stale_report_lost(part);
  else if (!unset && is_stale_on_device(part))
    accord_stale_report_on_device(part, count_state(part, STATE_ATTACHED));
  bool is_excused = part->flags & ACCORD_CHECK_COPIES ||
                    (part->flags & ACCORD_CHECK_VAGUE && part->shadow->has_values);
  if (unset == part->bytes && !is_excused)
    accord_unset_report(part);
  return unset && part->flags & ACCORD_CHECK_COPIES;
}

bool accord_values_read_on_device(const Access *access) {
  bool has_unset = false;
  access->shadow->is_consumed |= (access->shadow->marks[access->offset] & BAD_ON_HOST) != 0;
  for (size_t done = 0; done < access->bytes;) {
    Access part = part_of(access, done);
    has_unset |= read_part_on_device(&part);
    done += part.bytes;
  }
  if (has_unset) {
    last_unset.shadow = access->shadow;
    last_unset.offset = access->offset;
  }
  return has_unset;
}

// The bytes that are still junk in the copy were unset in the original.
static void pass_on_unset(const Access *access, const AccordCheckSite *source) {
  Shadow *shadow = access->shadow;
  const Shadow *original = site_state(source)->shadow;
  site_state(source)->found_unset = false;
  if (!original || original != last_unset.shadow ||
      last_unset.offset + access->bytes > original->bytes)
    return;
  for (size_t i = 0; i < access->bytes; i++)
    if ((uint8_t)original->address[last_unset.offset + i] == ACCORD_CHECK_JUNK &&
        (original == shadow || original->marks[last_unset.offset + i] & BAD_ON_DEVICE))
      shadow->marks[access->offset + i] = STATE_UNSET;
  shadow->unset_source = original->unset_source;
  if (!shadow->unset_source.site) {
    shadow->unset_source.site = source;
    shadow->unset_source.made = original->made;
  }
}

void accord_values_write_on_device(const Access *access, uint8_t writer) {
  Shadow *shadow = access->shadow;
  shadow->has_values = true;
  memset(shadow->marks + access->offset, writer | STATE_DEVICE_NEWER, access->bytes);
  if (shadow->host && differ(shadow->host, shadow->snapshot, access))
    memcpy(shadow->snapshot + access->offset, shadow->host + access->offset, access->bytes);
  const AccordCheckSite *site = access->actor.site;
  if (site && site->source && site_state(site->source)->found_unset)
    pass_on_unset(access, site->source);
}

// ---- On the host ----

static void read_part_on_host(const Access *part) {
  const Shadow *shadow = part->shadow;
  if (differ(shadow->host, shadow->snapshot, part))
    return;
  if (count_state(part, STATE_DEVICE_NEWER)) {
    if (shadow->lost_store)
      accord_stale_report_lost_store(part);
    else if (!shadow->address || differ(shadow->host, shadow->address, part))
      accord_stale_report_on_host(part);
  } else if (count_state(part, STATE_REVERTED)) {
    accord_stale_report_reverted(part);
  } else if (count_state(part, STATE_LOST)) {
    accord_stale_report_lost(part);
  } else if (count_state(part, STATE_JUNK) == part->bytes &&
             !(part->flags & (ACCORD_CHECK_COPIES | ACCORD_CHECK_VAGUE))) {
    accord_unset_report(part);
  }
}

void accord_values_read_on_host(const Access *access) {
  if (!(shadow_states(access->shadow, access->offset, access->bytes) & BAD_ON_HOST))
    return;
  for (size_t done = 0; done < access->bytes;) {
    Access part = part_of(access, done);
    read_part_on_host(&part);
    done += part.bytes;
  }
}

// The host's value becomes the newer, so the snapshot goes back to being the device's.
void accord_values_write_on_host(const Access *access) {
  Shadow *shadow = access->shadow;
  uint8_t writer = accord_shadow_writer(shadow, &access->actor);
  for (size_t i = access->offset; i < access->offset + access->bytes; i++) {
    State state = state_of(shadow->marks[i]);
    if (state == STATE_DEVICE_NEWER && shadow->address)
      shadow->snapshot[i] = shadow->address[i];
    if (state & BAD_ON_HOST)
      state = state == STATE_JUNK ? STATE_UNSET : STATE_SHARED;
    shadow->marks[i] = writer | state;
  }
}
