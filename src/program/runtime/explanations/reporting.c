// Reports the findings of a running program, each site once.
#include "runtime/explanations/reporting.h"

#include "report/render.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
  assert(finding->kind < ACCORD_FINDING_KIND_COUNT);
  bool is_printed = claim_site(finding) && (!current_filter || current_filter(finding));
  if (is_printed) {
    AccordText text = {0};
    AccordRenderer renderer = {.has_colour = wants_colour(), .names_rank = true};
    accord_render_finding(&renderer, &text, finding);
    accord_source_close(&renderer.source);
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
