// The compilers' job: every source, then the link.
#ifndef ACCORD_DRIVER_BUILD_H
#define ACCORD_DRIVER_BUILD_H

#include "driver/options.h"

// Gives an exit status, which is STATUS_FINDING if the compiler found a fault that has a kind.
// Needs: options that were parsed without an error.
// Spoils: the goal, if there are only headers; the arguments and -I folders, as mpi_adapt does.
int build_all(Options *options);

#endif
