// CPU threads from the OpenMP library, which the program's own OpenMP code shares.
#ifndef ACCORD_RUNTIME_DEVICES_THREADS_H
#define ACCORD_RUNTIME_DEVICES_THREADS_H

// How many threads to use. If there is no OpenMP library, 0.
int accord_threads_count(void);
// The library's path, or why there is none.
const char *accord_threads_library(void);
// Calls `work` on each of at most `count` threads, this one among them, and waits for all.
void accord_threads_run(int count, void (*work)(int thread, int threads, void *context),
                        void *context);

#endif
