// Starts the listeners that the environment asks for.
#include "runtime/tools/tools.h"

#include "runtime/settings.h"
#include "runtime/tools/callbacks.h"
#include "runtime/tools/notify.h"
#include "runtime/tools/spans.h"
#include "runtime/tools/timing.h"
#include "runtime/tools/trace.h"

static void start_tools(void) {
  const AccordSettings *settings = accord_settings();
  if (settings->time)
    accord_timing_start();
  if (settings->trace)
    accord_trace_start(settings->trace);
  if (settings->time || settings->trace)
    accord_spans_start(settings->trace ? accord_trace_span : NULL);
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
