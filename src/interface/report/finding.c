// Builds findings, and reports each site once.
#include "report/finding.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const names[] = {
#define X(enumerator, name) name,
    ACCORD_FINDING_KINDS(X)
#undef X
};

typedef struct Reported {
  AccordFindingKind kind;
  bool is_warning;
  uint32_t line;
  struct Reported *next;
  char file[];
} Reported;

enum { BUCKETS = 509 };

// The lock guards `reported` and `counts`, and is never held across a call out of this file.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Reported *reported[BUCKETS];
static size_t counts[ACCORD_FINDING_KIND_COUNT][2];
static bool (*current_filter)(const AccordFinding *finding);

const char *accord_finding_name(AccordFindingKind kind) {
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

// The link that holds this site, or the null link where it belongs.
static Reported **find_site(AccordFindingKind kind, bool is_warning, AccordPlace place) {
  Reported **link = &reported[place.line % BUCKETS];
  for (; *link; link = &(*link)->next)
    if ((*link)->kind == kind && (*link)->is_warning == is_warning && (*link)->line == place.line &&
        !strcmp((*link)->file, place.file ? place.file : ""))
      break;
  return link;
}

bool accord_finding_is_repeat(AccordFindingKind kind, bool is_warning, AccordPlace place) {
  pthread_mutex_lock(&lock);
  bool is_repeat = *find_site(kind, is_warning, place);
  pthread_mutex_unlock(&lock);
  return is_repeat;
}

static bool claim_site(const AccordFinding *finding) {
  const char *file = finding->place.file ? finding->place.file : "";
  size_t file_bytes = strlen(file) + 1;
  pthread_mutex_lock(&lock);
  Reported **link = find_site(finding->kind, finding->is_warning, finding->place);
  bool is_new = !*link;
  if (is_new && (*link = malloc(sizeof **link + file_bytes))) {
    **link = (Reported){finding->kind, finding->is_warning, finding->place.line, NULL};
    memcpy((*link)->file, file, file_bytes);
  }
  pthread_mutex_unlock(&lock);
  return is_new;
}

static bool wants_colour(void) {
  const char *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && !getenv("NO_COLOR") && terminal && strcmp(terminal, "dumb") != 0;
}

bool accord_finding_report(AccordFinding *finding) {
  bool is_printed = claim_site(finding) && (!current_filter || current_filter(finding));
  if (is_printed) {
    AccordText text = {0};
    accord_finding_render(&text, finding, wants_colour());
    accord_text_write(&text, STDERR_FILENO);
    pthread_mutex_lock(&lock);
    counts[finding->kind][finding->is_warning]++;
    pthread_mutex_unlock(&lock);
  }
  accord_finding_free(finding);
  return is_printed;
}

size_t accord_finding_count(AccordFindingKind kind, bool is_warning) {
  pthread_mutex_lock(&lock);
  size_t count = counts[kind][is_warning];
  pthread_mutex_unlock(&lock);
  return count;
}

void accord_finding_set_filter(bool (*filter)(const AccordFinding *finding)) {
  current_filter = filter;
}
