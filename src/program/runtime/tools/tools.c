// Starts the listeners that the environment asks for.
#include "runtime/tools/tools.h"

#include "runtime/settings.h"
#include "runtime/tools/spans.h"

static void start_tools(void) {
  const AccordSettings *settings = accord_settings();
  if (settings->time)
    accord_timing_start();
  if (settings->trace)
    accord_trace_start(settings->trace);
  if (settings->time || settings->trace)
    accord_spans_start();
  if (settings->notify)
    accord_notify_start();
  accord_callbacks_start(settings->profiling_libraries);
}

void accord_tools_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static _Thread_local bool is_starting; // a tool may call the runtime as it registers
  if (is_starting)
    return;
  is_starting = true;
  pthread_once(&once, start_tools);
  is_starting = false;
}

int accord_thread_number(void) {
  static _Atomic int count;
  static _Thread_local int number;
  if (!number)
    number = ++count;
  return number;
}

void accord_add_grid(AccordText *text, const AccordGeometry *geometry) {
  accord_text_add(text, "%u", geometry->gangs[0]);
  if (geometry->gangs[1] > 1 || geometry->gangs[2] > 1)
    accord_text_add(text, "x%u", geometry->gangs[1]);
  if (geometry->gangs[2] > 1)
    accord_text_add(text, "x%u", geometry->gangs[2]);
}

void accord_add_block(AccordText *text, const AccordGeometry *geometry) {
  accord_text_add(text, "%u", geometry->lanes);
  if (geometry->workers > 1)
    accord_text_add(text, "x%u", geometry->workers);
}
