// Explains accesses that leave their array, or come after its end.
#include "checker/strays.h"

#include <string.h>

AccordFinding accord_describe_deleted(const Access *access) {
  const Region *region = access->region;
  const Region *parent = access->holder ? accord_region_at(access->holder) : NULL;
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_USE_AFTER_FREE,
                                                " after its device copy was deleted");
  accord_note_history(&finding, region);
  if (parent)
    accord_note_cause(
        &finding, &parent->attached,
        accord_phrase("a pointer in %s was last attached here", accord_region_title(parent).text)
            .text);
  accord_note_cause(&finding, &region->ended, "its device copy was deleted here");
  if (region->made.site && !region->made.site->file && !region->ended.operand)
    accord_finding_help(&finding, "free %s only after this use", accord_region_title(region).text);
  else
    accord_finding_help(&finding,
                        "keep %s on the device until after this use, or map it again and %s",
                        accord_region_title(region).text,
                        parent ? "attach the pointer" : "take its new device address");
  return finding;
}

AccordFinding accord_describe_freed(const Access *access, const Freed *freed) {
  AccordFinding finding =
      accord_access_finding(access, ACCORD_FINDING_USE_AFTER_FREE, " after the host has freed it");
  AccordPlace start = accord_site_place(freed->block.site), end = accord_site_place(freed->site);
  if (start.file)
    accord_finding_note(&finding, start, "its managed memory was allocated here");
  if (end.file)
    accord_finding_note(&finding, end, "it was freed here");
  accord_finding_help(&finding, "free `%s` only after this use, or point it at its new memory",
                      accord_access_name(access));
  return finding;
}

// Whether the access is to a part of the host's object that was left out of the mapping.
static bool is_in_host_object(const Access *access) {
  const Region *region = access->region;
  Block block;
  const char *start;
  size_t bytes;
  if (access->stray || region->kind == REGION_MANAGED)
    return false;
  if (accord_shape_extent(access, &start, &bytes))
    return access_is_within(access, start, bytes);
  return region->host && accord_blocks_find(region->host, &block) &&
         (size_t)(region->host + (access->address - region->address) - block.start) < block.bytes;
}

static void add_distance(AccordFinding *finding, const Access *access) {
  const Region *region = access->region;
  const AccordCheckArray *array = access->actor.site ? access->actor.site->array : NULL;
  ptrdiff_t offset = access->address - region->address;
  if (access_is_within(access, region->address, region->bytes))
    return;
  if (array && array->rank == 1 && array->element_bytes > 0 && region->kind != REGION_PRIVATE)
    accord_finding_detail(finding, "the device has %zu elements, and this is at offset %td in them",
                          region->bytes / array->element_bytes, offset / array->element_bytes);
  else
    accord_finding_detail(finding, "the device has %s, and this is %s at offset %td",
                          accord_text_size(region->bytes).text,
                          accord_text_size(access->bytes).text, offset);
}

static void add_stray(AccordFinding *finding, const Stray *stray) {
  bool is_before = stray->steps < 0;
  accord_finding_detail(finding, "a subscript is %ld %s of its dimension, which has %ld elements",
                        is_before ? -stray->steps : stray->steps - stray->count + 1,
                        is_before ? "before the start" : "past the end", stray->count);
}

// As where a method of a base class has mapped `this`.
static bool is_member_of_larger_object(const Access *access) {
  const AccordCheckSite *site = access->actor.site;
  return access->region && access->region->mapping && site && !site->array && !access->stray &&
         site->name && !strncmp(site->name, "this->", strlen("this->")) &&
         !strcmp(accord_cause_name(&access->region->made), "this");
}

static void help_outside(AccordFinding *finding, const Access *access, bool is_unmapped) {
  const Region *region = access->region;
  const AccordCheckArray *array = access->actor.site ? access->actor.site->array : NULL;
  bool is_before = access->stray ? access->stray->steps < 0 : access->address < access->origin;
  const char *name = accord_access_name(access);
  if (is_member_of_larger_object(access))
    accord_finding_help(finding, "map the whole object before %s, which maps only a base class",
                        accord_phrase_place(accord_cause_place(&region->made)).text);
  else if (is_unmapped)
    accord_finding_help(finding, "widen %s at %s to cover every element that is used",
                        accord_region_title(region).text,
                        accord_phrase_place(accord_cause_place(&region->made)).text);
  else if (array && array->flags & ACCORD_ARRAY_DESCRIBED && array->dimensions[0].lower == 1 &&
           is_before)
    accord_finding_help(finding,
                        "an assumed-shape array starts at 1, whatever the caller's bounds: declare "
                        "the lower bound, as in `%s(0:%s)`, or mend the subscript",
                        name, array->rank > 1 ? ", ..." : "");
  else
    accord_finding_help(finding, "check the %s against the size of `%s`",
                        access->actor.site ? "subscripts and loop bounds" : "sizes in the call",
                        name);
}

AccordFinding accord_describe_outside(const Access *access) {
  const Region *region = access->region;
  Phrase bounds = accord_shape_bounds(access);
  bool is_unmapped = region && is_in_host_object(access);
  Phrase rest = is_unmapped     ? accord_phrase(", outside the part that is on the device")
                : *bounds.text  ? accord_phrase(", outside `%s`", bounds.text)
                : access->stray ? accord_phrase(" with a subscript that is out of bounds")
                : region        ? accord_phrase(", outside %s", accord_region_title(region).text)
                                : accord_phrase(", outside all of its data");
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_OUT_OF_BOUNDS, rest.text);
  if (access->stray)
    add_stray(&finding, access->stray);
  else if (region)
    add_distance(&finding, access);
  if (region)
    accord_note_history(&finding, region);
  help_outside(&finding, access, is_unmapped);
  return finding;
}
