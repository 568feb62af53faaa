// Works out on the host what an integer of device code will be.
#ifndef ACCORD_BACK_TEAMS_FORECASTS_H
#define ACCORD_BACK_TEAMS_FORECASTS_H

#include "llvm/ir.h"

// One of the first two is set.
typedef struct Forecaster {
  Value kernel_call; // which gives a kernel its arguments
  Value shadows;     // of a routine's arguments, as forecast_arguments makes them
  ValueMap *values, *conditions;
} Forecaster;

// Both build at the builder, which must come after all that the forecaster has built before.

// As 64 bits. Where the host cannot tell, it is `otherwise`.
Value forecast_integer(Forecaster *forecaster, Value integer, int64_t otherwise);
// What the host can tell of a call's arguments.
Value forecast_arguments(Forecaster *forecaster, Value call);

#endif
