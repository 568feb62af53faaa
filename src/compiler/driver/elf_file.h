// Reads what a linker has written.
#ifndef ACCORD_DRIVER_ELF_FILE_H
#define ACCORD_DRIVER_ELF_FILE_H

#include "back/stored_units.h"
#include "driver/words.h"

// The file's contents, which stay mapped. Empty if it cannot be read, or is no ELF file of 64 bits.
Bytes elf_open(const char *path);
// Empty if there is none of that name.
Bytes elf_section(Bytes file, const char *name);
// The names of the shared libraries that it needs, in the order in which they are searched.
Words elf_needed(Bytes file);

#endif
