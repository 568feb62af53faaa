// Tells where a piece of device memory came from, and what became of it.
#include "runtime/explanations/history.h"

AccordHistory accord_history_of_mapping(const AccordMapping *mapping) {
  if (!mapping)
    return (AccordHistory){0};
  return (AccordHistory){.address = mapping->address,
                         .host = mapping->start,
                         .bytes = mapping->end - mapping->start,
                         .serial = mapping->serial,
                         .made = mapping->cause};
}

AccordPhrase accord_history_title(const AccordHistory *history) {
  if (accord_cause_is_named(&history->made))
    return accord_phrase("`%s`", accord_cause_text(&history->made));
  if (history->variable)
    return accord_phrase("`%s`", history->variable);
  return accord_phrase("a block of %s", accord_text_size(history->bytes).text);
}

void accord_note_host_object(AccordFinding *finding, const AccordHostObject *object) {
  AccordSize size = accord_text_size(object->bytes);
  if (!object->name)
    accord_note_place(finding, object->place, "the host's memory (%s) was allocated here",
                      size.text);
  else if (object->is_declared)
    accord_note_place(finding, object->place, "`%s` is declared here, with %s", object->name,
                      size.text);
  else
    accord_note_place(finding, object->place, "the host's memory (%s) was allocated here, for `%s`",
                      size.text, object->name);
}

static const char *making(const AccordCause *made) {
  if (accord_cause_only_allocates(made))
    return "allocated on the device here";
  if (accord_cause_is_implicit(made))
    return "copied to the device here, implicitly";
  if (accord_cause_copies_in(made))
    return "copied to the device here";
  if (made->operand->action == ACCORD_FIRSTPRIVATE)
    return "made firstprivate here";
  return "created on the device here, with no values";
}

void accord_note_history(AccordFinding *finding, const AccordHistory *history) {
  AccordPhrase title = accord_history_title(history);
  accord_note_place(finding, history->declaration,
                    "the private copy of %s starts here, with no values", title.text);
  accord_note_host_object(finding, &history->object);
  accord_note_cause(finding, &history->made, "%s was %s", title.text, making(&history->made));
  if (history->uploaded.site != history->made.site)
    accord_note_cause(finding, &history->uploaded, "it was last copied to the device here");
  accord_note_cause(finding, &history->downloaded, "it was last copied to the host here");
}

void accord_note_deletion(AccordFinding *finding, const AccordHistory *history) {
  accord_note_cause(finding, &history->ended, "its device copy was deleted here");
}

// A routine made it, and no clause ended it: a block of acc_malloc.
static bool was_freed(const AccordHistory *history) {
  return history->made.site && !history->made.site->file && !history->ended.operand;
}

void accord_explain_deletion(AccordFinding *finding, const AccordHistory *history,
                             const AccordHistory *parent) {
  AccordPhrase title = accord_history_title(history);
  accord_note_history(finding, history);
  if (parent)
    accord_note_cause(finding, &parent->attached, "a pointer in %s was last attached here",
                      accord_history_title(parent).text);
  accord_note_deletion(finding, history);
  if (was_freed(history))
    accord_finding_help(finding, "free %s only after this use", title.text);
  else
    accord_finding_help(finding,
                        "keep %s on the device until after this use, or map it again and %s",
                        title.text, parent ? "attach the pointer" : "take its new device address");
}
