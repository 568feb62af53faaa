// ACCORD_TRACE: a timeline in a file.
#ifndef ACCORD_RUNTIME_TOOLS_TRACE_H
#define ACCORD_RUNTIME_TOOLS_TRACE_H

#include "runtime/tools/spans.h"

// Needs: spans that start after it, so that the last of them is written before the file is closed.
void accord_trace_start(const char *path);
// Needs: a started trace, and the tools' lock.
void accord_trace_span(const AccordSpan *span);

#endif
