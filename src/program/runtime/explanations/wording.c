// Spells the names, places and cures that several findings need.
#include "runtime/explanations/wording.h"

#include <stdio.h>
#include <string.h>

static const char this_prefix[] = "this->";

AccordPhrase accord_phrase(const char *format, ...) {
  AccordPhrase phrase;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
  va_end(arguments);
  return phrase;
}

AccordPhrase accord_phrase_place(AccordPlace place) {
  if (!place.file)
    return accord_phrase("an unknown line");
  if (!place.line)
    return accord_phrase("%s", place.file);
  return accord_phrase("%s:%u", place.file, place.line);
}

AccordPhrase accord_phrase_cause(const AccordCause *cause) {
  return accord_phrase_place(accord_cause_place(cause));
}

const char *accord_plural(size_t count) {
  return count == 1 ? "" : "s";
}

const char *accord_verb(bool writes) {
  return writes ? "writes" : "reads";
}

const char *accord_implicitly(const AccordCause *cause) {
  return accord_cause_is_implicit(cause) ? " implicitly" : "";
}

const char *accord_open_section(bool is_fortran) {
  return is_fortran ? "(1:n)" : "[0:n]";
}

bool accord_is_member_of_this(const char *name) {
  return !strncmp(name, this_prefix, strlen(this_prefix));
}

const char *accord_without_this(const char *name) {
  return accord_is_member_of_this(name) ? name + strlen(this_prefix) : name;
}

static void add_note(AccordFinding *finding, AccordPlace place, const char *format,
                     va_list arguments) {
  if (!place.file)
    return;
  AccordText text = {0};
  accord_text_add_list(&text, format, arguments);
  accord_finding_note(finding, place, "%s", accord_text_string(&text));
  accord_text_free(&text);
}

void accord_note_place(AccordFinding *finding, AccordPlace place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_note(finding, place, format, arguments);
  va_end(arguments);
}

void accord_note_cause(AccordFinding *finding, const AccordCause *cause, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_note(finding, accord_cause_place(cause), format, arguments);
  va_end(arguments);
}

void accord_add_construct(AccordText *text, const AccordSite *site) {
  accord_text_add(text, "in the %s construct at %s:%u", accord_site_name(site), site->file,
                  site->line);
}

void accord_detail_construct(AccordFinding *finding, const AccordSite *site,
                             const char *iteration) {
  AccordText text = {0};
  accord_add_construct(&text, site);
  if (*iteration)
    accord_text_add(&text, ", iteration %s", iteration);
  accord_finding_detail(finding, "%s", accord_text_string(&text));
  accord_text_free(&text);
}

void accord_help_declare(AccordFinding *finding, const AccordGlobal *global, bool is_fortran) {
  const char *sentinel = accord_sentinel(is_fortran);
  accord_finding_help(finding,
                      "add `%s declare create(%s)` where it is defined, and `%s update device(%s)` "
                      "after setting it",
                      sentinel, global->name, sentinel, global->name);
}
