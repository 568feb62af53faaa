// Calls that hold a place for the checker until sim's code is instrumented. Other passes take them
// for annotations.
//
//   entry()                           follows a function's allocas of constant size
//   iteration(first, second, third)   starts each iteration; see LoopMark
//   unset()                           a scalar is read that nothing has set
//   private(address, bytes, owner)    private storage
//   reduce(address, bytes)            a gang adds its part to a result
#ifndef ACCORD_INSTRUMENT_MARKS_H
#define ACCORD_INSTRUMENT_MARKS_H

#include "instrument/naming.h"

#define MARK_ENTRY "accord.mark.entry"
#define MARK_ITERATION "accord.mark.iteration"
#define MARK_UNSET "accord.mark.unset"
#define MARK_PRIVATE "accord.mark.private"
#define MARK_REDUCE "accord.mark.reduce"

#define TAG_CARRIED "accord.carried" // a phi that hands a scalar to the next independent iteration
#define TAG_CHECKED "accord.checked" // an access that a kernel had before it was lowered
#define ATTRIBUTE_CALM "accord-calm" // a kernel whose parallelism is all proven
#define ATTRIBUTE_THREADS "accord-threads" // a CUDA kernel

typedef struct LoopMark {
  Location location;
  unsigned flags;       // ACCORD_LOOP_*
  ptrdiff_t depth;      // how many loops around the mark it stands for
  const char **indices; // list
} LoopMark;

void marks_start(void);
Value mark_build(const char *mark, Value *arguments, size_t count);
const LoopMark *mark_loop(Value mark);
// Its AccordCheckLoop.
// Needs: sites_start.
Value mark_record(const LoopMark *mark);

#endif
