// ACCORD_TIME: a summary of kernels and transfers at exit.
#ifndef ACCORD_RUNTIME_TOOLS_TIMING_H
#define ACCORD_RUNTIME_TOOLS_TIMING_H

// Needs: spans that start after it, so that the last of them has ended before it prints.
void accord_timing_start(void);

#endif
