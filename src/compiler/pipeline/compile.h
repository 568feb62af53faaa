// Everything after the front end: from unoptimised IR with markers to one complete object.
#ifndef ACCORD_PIPELINE_COMPILE_H
#define ACCORD_PIPELINE_COMPILE_H

#include "middle/options.h"

// Reports through support/diagnostic.h. Writes the output only on success.
bool compile_unit(const CompileOptions *options);

#endif
