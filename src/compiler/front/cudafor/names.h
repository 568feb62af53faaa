// What the CUDA Fortran lowerer knows of names: which are device data, and which are kernels.
#ifndef ACCORD_FRONT_CUDAFOR_NAMES_H
#define ACCORD_FRONT_CUDAFOR_NAMES_H

#include "front/fortran/scope.h"

// Module files store these values.
enum {
  CUF_DEVICE = 1,
  CUF_CONSTANT = 1 << 1,
  CUF_SHARED = 1 << 2,
  CUF_ARRAY = 1 << 3,
  CUF_ASSUMED_SIZE = 1 << 4,
  CUF_ALLOCATABLE = 1 << 5,
  CUF_POINTER = 1 << 6,
  CUF_SAVED = 1 << 7,
  CUF_DUMMY = 1 << 8,
  CUF_VALUE = 1 << 9,
  CUF_OPTIONAL = 1 << 10,
  CUF_PRIVATE = 1 << 11,
  CUF_PUBLIC = 1 << 12,
  CUF_IMPORTED = 1 << 13,
  CUF_PROCEDURE = 1 << 14,
  CUF_KERNEL = 1 << 15,
  CUF_ON_DEVICE = 1 << 16, // a procedure that runs there
  CUF_BOUND_TO_C = 1 << 17,
  CUF_LETTER = 1 << 18, // a character of length 1
  CUF_STRING = 1 << 19, // any other
  CUF_MANAGED = 1 << 20,
};

enum { CUF_TAKES_DEVICE = 'd', CUF_TAKES_VALUE = 'v', CUF_TAKES_HOST = 'h', CUF_TAKES_ANY = 'a' };

// A component's key is `type%name`, and `type%` gives the type whose components `type` has too.
typedef struct CufName {
  const char *key;
  unsigned flags;
  const char *type;    // the name of its derived type, or null
  const char *dummies; // of a procedure: one CUF_TAKES_* for each; or null
  Location location;
} CufName;

typedef struct CufScope {
  FortranScope *scope;
  struct CufScope *parent;
  CufName *names;       // a map
  const char **dummies; // list
  const char **imports; // list of the device intrinsics that it mentions
  unsigned flags;       // of the procedure that it is
  bool is_device_code, is_private, saves_all;
  ptrdiff_t header, last_specification; // positions among the file's statements
} CufScope;

typedef struct CufNames {
  const FortranOptions *options;
  CufName *components; // a map
  struct {
    const char *key;
    CufName *value;
  } *modules;
} CufNames;

// Adds the name if it is new. The pointer lasts until the next is added.
CufName *cuf_name_in(CufName **map, const char *key);
// All zero if no scope around has it.
CufName cuf_name_find(const CufScope *scope, const char *name);
// With a null type, any device component of that name.
CufName cuf_component_find(CufNames *names, const char *type, const char *name);
// Takes what follows `use`.
void cuf_names_use(CufNames *names, CufScope *scope, const char *rest);
void cuf_names_inherit(CufNames *names, CufScope *submodule, const char *ancestor);
// Makes a module's names known to the rest of the file.
// Needs: all its declarations read.
// Spoils: the flags of the names that are private by default, which now say so.
void cuf_names_publish(CufNames *names, CufScope *module);
// The declaration of a constant through which its module file makes them known to other files.
// Needs: the whole module read, since its procedures are listed too.
// Spoils: nothing.
const char *cuf_names_export(const CufNames *names, const CufScope *module);

#endif
