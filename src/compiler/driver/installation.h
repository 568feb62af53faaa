// Where Accord's own files and the CUDA toolkit's are.
#ifndef ACCORD_DRIVER_INSTALLATION_H
#define ACCORD_DRIVER_INSTALLATION_H

// lib/accord, found from the running executable so that an installed tree can be moved.
const char *installation_folder(void);
const char *installation_path(const char *name);
// A function of one of the shared libraries in that folder. Reports a failure and gives null.
void *installation_function(const char *library, const char *name);
// The CUDA toolkit's libdevice.10.bc, or null.
const char *installation_libdevice(void);
// The path of a file of the CUDA toolkit, or null.
const char *installation_toolkit_file(const char *name);

#endif
