// Makes the versions of routines that teams call.
#ifndef ACCORD_BACK_TEAMS_TEAM_VERSIONS_H
#define ACCORD_BACK_TEAMS_TEAM_VERSIONS_H

// Those of the routines that the unit exports, and of those that its teams call.
// Needs: every kernel lowered, and none of the routines yet.
// Spoils: nothing.
void team_versions_build(void);
// Takes them out of the host's module.
// Needs: the kernels' versions for lanes taken out.
void team_versions_drop(void);

#endif
