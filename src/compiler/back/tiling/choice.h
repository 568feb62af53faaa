// Has each launch choose between a kernel and its copies.
#ifndef ACCORD_BACK_TILING_CHOICE_H
#define ACCORD_BACK_TILING_CHOICE_H

#include "middle/kernels/kernel.h"

// Passes one more value of the host's to a tiled copy, and returns the parameter.
// Needs: a call of its own.
// Spoils: that call and its functions, whose instructions move to new ones.
Value choice_add_argument(Kernel *copy, Value argument);

// Builds, before the kernel's call, a value of a copy's that rests on its arguments. For what that
// reads from the device's memory it takes the host's copy, and so is only a guess.
// Needs: loads that the kernel is sure to make.
Value choice_build_on_host(const Kernel *kernel, Value value);
// Builds such a value in another copy, before its first nest.
Value choice_build_in(const Kernel *copy, Value value);
// Makes the copy end before its first nest if the condition holds.
// Needs: a condition that is known at the nest's share.
void choice_end_early(const Kernel *copy, Value condition);
// Has the host call the copies in turn, in place of the kernel, if the condition holds.
// Spoils: the blocks around the call.
void choice_call_instead(const Kernel *kernel, Value condition, Kernel **copies);

#endif
