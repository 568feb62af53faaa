// Makes a search for an extreme and its place end in a fold.
#ifndef ACCORD_MIDDLE_LOOPS_PLACE_FOLDS_H
#define ACCORD_MIDDLE_LOOPS_PLACE_FOLDS_H

#include "middle/loops/places.h"

// Needs: a search in the first of a nest of canonical loops, whose trip counts are known before it.
// Spoils: the search, and the builder's place.
void place_fold_build(Loop **nest, const Search *search, Value token);

#endif
