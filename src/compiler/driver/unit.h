// One source file on its way to one output.
#ifndef ACCORD_DRIVER_UNIT_H
#define ACCORD_DRIVER_UNIT_H

#include "driver/options.h"

// The status of a compilation, or a checked run, that found a fault in the program.
enum { STATUS_FINDING = 70 };

typedef struct Unit {
  const Options *options;
  const Source *source;
  const char *folder;      // its own part of the workspace
  const char *output;      // where the result is made
  const char *rule;        // where its make rule is made
  const char *keep_prefix; // set under --save-temps
} Unit;

// Takes the source as far as the options' goal, and gives an exit status. The result goes to
// `destination`; if that is null it stays in the workspace, as source->object.
int unit_build(const Options *options, Source *source, const char *destination);

#endif
