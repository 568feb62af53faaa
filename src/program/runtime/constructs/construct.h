// A directive while it runs. A construct belongs to the thread that opened it.
//
// Its life: it is opened, and takes settings and operands. It is prepared, by entering or by the
// first call that needs its device. It is entered at most once, after which it takes no more
// operands and may launch kernels. Closing it keeps the record for this thread's next directive.
#ifndef ACCORD_RUNTIME_CONSTRUCTS_CONSTRUCT_H
#define ACCORD_RUNTIME_CONSTRUCTS_CONSTRUCT_H

#include "runtime/data/section.h"
#include "runtime/queues/queue.h"

// An operand with its addresses, or one row of an operand like `p[0:n][0:m]`.
typedef struct AccordItem {
  const AccordOperand *operand;
  AccordAction action;
  bool is_implicit;
  bool is_pointer;    // it stands for whatever `origin` points at; any section is inferred
  bool is_descriptor; // its holder is one
  bool is_whole;      // it has no subscripts
  bool is_row;
  bool is_table; // its elements are the holders of rows
  bool is_done;  // entering has nothing more to do for it
  bool is_attached;
  bool has_margins; // its section is inferred, and may reach beyond what the construct touches
  char *sure_start, *sure_end; // the part that does not; null if there is none
  char *snapshot;              // of such a section's copy, before the construct
  char *holder;
  char *origin;
  int64_t object_bytes;       // -1 if unknown
  char *translated;           // what device code uses for the origin
  AccordMapping *mapping;     // that it was found in
  bool is_held;               // it counts as a reference to the mapping
  const AccordRange *members; // that the construct uses, if they are known
  int member_count;
  AccordBlock *stage; // where a result waits
  AccordSection section;
} AccordItem;

typedef struct AccordItems {
  AccordItem *items;
  int count, capacity;
} AccordItems;

typedef struct AccordWait {
  int64_t argument;
  bool is_for_all;
} AccordWait;

struct AccordConstruct {
  AccordRequest request; // the queue is null where the construct runs on the host's memory
  AccordDevice *current; // when it was opened
  uint64_t epoch;        // of the device
  bool is_off;           // its `if` is false
  bool is_on_self, is_final, is_if_present;
  bool is_open, is_prepared, is_entered;
  bool has_displaced_origin; // the present table alone would not translate some operand's origin
  bool has_device_types;
  uint32_t device_types;
  int64_t async, device_number, wait_device_number;
  bool has_default_async;
  int64_t default_async;
  AccordShape shape;
  int wait_count;
  AccordBlock *temporaries;
  struct AccordConstruct *outer; // the next that is open on this thread, or the next spare one

  // These keep their memory from one use to the next.
  AccordItems operands, rows;
  AccordWait *waits;
  int wait_capacity;
  char *scratch; // for kernels that run on the host's memory
  size_t scratch_bytes;
  uint32_t counters[ACCORD_COUNTERS];
};

static inline bool accord_item_has_extent(const AccordItem *item) {
  return item->section.start != item->section.end;
}

// Whether its action maps data that is absent.
static inline bool accord_item_creates(const AccordItem *item) {
  return item->action <= ACCORD_CREATE;
}

// An explicit clause on a bare pointer, which means the pointer's own bytes.
static inline bool accord_item_is_pointer_itself(const AccordItem *item) {
  return item->is_pointer && !item->is_implicit && accord_item_has_extent(item);
}

// Whether both are on one device, with no shutdown between them.
static inline bool accord_construct_shares_table(const AccordConstruct *construct,
                                                 const AccordConstruct *other) {
  return other->request.device == construct->request.device && other->epoch == construct->epoch;
}

// Whether it, or a construct around it, has a displaced origin. If not, the table alone will do.
static inline bool accord_construct_sees_displaced_origin(const AccordConstruct *construct) {
  while (construct && !construct->has_displaced_origin)
    construct = construct->outer;
  return construct != NULL;
}

// Items are numbered through the operands and then through the rows.
static inline int accord_construct_item_count(const AccordConstruct *construct) {
  return construct->operands.count + construct->rows.count;
}

static inline AccordItem *accord_construct_item(const AccordConstruct *construct, int number) {
  int row = number - construct->operands.count;
  return row < 0 ? &construct->operands.items[number] : &construct->rows.items[row];
}

// The construct's request, on behalf of one item.
static inline AccordRequest accord_item_request(const AccordConstruct *construct,
                                                const AccordItem *item) {
  AccordRequest request = construct->request;
  request.cause.operand = item->operand;
  return request;
}

// Settles where the construct runs, and carries out its wait clauses. A second call does nothing,
// unless a setting has come in between. A construct that is to do nothing is left with no device.
void accord_construct_prepare(AccordConstruct *construct);
// Makes it this thread's innermost construct.
void accord_construct_push(AccordConstruct *construct);
// Takes it out from among this thread's nested constructs.
void accord_construct_unlink(AccordConstruct *construct);
// Keeps the record for this thread's next directive.
// Needs: an open construct, unlinked if it was pushed.
// Spoils: the construct.
void accord_construct_recycle(AccordConstruct *construct);

// The innermost construct with a body that is open on this thread, or null.
const AccordConstruct *accord_construct_innermost(void);
// The construct whose wait clauses this thread is carrying out, or null.
const AccordConstruct *accord_construct_waiting(void);

// Opens a construct for a library routine, which returns to `caller`.
AccordConstruct *accord_construct_open_routine(const AccordSite *site, const void *caller);

#endif
