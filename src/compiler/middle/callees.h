// What the compiler knows of the functions that code calls.
//
// One table lists functions by their exact names, and LLVM's intrinsics by their IDs. Whatever else
// tells what a function is stands in its attributes, which follow it through renaming and cloning.
// They are set where the compiler makes a function, or once by callees_recognise. A declaration
// loses them when a definition is linked in its place, and nothing is asked of it after that.
//
// A row holds even if the user's file defines the function. A pass that would bypass such a body,
// or contradict it, first asks whether the function is a declaration.
#ifndef ACCORD_MIDDLE_CALLEES_H
#define ACCORD_MIDDLE_CALLEES_H

#include "llvm/ir.h"

typedef enum CalleeEffect {
  // Arithmetic.
  CALLEE_PURE = 1 << 0,    // it has no effect but its result, leaving errno aside
  CALLEE_MATHS = 1 << 1,   // of C's maths library, which every target has
  CALLEE_LIGHT = 1 << 2,   // a GPU's loop that calls it may still be worth unrolling
  CALLEE_MAXIMUM = 1 << 3, // of two reals, unless it says otherwise
  CALLEE_MINIMUM = 1 << 4,
  CALLEE_SIGNED = 1 << 5,
  CALLEE_UNSIGNED = 1 << 6,

  // C's library.
  CALLEE_ALLOCATES = 1 << 7, // (bytes), with no other meaning, so private storage can stand in
  CALLEE_FREES = 1 << 8,     // (what such a call gave)
  CALLEE_PRINTS = 1 << 9,    // (format, ...), which every target has

  // Flang's runtime. The arguments are descriptors.
  CALLEE_ASSIGNS = 1 << 10,     // (to, from), where a string takes the length of its source
  CALLEE_REALLOCATES = 1 << 11, // (to, from), where `to` is a variable that may get a new shape
  CALLEE_INITIALIZES = 1 << 12, // (object) gets the default values of its type

  // OpenMP's runtime.
  CALLEE_OPENMP = 1 << 14,
  CALLEE_FORKS = 1 << 15,      // (place, count, region, arguments...)
  CALLEE_MAKES_TASK = 1 << 16, // (..., region), and gives the task

  // Accord's own, and the routines of OpenACC.
  CALLEE_OWN = 1 << 17,
  CALLEE_STARTS_DIRECTIVE = 1 << 18, // which only the host can carry out
  CALLEE_ASKS_DEVICE = 1 << 19,      // (type), which a target answers as it compiles
  CALLEE_LAUNCHES = 1 << 20,         // work on the device, and then waits for it
  CALLEE_QUIET = 1 << 21,      // it says nothing of a running kernel, but through `Callee.touched`
  CALLEE_BORROWS = 1 << 22,    // no directive can come to know the addresses that it gets
  CALLEE_TAKES_DATA = 1 << 23, // a routine that works on the user's data; see `Callee.data`
  CALLEE_KERNEL = 1 << 24,     // cut out of a region, and still to be launched
  CALLEE_OPERATOR = 1 << 25,   // of a reduction, which the device library gets by its address

  // CUDA Fortran.
  CALLEE_CUDA_HOST = 1 << 26, // an interface that only the host has
  CALLEE_BARRIER = 1 << 27,   // threads meet at it
  CALLEE_FENCE = 1 << 28,     // threads may order their accesses by it
  CALLEE_ATOMIC = 1 << 29,
  CALLEE_GIVES_SHARED = 1 << 30, // memory of the block
} CalleeEffect;

// USE_COPIES reads bytes without making anything of them, so some may be unset.
typedef enum UseKind {
  USE_NONE,
  USE_READS,
  USE_COPIES,
  USE_WRITES,
  USE_ALLOCATES,
  USE_ALLOCATES_FILLED,
  USE_FREES,
} UseKind;

// In place of an argument's position.
enum {
  NO_ARGUMENT = -1,
  CALL_RESULT = -2,
  SIZE_OF_BLOCK = -3,      // all that was allocated there
  SIZE_IN_DESCRIPTOR = -4, // the argument is one
  SIZE_OF_DATATYPE = -5,   // MPI's, which follows the count
  SIZE_OF_STRING = -6,     // of which only the first byte is sure to be there
};

// What a function does to `size` times `count` bytes at an argument, or at its result.
typedef struct MemoryUse {
  UseKind kind;
  int argument, size, count;
} MemoryUse;

enum { MOST_MEMORY_USES = 2 };

// The host addresses that a quiet call itself reads or writes.
typedef struct Touched {
  unsigned arguments; // a bit for each position
  unsigned size;      // its position, or 0 if no argument has it
} Touched;

// What an entry point of flang's runtime does with arrays, if loops can stand in for it.
typedef enum ArrayOperation {
  ARRAY_NONE,
  ARRAY_IALL,
  ARRAY_IANY,
  ARRAY_PARITY, // of bits or of logicals
  ARRAY_NORM,
  ARRAY_FINDLOC,
  ARRAY_MAXLOC,
  ARRAY_MINLOC,
  ARRAY_SPREAD,
  ARRAY_PACK,
  ARRAY_UNPACK,
  ARRAY_STACK_CREATE, // the stack of descriptors on the left side of a `forall`
  ARRAY_STACK_PUSH,
  ARRAY_STACK_READ,
  ARRAY_STACK_DESTROY,
} ArrayOperation;

// Unless it returns its result, the descriptor of that comes before the array's.
typedef struct ArrayCall {
  ArrayOperation operation;
  unsigned dimension, mask; // their positions, or 0; `back` follows the mask
} ArrayCall;

typedef struct Callee {
  const char *name;
  unsigned effects;                 // CalleeEffect
  MemoryUse uses[MOST_MEMORY_USES]; // reads come first
  Touched touched;
  int data;              // the position of the user's data, or CALL_RESULT
  const char *libdevice; // its name there, for doubles, unless that is the function's own
  const char *on_heap;   // what takes its place where the runtime has the heap
  ArrayCall array;
} Callee;

// Gives their attributes to the functions that a front end has declared under a mangled name, or
// in a namespace that Accord or OpenMP reserves.
// Needs: the module as the front end made it.
// Spoils: nothing.
void callees_recognise(void);
// For a function that the compiler makes.
void callee_add_effects(Value function, unsigned effects);
// Notes that a function of the device library is called in place of the original, if there is one.
void callee_stand_in(Value function, Value original);

// A function with no row, and null, get a row that is empty.
const Callee *callee_of(Value function);
// The row of the function that this one stands in for.
const Callee *callee_original(Value function);
// All rows, as a list.
const Callee **callees_all(void);

// Whether it has all these effects.
bool callee_has(Value function, unsigned effects);
// The same of the function that a value calls. False if the value is no such call.
bool call_has(Value value, unsigned effects);
// Whether it is an intrinsic, plain maths or our own, and so hides none of the user's code.
bool callee_is_primitive(Value function);

#endif
