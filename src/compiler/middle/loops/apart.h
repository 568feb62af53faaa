// Tests, for the launch of a kernel, that a read stays clear of a write.
#ifndef ACCORD_MIDDLE_LOOPS_APART_H
#define ACCORD_MIDDLE_LOOPS_APART_H

#include "middle/loops/nest.h"

// Builds the condition under which the other access never touches what the write changes in the
// same iteration. It can be worked out before the outermost loop. Null if there is no such test.
// Needs: the current forest of a kernel's function, whose loops have been through loop_count and
// whose read-only loads are marked; two accesses in one outermost loop.
// Spoils: the builder's place.
Value apart_build_test(const Forest *forest, Nest *nests, Access write, Access other);
// The nest that the loop is one of, or null.
const Nest *nest_of_loop(Nest *nests, const Loop *loop);

#endif
