// The kinds of build, each as a table of hooks.
#ifndef ACCORD_PIPELINE_BUILDS_H
#define ACCORD_PIPELINE_BUILDS_H

#include "middle/hooks.h"

const Hooks *build_hooks(const CompileOptions *options);

#endif
