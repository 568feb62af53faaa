// Starts the tables that the checker's passes keep for a unit.
#include "instrument/instrument.h"

#include "instrument/marks.h"
#include "instrument/naming.h"
#include "instrument/results.h"
#include "instrument/shapes.h"

void instrument_start(void) {
  shapes_start();
  naming_start();
  marks_start();
  results_start();
}
