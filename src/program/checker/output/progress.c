// Counts launches and iterations, and shows them now and then.
#include "checker/output/progress.h"

#include "runtime/device.h"

#include <string.h>
#include <unistd.h>

enum { SECOND = 1000000000, INTERVAL = SECOND / 2, DELAY = 2 * SECOND, MILLION = 1000000 };

static bool has_terminal;
static _Atomic bool has_line;
static int64_t started_at, shown_at;
static uint64_t launches, iterations;

void accord_progress_start(void) {
  started_at = accord_now();
  has_terminal = isatty(STDERR_FILENO) && accord_rank() <= 0;
}

bool accord_progress_has_terminal(void) {
  return has_terminal;
}

static void show(const AccordSite *site) {
  if (!has_terminal)
    return;
  int64_t now = accord_now() - started_at;
  if (now < DELAY || now - shown_at < INTERVAL)
    return;
  shown_at = now;
  AccordText text = {0};
  // The cursor goes back, so that the program's next line replaces this one.
  accord_text_add(&text, "\r\033[Kaccord: %ld s, %lu launches, %lu M iterations, in %.24s:%u\r",
                  now / SECOND, launches, iterations / MILLION, basename(site->file), site->line);
  has_line = true;
  accord_text_write(&text, STDERR_FILENO);
}

void accord_progress_launch(const AccordSite *site) {
  launches++;
  show(site);
}

void accord_progress_iterations(const AccordSite *site, uint64_t count) {
  iterations += count;
  show(site);
}

void accord_progress_clear(void) {
  AccordText text = {0};
  if (has_line)
    accord_text_add(&text, "\r\033[K");
  has_line = false;
  accord_text_write(&text, STDERR_FILENO);
}
