// The one copy of stb_ds's functions, allocating from the arena.
#define STB_DS_IMPLEMENTATION
#include "support/list.h"
