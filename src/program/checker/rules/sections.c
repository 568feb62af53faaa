// Holds a section to the size that the compiler knew, or else to the block that it starts in.
#include "checker/rules/sections.h"

#include "checker/output/session.h"
#include "checker/state/blocks.h"
#include "checker/words/operands.h"

// An array this small may be declared as `a(1)` or `a[1]` to stand for any size.
enum { PLACEHOLDER_BYTES = 16 };

static AccordPhrase object_title(const AccordCause *cause) {
  if (accord_cause_is_named(cause))
    return accord_phrase("`%s`", accord_cause_name(cause));
  return accord_phrase("its object");
}

static AccordPhrase excess_of(const AccordSection *section, const char *start, size_t bytes) {
  if (section->start < start)
    return accord_phrase("starts %s before the start",
                         accord_text_size(start - section->start).text);
  return accord_phrase("ends %s past the end",
                       accord_text_size(section->end - (start + bytes)).text);
}

static const char *notation(const AccordCause *cause) {
  if (!accord_cause_is_directive(cause))
    return "the length is in bytes";
  if (cause->site->is_fortran)
    return "it is written (first:last)";
  return "it is written [first:length], in elements";
}

static _Noreturn void stop_outside(const AccordConstruct *construct, const AccordItem *item,
                                   const char *start, size_t bytes) {
  AccordCause cause = accord_item_cause(construct, item);
  AccordPhrase title = object_title(&cause);
  AccordHostObject object = accord_blocks_describe(start);
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_OUT_OF_BOUNDS, accord_cause_place(&cause), "%s %s of %s",
      accord_item_title(item).text, excess_of(&item->section, start, bytes).text, title.text);
  accord_finding_detail(&finding, "the section has %s, and the host's object %s",
                        accord_text_size(accord_section_span(&item->section)).text,
                        accord_text_size(bytes).text);
  accord_note_host_object(&finding, &object);
  accord_finding_help(&finding, "keep the section within %s; %s", title.text, notation(&cause));
  accord_session_report(&finding);
  accord_session_stop();
}

static bool runs_backwards(const AccordItem *item) {
  if (!item->is_descriptor || !item->holder)
    return false;
  const AccordDescriptor *descriptor = (const void *)item->holder;
  for (int i = 0; i < descriptor->rank; i++)
    if (descriptor->dimensions[i].stride < 0)
      return true;
  return false;
}

// Whether the object's bytes are known to lie from its origin on.
static bool has_known_size(const AccordItem *item) {
  if (item->is_descriptor)
    return item->object_bytes >= 0 && !runs_backwards(item);
  return item->object_bytes > PLACEHOLDER_BYTES;
}

static bool leaves(const AccordSection *section, const char *start, size_t bytes) {
  return section->start < start || section->end > start + bytes;
}

// The runtime reports what is absent or overlaps, and an inferred extent may be too wide.
static bool makes_new_copy(const AccordConstruct *construct, const AccordItem *item) {
  return (item->action <= ACCORD_CREATE || item->action == ACCORD_FIRSTPRIVATE) &&
         !item->is_pointer &&
         !accord_present_overlap(&construct->request.device->present, item->section.start,
                                 item->section.end);
}

// A local's record may have outlived it, so it counts only for a section that is taken from its
// start.
static void check_block(const AccordConstruct *construct, const AccordItem *item) {
  Block block;
  if (!accord_blocks_find(item->section.start, &block) && !accord_blocks_find(item->origin, &block))
    return;
  if (leaves(&item->section, block.start, block.bytes) && accord_blocks_confirm(&block) &&
      (block.kind != ACCORD_BLOCK_STACK || block.start == item->origin))
    stop_outside(construct, item, block.start, block.bytes);
}

void accord_sections_check(const AccordConstruct *construct, const AccordItem *item) {
  if (!accord_section_span(&item->section) || item->action == ACCORD_DELETE ||
      item->action == ACCORD_DEVICEPTR)
    return;
  if (!item->is_whole && has_known_size(item) &&
      leaves(&item->section, item->origin, item->object_bytes))
    stop_outside(construct, item, item->origin, item->object_bytes);
  if (makes_new_copy(construct, item))
    check_block(construct, item);
}
