// Builds findings.
#include "report/finding.h"

#include <assert.h>
#include <stdlib.h>

static const char *const names[] = {
#define X(enumerator, name) name,
    ACCORD_FINDING_KINDS(X)
#undef X
};

const char *accord_finding_name(AccordFindingKind kind) {
  assert(kind < ACCORD_FINDING_KIND_COUNT);
  return names[kind];
}

AccordFinding accord_finding_start(AccordFindingKind kind, AccordPlace place, const char *format,
                                   ...) {
  AccordFinding finding = {.kind = kind, .place = place};
  va_list arguments;
  va_start(arguments, format);
  accord_text_add_list(&finding.headline, format, arguments);
  va_end(arguments);
  return finding;
}

static void add_remark(AccordFinding *finding, AccordRemark remark, const char *format,
                       va_list arguments) {
  AccordRemark *remarks = realloc(finding->remarks, (finding->remark_count + 1) * sizeof remark);
  if (!remarks)
    return;
  accord_text_add_list(&remark.text, format, arguments);
  remarks[finding->remark_count++] = remark;
  finding->remarks = remarks;
}

void accord_finding_detail(AccordFinding *finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_remark(finding, (AccordRemark){.kind = ACCORD_REMARK_DETAIL}, format, arguments);
  va_end(arguments);
}

void accord_finding_note(AccordFinding *finding, AccordPlace place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_remark(finding, (AccordRemark){.kind = ACCORD_REMARK_NOTE, .place = place}, format,
             arguments);
  va_end(arguments);
}

void accord_finding_help(AccordFinding *finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_remark(finding, (AccordRemark){.kind = ACCORD_REMARK_HELP}, format, arguments);
  va_end(arguments);
}

void accord_finding_free(AccordFinding *finding) {
  for (size_t i = 0; i < finding->remark_count; i++)
    accord_text_free(&finding->remarks[i].text);
  free(finding->remarks);
  finding->remarks = NULL;
  finding->remark_count = 0;
  accord_text_free(&finding->headline);
}
