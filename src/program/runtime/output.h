// The program's standard output.
#ifndef ACCORD_RUNTIME_OUTPUT_H
#define ACCORD_RUNTIME_OUTPUT_H

// Writes out what C and Fortran have buffered for standard output.
void accord_flush_output(void);

#endif
