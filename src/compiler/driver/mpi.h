// Lets flang use an Open MPI that was built for gfortran, whose mpi.mod it cannot read and whose
// mpif.h needs a kind of real that it lacks.
#ifndef ACCORD_DRIVER_MPI_H
#define ACCORD_DRIVER_MPI_H

#include "driver/options.h"

// If an -I folder holds such an MPI, makes an mpif.h and an mpi.mod from its parts, and puts them
// ahead of it in the search. Gives false after reporting a failure.
// Needs: to run before any source is compiled.
// Spoils: pointers into the arguments and the -I folders.
bool mpi_adapt(Options *options);

#endif
