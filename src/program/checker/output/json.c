// Appends each finding to a file as one line of JSON.
#include "checker/output/json.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { JSON_VERSION = 1 };

static int descriptor = -1;

void accord_json_open(const char *path) {
  assert(descriptor < 0);
  descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0)
    accord_fail(NULL, acc_error_system, "cannot write findings to %s: %s", path, strerror(errno));
}

static void add_located(AccordText *text, AccordPlace place, const AccordText *message) {
  if (place.file) {
    accord_text_add(text, "\"file\":");
    accord_text_add_json(text, place.file);
    accord_text_add(text, ",\"line\":%u,", place.line);
  }
  accord_text_add(text, "\"message\":");
  accord_text_add_json(text, accord_text_string(message));
}

static void add_remarks(AccordText *text, const AccordFinding *finding) {
  static const char *const roles[] = {[ACCORD_REMARK_DETAIL] = "detail",
                                      [ACCORD_REMARK_NOTE] = "note",
                                      [ACCORD_REMARK_HELP] = "help"};
  for (size_t i = 0; i < finding->remark_count; i++) {
    const AccordRemark *remark = &finding->remarks[i];
    accord_text_add(text, "%s{\"role\":\"%s\",", i ? "," : "", roles[remark->kind]);
    add_located(text, remark->place, &remark->text);
    accord_text_add(text, "}");
  }
}

void accord_json_write(const AccordFinding *finding) {
  if (descriptor < 0)
    return;
  AccordText text = {0};
  accord_text_add(&text, "{\"version\":%d,\"kind\":\"%s\",\"severity\":\"%s\",", JSON_VERSION,
                  accord_finding_name(finding->kind), finding->is_warning ? "warning" : "error");
  if (accord_rank() >= 0)
    accord_text_add(&text, "\"rank\":%d,", accord_rank());
  add_located(&text, finding->place, &finding->headline);
  accord_text_add(&text, ",\"remarks\":[");
  add_remarks(&text, finding);
  accord_text_add(&text, "]}\n");
  if (!accord_text_write(&text, descriptor))
    accord_warn("a finding could not be written to the JSON file: %s", strerror(errno));
}
