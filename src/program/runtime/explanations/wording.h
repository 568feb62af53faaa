// The words that all findings about a running program share, whoever has found the fault.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_WORDING_H
#define ACCORD_RUNTIME_EXPLANATIONS_WORDING_H

#include "report/finding.h"
#include "runtime/explanations/cause.h"

// Text that a finding needs once. What does not fit is cut off.
typedef struct AccordPhrase {
  char text[256];
} AccordPhrase;

AccordPhrase accord_phrase(const char *format, ...) ACCORD_PRINTF(1);
// `heat.c:39`, or as much of that as is known.
AccordPhrase accord_phrase_place(AccordPlace place);
// The same for the place of a directive or call.
AccordPhrase accord_phrase_cause(const AccordCause *cause);

// What follows a noun that has this count before it.
const char *accord_plural(size_t count);
// `reads` or `writes`.
const char *accord_verb(bool writes);
// What follows `was copied here`, if no clause asked for that.
const char *accord_implicitly(const AccordCause *cause);
// A section whose length is the user's to give: `[0:n]` or `(1:n)`.
const char *accord_open_section(bool is_fortran);
bool accord_is_member_of_this(const char *name);
// A clause names such a member without `this->`.
const char *accord_without_this(const char *name);

// These two add nothing where the place is not known.
void accord_note_place(AccordFinding *finding, AccordPlace place, const char *format, ...)
    ACCORD_PRINTF(3);
void accord_note_cause(AccordFinding *finding, const AccordCause *cause, const char *format, ...)
    ACCORD_PRINTF(3);

// Adds `in the parallel construct at heat.c:39`.
void accord_add_construct(AccordText *text, const AccordSite *site);
// The same as a detail. The iteration, such as `i = 3`, may be empty.
void accord_detail_construct(AccordFinding *finding, const AccordSite *site, const char *iteration);
// The cure for a global that has no device copy.
void accord_help_declare(AccordFinding *finding, const AccordGlobal *global, bool is_fortran);

#endif
