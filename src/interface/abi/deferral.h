// The part of the interface by which a wait that has been put off crosses calls and returns. As in
// abi.h, a change that an old object would notice needs a new ACCORD_ABI_VERSION.
//
// A function is *vigilant* if it may be entered with a wait outstanding: it makes the wait up
// before it could tell. A mark in front of its code says so, and thus speaks for the very code that
// a call will reach, whichever file or library that has come from. A vigilant function returns with
// a wait outstanding only if it has found its own address in `heir`, which it clears as it starts.
// Only a caller that will make the wait up puts it there, just before the call.
#ifndef ACCORD_ABI_DEFERRAL_H
#define ACCORD_ABI_DEFERRAL_H

#include <stdbool.h>
#include <stdint.h>

// The mark is aligned to twice its size, so it lies in the same page as the code's first byte.
#define ACCORD_VIGILANT_MARK "Accord vigilant"
enum { ACCORD_MARK_BYTES = sizeof ACCORD_VIGILANT_MARK, ACCORD_MARK_ALIGNMENT = 32 };
_Static_assert(ACCORD_MARK_ALIGNMENT == 2 * ACCORD_MARK_BYTES, "the code follows, aligned to 16");

// The functions in this section are vigilant too, if they are linked with the runtime.
#define ACCORD_VIGILANT_SECTION "accord_vigilant"

typedef struct AccordDeferral {
  const void *heir;
  // From accord_defer_waits to accord_resume_waits. Without it, the latter and the calls below do
  // nothing, and so are skipped.
  bool is_allowed;
} AccordDeferral;

#pragma GCC visibility push(default)

extern _Thread_local AccordDeferral accord_deferral __attribute__((tls_model("initial-exec")));

// Before the host touches memory that is not known to be its own: resumes if kernels can reach it.
// It also does after many calls with no launch between them, so each round of a loop makes one.
void accord_await_access(const void *address, int64_t bytes);
// Resumes unless the function, which may be null, is vigilant. A caller passes its callee. A
// function that returns passes itself if it is the heir, since that address may be an interposer's.
void accord_pass_waits(const void *function);

#pragma GCC visibility pop

#endif
