// Words the findings about accesses that miss their data. pointers.c decides which those are.
#ifndef ACCORD_CHECKER_STRAYS_H
#define ACCORD_CHECKER_STRAYS_H

#include "checker/managed.h"

// ---- foreign.c ----

AccordFinding accord_describe_foreign(const Access *access);
AccordFinding accord_describe_undeclared(const Access *access, const AccordGlobal *global);

// ---- strays.c ----

AccordFinding accord_describe_deleted(const Access *access);
AccordFinding accord_describe_freed(const Access *access, const Freed *freed);
AccordFinding accord_describe_outside(const Access *access);

#endif
