// A finding as data: what is wrong with the user's program, where, why, and the cure. The compiler,
// the runtime and the checker all build this one.
#ifndef ACCORD_REPORT_FINDING_H
#define ACCORD_REPORT_FINDING_H

#include "report/place.h"

enum { ACCORD_FINDING_STATUS = 70 };

#define ACCORD_FINDING_KINDS(X)                                                                    \
  X(HOST_POINTER, "host-pointer")                                                                  \
  X(OUT_OF_BOUNDS, "out-of-bounds")                                                                \
  X(NOT_PRESENT, "not-present")                                                                    \
  X(PARTLY_PRESENT, "partly-present")                                                              \
  X(UNINITIALIZED, "uninitialized")                                                                \
  X(STALE_DEVICE, "stale-device")                                                                  \
  X(STALE_HOST, "stale-host")                                                                      \
  X(RACE, "race")                                                                                  \
  X(MISSING_WAIT, "missing-wait")                                                                  \
  X(USE_AFTER_FREE, "use-after-free")                                                              \
  X(DEVICE_POINTER_ON_HOST, "device-pointer-on-host")                                              \
  X(UNDECLARED_GLOBAL, "undeclared-global")

typedef enum AccordFindingKind {
#define X(enumerator, name) ACCORD_FINDING_##enumerator,
  ACCORD_FINDING_KINDS(X)
#undef X
      ACCORD_FINDING_KIND_COUNT,
  ACCORD_FINDING_PLAIN, // any other message of the compiler, which has no page to explain it
} AccordFindingKind;

typedef enum AccordRemarkKind {
  ACCORD_REMARK_DETAIL, // `  in the parallel loop at heat.cpp:39`; may have several lines
  ACCORD_REMARK_NOTE,   // `heat.cpp:18: note: ...`
  ACCORD_REMARK_HELP,   // `  help: ...`
} AccordRemarkKind;

typedef struct AccordRemark {
  AccordRemarkKind kind;
  AccordPlace place; // of a note
  AccordText text;
} AccordRemark;

typedef struct AccordFinding {
  AccordFindingKind kind;
  bool is_warning;
  AccordPlace place;
  AccordText headline;   // in lower case, in the user's own names
  AccordRemark *remarks; // shown in the order added
  size_t remark_count;
} AccordFinding;

const char *accord_finding_name(AccordFindingKind kind);

// Starts an error; set is_warning to make it a warning.
AccordFinding accord_finding_start(AccordFindingKind kind, AccordPlace place, const char *format,
                                   ...) ACCORD_PRINTF(3);
void accord_finding_detail(AccordFinding *finding, const char *format, ...) ACCORD_PRINTF(2);
void accord_finding_note(AccordFinding *finding, AccordPlace place, const char *format, ...)
    ACCORD_PRINTF(3);
void accord_finding_help(AccordFinding *finding, const char *format, ...) ACCORD_PRINTF(2);
void accord_finding_free(AccordFinding *finding);

#endif
