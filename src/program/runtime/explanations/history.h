// The history of a piece of device memory as plain data, and the words for it. The runtime fills in
// what a mapping records, and the checker what else it has seen. Whatever is unknown is null or 0,
// and is left unsaid.
#ifndef ACCORD_RUNTIME_EXPLANATIONS_HISTORY_H
#define ACCORD_RUNTIME_EXPLANATIONS_HISTORY_H

#include "runtime/data/present.h"
#include "runtime/explanations/wording.h"

// Where the host allocated or declared an object.
typedef struct AccordHostObject {
  AccordPlace place;
  const char *name;
  const char *start;
  size_t bytes;
  bool is_declared; // on the stack or static
} AccordHostObject;

typedef struct AccordHistory {
  const char *address; // on the device
  const char *host;    // of its twin
  size_t bytes;
  uint64_t serial; // of its mapping
  bool is_private, is_managed;
  const char *variable;    // of private or managed memory, which no directive names
  AccordPlace declaration; // of private memory
  AccordHostObject object; // its twin, or managed memory itself
  AccordCause made, ended, uploaded, downloaded, attached; // the latest of each
} AccordHistory;

// The mapping may be null, and has then an empty history.
AccordHistory accord_history_of_mapping(const AccordMapping *mapping);

// The data as the directive that made it names it, in backquotes; or else by its size.
AccordPhrase accord_history_title(const AccordHistory *history);
void accord_note_host_object(AccordFinding *finding, const AccordHostObject *object);
// Where it was allocated, mapped and last copied.
void accord_note_history(AccordFinding *finding, const AccordHistory *history);
void accord_note_deletion(AccordFinding *finding, const AccordHistory *history);

// How the headline about a use of deleted memory ends.
#define ACCORD_AFTER_DELETION " after its device copy was deleted"
// The notes and the cure for that. `parent` holds the pointer that led there, or is null.
void accord_explain_deletion(AccordFinding *finding, const AccordHistory *history,
                             const AccordHistory *parent);

#endif
