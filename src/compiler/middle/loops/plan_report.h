// Says in -Minfo what became of each loop.
#ifndef ACCORD_MIDDLE_LOOPS_PLAN_REPORT_H
#define ACCORD_MIDDLE_LOOPS_PLAN_REPORT_H

#include "middle/loops/plan.h"

// Needs: a region's plan, once the levels are chosen.
// Spoils: nothing.
void plan_report(const Planner *planner, const Plan *plan);

#endif
