// What is compiled as a program is linked: the kernels of a file that imports routines.
#ifndef ACCORD_PIPELINE_RELINK_H
#define ACCORD_PIPELINE_RELINK_H

#include "back/stored_units.h"
#include "middle/options.h"

// Writes an object that holds the kernels with those routines inlined, or none if a routine is
// missing. The options are the importer's. Reports through support/diagnostic.h.
bool relink_unit(const CompileOptions *options, const Inlining *inlining);

#endif
