// Finds reads of unset and of stale values. Each is confirmed by the bytes themselves, so that a
// write which the checker did not see raises no alarm.
#include "checker/values.h"

#include "checker/launch.h"
#include "checker/session.h"

#include <string.h>

void accord_values_watch(Region *region) {
  if (region->host && !region->is_watched)
    accord_watch(region->host, region->bytes, ACCORD_WATCH_READS | ACCORD_WATCH_WRITES);
  region->is_watched = region->is_watched_ever = true;
}

static bool differ(const char *first, const char *second, const Access *part) {
  return memcmp(first + part->offset, second + part->offset, part->bytes) != 0;
}

static size_t count_state(const Access *part, State state) {
  size_t count = 0;
  for (size_t i = 0; i < part->bytes; i++)
    count += state_of(part->region->marks[part->offset + i]) == state;
  return count;
}

// The part of an access that starts `done` bytes in and is judged as one value.
static Access part_of(const Access *access, size_t done) {
  Access part = *access;
  if (access->bytes > VALUE_UNIT) {
    part.address += done;
    part.offset += done;
    part.bytes = VALUE_UNIT - (uintptr_t)part.address % VALUE_UNIT;
    part.bytes = part.bytes < access->bytes - done ? part.bytes : access->bytes - done;
  }
  return part;
}

static void note_writer(AccordFinding *finding, const Access *access, bool is_on_host) {
  const Actor *writer = NULL;
  for (size_t i = 0; !writer && i < access->bytes; i++)
    writer = accord_region_writer_at(access->region, access->offset + i);
  AccordPlace place = writer ? accord_actor_place(writer) : (AccordPlace){0};
  if (!place.file || writer->is_on_host != is_on_host)
    return;
  Phrase construct = {""};
  if (writer->site && writer->cause.site)
    construct = accord_phrase(", in the construct at %s",
                              accord_phrase_place(accord_cause_place(&writer->cause)).text);
  accord_finding_note(finding, place, "the %s wrote it here%s", is_on_host ? "host" : "device",
                      construct.text);
}

static Phrase before_what(const Access *access, const AccordFinding *finding) {
  const AccordSite *site = access->actor.cause.site;
  if (site && site->file)
    return accord_phrase("the construct at %s:%u", site->file, site->line);
  return accord_phrase_place(finding->place);
}

static void help_update_device(AccordFinding *finding, const Access *access) {
  accord_note_cause(finding, &access->region->idle_upload,
                    "this clause copied nothing, because the data was already present");
  accord_finding_help(finding, "put `%s update device(%s)` before %s",
                      accord_access_sentinel(access), accord_access_operand(access).text,
                      before_what(access, finding).text);
}

static void note_unset_source(AccordFinding *finding, const Region *region) {
  const AccordCheckSite *site = region->unset_source.site;
  if (!accord_site_place(site).file)
    return;
  accord_finding_note(finding, accord_site_place(site),
                      "unset values were copied into it here, from `%s`",
                      accord_access_name(&(Access){.actor.site = site}));
  accord_note_cause(finding, &region->unset_source.made,
                    accord_phrase("`%s` got its device memory here",
                                  accord_cause_text(&region->unset_source.made))
                        .text);
}

static void help_unset(AccordFinding *finding, const Access *access) {
  const Region *region = access->region;
  const AccordCause *made = region->unset_source.site ? &region->unset_source.made : &region->made;
  bool is_own = !region->unset_source.site;
  if (accord_site_is_cuda(access->actor.cause.site))
    accord_finding_help(
        finding, "%s",
        region->kind == REGION_PRIVATE
            ? "set it first; a thread sees what others set once it has called `syncthreads`"
            : "set it on the device before this launch, as by an assignment from the host");
  else if (!made->operand || made->operand->action == ACCORD_DEVICEPTR ||
           (is_own &&
            (!region->host || (!access->actor.is_on_host &&
                               accord_is_junk(region->host + access->offset, access->bytes)))))
    accord_finding_help(finding, "set `%s` before it is read%s", accord_access_name(access),
                        region->kind == REGION_PRIVATE ? ", or make it `firstprivate`" : "");
  else if (is_own && !access->actor.is_on_host &&
           (region->idle_upload.site || region->uploaded.site ||
            made->site->kind >= ACCORD_SITE_DECLARE))
    help_update_device(finding, access);
  else if (!made->site->file || accord_site_is_cuda(made->site))
    accord_finding_help(finding,
                        "copy `%s` to the device first, or have the device set every element",
                        accord_cause_name(made));
  else if (made->operand->action == ACCORD_COPY || made->operand->action == ACCORD_COPYIN)
    accord_finding_help(finding, "set all of `%s` before %s, or have the device set every element",
                        accord_cause_name(made),
                        accord_phrase_place(accord_cause_place(made)).text);
  else
    accord_finding_help(
        finding, "change the clause at %s to `%s(%s)`, or have the device set every element",
        accord_phrase_place(accord_cause_place(made)).text,
        made->operand->action == ACCORD_COPYOUT ? "copy" : "copyin", accord_cause_text(made));
}

static void report_unset(const Access *access) {
  if (!accord_access_is_news(access, ACCORD_FINDING_UNINITIALIZED))
    return;
  AccordFinding finding = accord_access_finding(
      access, ACCORD_FINDING_UNINITIALIZED,
      access->actor.is_on_host ? ", which was copied back although the device never set it"
                               : ", which nothing has set on the device");
  accord_note_history(&finding, access->region);
  note_writer(&finding, access, true);
  note_unset_source(&finding, access->region);
  help_unset(&finding, access);
  accord_session_defer(&finding);
}

static void report_stale_on_device(const Access *access) {
  if (!accord_access_is_news(access, ACCORD_FINDING_STALE_DEVICE))
    return;
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_STALE_DEVICE,
                                                ", which the host has since replaced");
  accord_note_history(&finding, access->region);
  note_writer(&finding, access, true);
  if (count_state(access, STATE_ATTACHED)) {
    accord_note_cause(&finding, &access->region->attached, "a pointer in it was attached here");
    accord_finding_help(&finding,
                        "after the host changes it, attach it again: %s enter data "
                        "attach(%s)",
                        accord_access_sentinel(access), accord_access_name(access));
  } else {
    help_update_device(&finding, access);
  }
  accord_session_defer(&finding);
}

static void report_lost(const Access *access) {
  if (!accord_access_is_news(access, ACCORD_FINDING_STALE_HOST))
    return;
  const Region *region = access->region;
  AccordFinding finding = accord_access_finding(
      access, ACCORD_FINDING_STALE_HOST,
      ", where an old value from the host has replaced what the device computed");
  note_writer(&finding, access, false);
  accord_note_cause(&finding, &region->lost, "the device's values were dropped here");
  if (region->uploaded.site != region->lost.site)
    accord_note_cause(&finding, &region->uploaded, "the host's were copied to the device here");
  accord_finding_help(&finding, "bring the results back first, with `copy(%s)` or `%s update self`",
                      accord_access_operand(access).text, accord_access_sentinel(access));
  accord_session_defer(&finding);
}

// Takes bytes that have been written out of the checker's sight as good on both sides.
static void accept(const Access *part) {
  Region *region = part->region;
  memset(region->marks + part->offset, STATE_SHARED, part->bytes);
  if (region->host)
    memcpy(region->snapshot + part->offset, region->host + part->offset, part->bytes);
}

static bool is_stale_on_device(const Access *part) {
  const Region *region = part->region;
  if (!region->host || !differ(region->host, region->snapshot, part) ||
      !differ(region->host, region->address, part))
    return false;
  return count_state(part, STATE_ATTACHED) || count_state(part, STATE_DEVICE_NEWER) ||
         !differ(region->address, region->snapshot, part);
}

static bool is_lost(const Access *part) {
  const Region *region = part->region;
  return count_state(part, STATE_LOST) && !differ(region->address, region->snapshot, part);
}

// Too few bytes to tell junk from what the host meant, such as a grey pixel.
static bool may_be_hosts_value(const Access *part) {
  const Region *region = part->region;
  return part->bytes < sizeof(int) && (region->kind == REGION_MANAGED ||
                                       (region->host && region->uploaded.site &&
                                        accord_is_junk(region->host + part->offset, part->bytes)));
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
    report_lost(part);
  else if (!unset && is_stale_on_device(part))
    report_stale_on_device(part);
  bool is_excused = part->flags & ACCORD_CHECK_COPIES ||
                    (part->flags & ACCORD_CHECK_VAGUE && part->region->has_values);
  if (unset == part->bytes && !is_excused)
    report_unset(part);
  return unset && part->flags & ACCORD_CHECK_COPIES;
}

static struct {
  const Region *region;
  size_t offset;
} last_unset;

bool accord_values_read_on_device(const Access *access) {
  bool has_unset = false;
  access->region->is_consumed |= (access->region->marks[access->offset] & BAD_ON_HOST) != 0;
  for (size_t done = 0; done < access->bytes;) {
    Access part = part_of(access, done);
    has_unset |= read_part_on_device(&part);
    done += part.bytes;
  }
  if (has_unset) {
    last_unset.region = access->region;
    last_unset.offset = access->offset;
  }
  return has_unset;
}

// The bytes that are still junk in the copy were unset in the original.
static void pass_on_unset(const Access *access, const AccordCheckSite *source) {
  Region *region = access->region;
  const Region *original = site_state(source)->region;
  site_state(source)->found_unset = false;
  if (!original || original != last_unset.region ||
      last_unset.offset + access->bytes > original->bytes)
    return;
  for (size_t i = 0; i < access->bytes; i++)
    if ((uint8_t)original->address[last_unset.offset + i] == ACCORD_CHECK_JUNK &&
        (original == region || original->marks[last_unset.offset + i] & BAD_ON_DEVICE))
      region->marks[access->offset + i] = STATE_UNSET;
  region->unset_source = original->unset_source;
  if (!region->unset_source.site) {
    region->unset_source.site = source;
    region->unset_source.made = original->made;
  }
}

void accord_values_write_on_device(const Access *access, uint8_t writer) {
  Region *region = access->region;
  region->has_values = true;
  memset(region->marks + access->offset, writer | STATE_DEVICE_NEWER, access->bytes);
  if (region->host && differ(region->host, region->snapshot, access))
    memcpy(region->snapshot + access->offset, region->host + access->offset, access->bytes);
  const AccordCheckSite *source = access->actor.site ? access->actor.site->source : NULL;
  if (source && site_state(source)->found_unset)
    pass_on_unset(access, source);
}

void accord_check_unset(AccordCheckSite *site, uint32_t is_unset) {
  if (!is_unset)
    return;
  Access access = {.actor = {.site = site, .cause.site = accord_running.site},
                   .flags = site->flags};
  if (!accord_is_in_kernel || !accord_access_is_news(&access, ACCORD_FINDING_UNINITIALIZED))
    return;
  AccordFinding finding = accord_access_finding(&access, ACCORD_FINDING_UNINITIALIZED,
                                                ", which is private and has not been set");
  accord_finding_help(&finding,
                      "set `%s` first, or change `private(%s)` to `firstprivate` or `reduction`",
                      site->name, site->name);
  accord_session_defer(&finding);
}

static void help_stale_on_host(AccordFinding *finding, const Access *access) {
  const Region *region = access->region;
  const AccordOperand *ending = region->ended.operand;
  if (region->kind != REGION_GHOST) {
    accord_note_cause(finding, &region->idle_download,
                      "this clause copied nothing back, because another `enter data` or an "
                      "enclosing construct still holds the data");
    accord_finding_help(
        finding, "put `%s update self(%s)` before %s%s", accord_access_sentinel(access),
        accord_access_operand(access).text, accord_phrase_place(finding->place).text,
        region->idle_download.site ? ", or pair each `enter data` with an exit" : "");
    return;
  }
  accord_note_cause(finding, &region->ended, "this deletes the device's copy without copying back");
  accord_finding_help(finding, "change the clause at %s to `%s(%s)`",
                      accord_phrase_place(accord_cause_place(&region->ended)).text,
                      ending && ending->action == ACCORD_COPYIN ? "copy" : "copyout",
                      ending && ending->text ? ending->text : accord_access_operand(access).text);
}

static void report_lost_store(const Access *access) {
  const AccordCheckSite *store = access->region->lost_store;
  if (access->flags & (ACCORD_CHECK_TEMPORARY | ACCORD_CHECK_VAGUE) ||
      !accord_access_is_news(access, ACCORD_FINDING_STALE_HOST))
    return;
  AccordFinding finding = accord_access_finding(
      access, ACCORD_FINDING_STALE_HOST, ", but what the device stored in it never comes back");
  accord_finding_note(&finding, accord_site_place(store),
                      "the device sets its own copy of `%s` here, as a scalar in no clause is "
                      "firstprivate",
                      store->name);
  accord_finding_help(&finding,
                      "add `copy(%s)` or a `reduction` clause to that construct, or "
                      "`firstprivate(%s)` if the old value is meant",
                      store->name, store->name);
  accord_session_report(&finding);
}

static void report_stale_on_host(const Access *access) {
  if (!accord_access_is_news(access, ACCORD_FINDING_STALE_HOST))
    return;
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_STALE_HOST,
                                                ", which the device has since replaced");
  accord_note_history(&finding, access->region);
  note_writer(&finding, access, false);
  help_stale_on_host(&finding, access);
  accord_session_report(&finding);
}

static void report_reverted(const Access *access) {
  if (!accord_access_is_news(access, ACCORD_FINDING_STALE_DEVICE))
    return;
  AccordFinding finding = accord_access_finding(
      access, ACCORD_FINDING_STALE_DEVICE,
      ", where an old value from the device has replaced what the host wrote");
  accord_note_history(&finding, access->region);
  note_writer(&finding, access, true);
  accord_finding_help(&finding, "put `%s update device(%s)` after the host writes it",
                      accord_access_sentinel(access), accord_access_operand(access).text);
  accord_session_report(&finding);
}

static void read_part_on_host(const Access *part) {
  const Region *region = part->region;
  if (differ(region->host, region->snapshot, part))
    return;
  if (count_state(part, STATE_DEVICE_NEWER)) {
    if (region->lost_store)
      report_lost_store(part);
    else if (!region->address || differ(region->host, region->address, part))
      report_stale_on_host(part);
  } else if (count_state(part, STATE_REVERTED)) {
    report_reverted(part);
  } else if (count_state(part, STATE_LOST)) {
    report_lost(part);
  } else if (count_state(part, STATE_JUNK) == part->bytes &&
             !(part->flags & (ACCORD_CHECK_COPIES | ACCORD_CHECK_VAGUE))) {
    report_unset(part);
  }
}

void accord_values_read_on_host(const Access *access) {
  uint8_t states = 0;
  for (size_t i = 0; i < access->bytes; i++)
    states |= access->region->marks[access->offset + i];
  for (size_t done = 0; states & BAD_ON_HOST && done < access->bytes;) {
    Access part = part_of(access, done);
    read_part_on_host(&part);
    done += part.bytes;
  }
}

void accord_values_write_on_host(const Access *access) {
  Region *region = access->region;
  uint8_t writer = accord_region_writer(region, &access->actor);
  for (size_t i = access->offset; i < access->offset + access->bytes; i++) {
    State state = state_of(region->marks[i]);
    if (state == STATE_DEVICE_NEWER && region->address)
      region->snapshot[i] = region->address[i];
    if (state & BAD_ON_HOST)
      state = state == STATE_JUNK ? STATE_UNSET : STATE_SHARED;
    region->marks[i] = writer | state;
  }
}
