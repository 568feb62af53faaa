// A quick look for directives, which spares most files without any a run of the preprocessor.
// It may suspect a file that has none, and never overlooks one in the text that it is shown.
#ifndef ACCORD_DRIVER_SCAN_H
#define ACCORD_DRIVER_SCAN_H

#include "driver/options.h"

typedef struct Scan {
  Words files; // the source, then what it includes from its own folder and the user's -I folders
  bool suspect;
} Scan;

// For Fortran that is all the text there is. For C the compiler may read system headers too.
Scan scan_source(const Options *options, const Source *source);
// Looks through every header in a graph that clang wrote for -dependency-dot.
bool scan_suspects_header_in(const char *graph);

#endif
