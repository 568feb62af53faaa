// A way through the host's code of a kernels construct, from one nest to those that follow it.
#ifndef ACCORD_MIDDLE_FUSION_ROUTE_H
#define ACCORD_MIDDLE_FUSION_ROUTE_H

#include "middle/loops/loops.h"

// A branch, and the way that the route takes.
typedef struct Turn {
  Value condition;
  bool holds;
} Turn;

// Where all its turns are taken, the host goes from the start along the route, and between the
// nests on it does nothing but compute, read, and allocate or free temporaries.
typedef struct Route {
  const Forest *forest;
  Value start; // an instruction before the first nest
  Turn *turns;
  Value *loads;
  Set *passed;         // its blocks, and their instructions from the start on
  Set *lost;           // those that cannot be repeated at the start
  ValueMap *incomings; // the value that each phi gets on it
} Route;

// The route as far as the loop.
// Needs: a current forest, and a loop with a preheader.
Route route_begin(const Forest *forest, const Loop *loop);
// Goes on from the loop that it has reached. Gives the next one, or null if there is no way on.
// Needs: a loop with one exit.
const Loop *route_extend(Route *route, const Loop *reached);

// Whether a value that is known at the route's end can be built at its start, or in a kernel there.
// It is the same unless one of the route's loads is overwritten.
bool route_can_rebuild(const Route *route, Value value);
// Whether the host can do so, whichever way it then goes, and with no need of the device's memory.
bool route_can_foresee(const Route *route, Value value);
// Builds such a value at the builder. `copies` has what has been built for that place already.
Value route_rebuild(const Route *route, Value value, ValueMap **copies);

#endif
