// Neighbouring nests that are to have a fused copy.
#ifndef ACCORD_MIDDLE_FUSION_GROUP_H
#define ACCORD_MIDDLE_FUSION_GROUP_H

#include "middle/fusion/partner.h"
#include "middle/fusion/route.h"

typedef struct Group {
  Route route;        // which may go on beyond the last partner
  Partner **partners; // list, in their order
  bool is_in_step;    // see AccordFusion
} Group;

// ---- group.c ----

// No nest is in two of them, and their routes start in different blocks.
// Needs: a current forest of a scheduled region, in which nothing has been counted.
// Spoils: what partner_describe does.
Group *groups_find(const Forest *forest, Nest *nests);
// Whether the language allows an access of one of its partners to conflict with another partner's.
bool group_must_test(const Group *group, const Partner *partner, const Footprint *footprint);

// ---- fused_nest.c ----

// Builds at the builder the nest that does the partners' work in one round of a plan, as
// accord_plan_fusion gives it. `copies` are those of route_rebuild for that place.
// Spoils: the forest, but for each loop's own record.
Nest group_build_copy(const Group *group, Value plan, Value round, ValueMap **copies);

#endif
