// What Accord takes for granted about the host and about a GPU. A port starts here.
#ifndef ACCORD_ABI_MACHINE_H
#define ACCORD_ABI_MACHINE_H

// ---- The host: Linux on x86-64 ----
//
// The runtime also takes integers to be little-endian, and every integer or address that a function
// is given to fill one word. Its instructions and registers are in runtime/devices/x86_64.c,
// and what the compiler knows of it is in back/x86_64.c.

enum {
  ACCORD_PAGE_BITS = 12,
  ACCORD_PAGE_BYTES = 1 << ACCORD_PAGE_BITS,
  ACCORD_CACHE_LINE_BYTES = 64,
  ACCORD_ADDRESS_BITS = 47, // of a user program
  // Linux maps nothing below this, so such an address comes from a null pointer.
  ACCORD_NULL_BYTES = 1 << 16,
};

// LLVM's names. Unless the user names a processor, loops are compiled for both.
#define ACCORD_PLAIN_PROCESSOR "x86-64"
#define ACCORD_WIDE_PROCESSOR "x86-64-v3"

// ---- A GPU, and so sim ----

enum {
  ACCORD_WARP = 32,         // lanes that run in step, and can exchange values without memory
  ACCORD_MOST_LANES = 1024, // in a gang
  ACCORD_MOST_WARPS = ACCORD_MOST_LANES / ACCORD_WARP,
  ACCORD_MOST_LAYERS = 64, // of a CUDA block: its extent in z
  ACCORD_MOST_GANGS_IN_X = 0x7FFFFFFF,
  ACCORD_MOST_GANGS_IN_Y_OR_Z = 0xFFFF,
  // What a lane can load or store at once. Memory that holds any type is aligned to it.
  ACCORD_WIDEST_ACCESS_BYTES = 16,
};

#endif
