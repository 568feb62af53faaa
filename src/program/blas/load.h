// Finds functions in cuBLAS and in the host's BLAS, each of which is loaded when first needed.
#ifndef ACCORD_BLAS_LOAD_H
#define ACCORD_BLAS_LOAD_H

#include "runtime/explanations/cause.h"

// These end the program if the library or the function is missing. The cause may be null.
void *accord_blas_gpu_function(const char *symbol, const AccordCause *cause);
void *accord_blas_cpu_function(const char *symbol, const AccordCause *cause);

// NVIDIA's function with the name, and so the type, of one of ours.
#define BLAS_NATIVE(name) ((__typeof__(&name))accord_blas_gpu_function(#name, NULL))

#endif
