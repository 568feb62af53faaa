// Counts the findings that were printed, by severity and by kind.
#include "checker/output/summary.h"

#include "checker/output/progress.h"
#include "runtime/explanations/reporting.h"
#include "runtime/explanations/wording.h"

#include <unistd.h>

static size_t count_all(bool is_warning) {
  size_t count = 0;
  for (int kind = 0; kind < ACCORD_FINDING_KIND_COUNT; kind++)
    count += accord_finding_count(kind, is_warning);
  return count;
}

bool accord_summary_has_errors(void) {
  return count_all(false);
}

static void add_counts(AccordText *text, bool is_warning) {
  size_t total = count_all(is_warning);
  accord_text_add(text, "%zu %s%s", total, is_warning ? "warning" : "error", accord_plural(total));
  const char *separator = " (";
  for (int kind = 0; kind < ACCORD_FINDING_KIND_COUNT; kind++)
    if (accord_finding_count(kind, is_warning)) {
      accord_text_add(text, "%s%zu %s", separator, accord_finding_count(kind, is_warning),
                      accord_finding_name(kind));
      separator = ", ";
    }
  if (total)
    accord_text_add(text, ")");
}

void accord_summary_write(size_t suppressed_count) {
  accord_progress_clear();
  if (!count_all(false) && !count_all(true) && !suppressed_count && !accord_progress_has_terminal())
    return;
  AccordText text = {0};
  accord_text_add(&text, "accord: ");
  if (accord_rank() >= 0)
    accord_text_add(&text, "rank %d: ", accord_rank());
  add_counts(&text, false);
  accord_text_add(&text, ", ");
  add_counts(&text, true);
  if (suppressed_count)
    accord_text_add(&text, ", %zu suppressed", suppressed_count);
  if (accord_summary_has_errors())
    accord_text_add(&text, "; `accord explain KIND` says more");
  accord_text_add(&text, "\n");
  accord_text_write(&text, STDERR_FILENO);
}
