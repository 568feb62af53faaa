// The interface between code compiled with -acc=check and the checker's library. It shares
// ACCORD_ABI_VERSION with abi.h.
#ifndef ACCORD_ABI_CHECK_H
#define ACCORD_ABI_CHECK_H

#include <stdint.h>

// A line of the user's own.
typedef struct AccordCheckFrame {
  const char *file, *function;
  int64_t line;
} AccordCheckFrame;

// Another line that a finding about a site should point at.
typedef struct AccordCheckNote {
  const char *file, *text;
  int64_t line;
} AccordCheckNote;

#define ACCORD_CHECK_UNKNOWN INT64_MIN

enum {
  ACCORD_ARRAY_DESCRIBED = 1, // a descriptor has the extents
  ACCORD_ARRAY_CAPTURED = 2,  // accord_check_shape says where that, or a list of extents, is
  ACCORD_ARRAY_OPEN = 4,      // its declared size may be a placeholder, as in `a(1)`
};

// What the compiler knows of an array's shape. The dimension that varies fastest comes first.
typedef struct AccordCheckArray {
  uint64_t key; // for accord_check_shape
  int64_t element_bytes;
  uint32_t rank, flags;
  struct {
    int64_t lower, count; // either may be ACCORD_CHECK_UNKNOWN
  } dimensions[];
} AccordCheckArray;

enum {
  ACCORD_CHECK_FORTRAN = 1,
  ACCORD_CHECK_WRITES = 2,
  ACCORD_CHECK_ATOMIC = 4,
  ACCORD_CHECK_UPDATES = 8,     // a read and a write of one place, or half of such a pair
  ACCORD_CHECK_RACES = 16,      // iterations or gangs around it may be wrongly called independent
  ACCORD_CHECK_CONFLICTS = 32,  // a read of an array that the same code writes
  ACCORD_CHECK_COPIES = 64,     // a read whose value is only stored somewhere else
  ACCORD_CHECK_VAGUE = 128,     // a read that the compiler made, perhaps of more than is used
  ACCORD_CHECK_CONTAINER = 256, // the name is that of an object which only points at the data
  ACCORD_CHECK_TEMPORARY = 512, // the host reads a scalar for a construct that also sets it
};

// An access, a call or a declaration in the source. Writable.
typedef struct AccordCheckSite {
  // Device code reads without a call where address - window < window_bytes.
  uint64_t window, window_bytes;
  uint64_t state[5]; // the checker's; zero at first
  uint32_t flags;
  uint32_t bytes;      // 0 where the call gives them
  const char *name;    // as written, up to the last subscripts: `mesh%u`. Any pointer may be null.
  const char *member;  // what follows the subscripts
  const char *pointer; // that it goes through, in the construct's terms: `this->u.data`
  const AccordCheckArray *array;
  struct AccordCheckSite *source; // of a write: the read that it copies
  const char *folder;
  const AccordCheckFrame *frames; // the access and then each call that was inlined
  int64_t frame_count;
  const AccordCheckNote *notes; // null, or ended by one with no text
} AccordCheckSite;

// The faster dimensions of an access to a Fortran array. Writable.
typedef struct AccordCheckRow {
  uint64_t bytes;              // device code makes no call for an offset below this; zero at first
  struct AccordCheckRow *next; // the checker's
  uint32_t outer;              // at least this many slower dimensions are left out
} AccordCheckRow;

enum { ACCORD_CHECK_INDICES = 3 };

enum {
  ACCORD_LOOP_ASSERTED = 1, // independent on the user's word
  ACCORD_LOOP_LANES = 2,    // one gang may run several of its iterations at once
};

// A loop, or loops that are collapsed into one.
typedef struct AccordCheckLoop {
  const char *file;
  uint32_t line, flags;
  const char *indices[ACCORD_CHECK_INDICES]; // outermost first; "" if nameless; null after the last
} AccordCheckLoop;

// Private memory belongs to the code that declares it, to each iteration of the loop that follows,
// or is the compiler's own.
typedef enum AccordCheckOwner {
  ACCORD_OWNER_HERE,
  ACCORD_OWNER_ITERATION,
  ACCORD_OWNER_COMPILER,
} AccordCheckOwner;

typedef enum AccordCheckBlock {
  ACCORD_BLOCK_FRESH, // from the heap, with nothing in it
  ACCORD_BLOCK_FILLED,
  ACCORD_BLOCK_STACK,
  ACCORD_BLOCK_STATIC,
} AccordCheckBlock;

// What memory is filled with before anything writes it. Finding other bytes there proves that code
// which the checker cannot see has done so.
enum { ACCORD_CHECK_JUNK = 0xCB };

enum { ACCORD_WATCH_PAGE_BITS = 12, ACCORD_WATCH_READS = 1, ACCORD_WATCH_WRITES = 2 };

// Host code calls accord_check_host where pages[address >> ACCORD_WATCH_PAGE_BITS & mask] says so.
typedef struct AccordCheckWatch {
  uint8_t *pages;
  uint64_t mask;
} AccordCheckWatch;

#pragma GCC visibility push(default)

extern AccordCheckWatch accord_check_watch;

// ---- What device code calls on sim ----

// These come before an access and return the address that it must use. `origin` is where the array
// or object starts, and `holder` where that address was loaded from, or null.
void *accord_check_read(AccordCheckSite *site, char *address, char *origin, char *holder);
// `value` has the bytes that a plain write of at most 8 stores.
void *accord_check_write(AccordCheckSite *site, char *address, char *origin, char *holder,
                         uint64_t value);
// `source` has the bytes that will be written, or is null.
void *accord_check_range(AccordCheckSite *site, char *address, char *origin, char *holder,
                         int64_t bytes, const char *source);
// Before such a call: one subscript lies outside 0 to count - 1, or an offset may leave its row.
void accord_check_subscript(AccordCheckSite *site, char *address, char *origin, char *holder,
                            int64_t subscript, int64_t count, int64_t stride);
void accord_check_row(AccordCheckSite *site, char *address, char *origin, char *holder,
                      int64_t offset, AccordCheckRow *row);
// For all the elements of a Fortran descriptor.
void accord_check_array(AccordCheckSite *site, const void *descriptor);
void accord_check_private(AccordCheckSite *site, char *address, int64_t bytes, uint32_t owner);
// A private scalar is read, which this iteration has not set if `is_unset`.
void accord_check_unset(AccordCheckSite *site, uint32_t is_unset);
// A scalar is read, which holds what an earlier iteration left if `is_carried`.
void accord_check_carried(AccordCheckSite *site, uint32_t is_carried);
void accord_check_gang(void);
// Returns what accord_check_end takes.
uint32_t accord_check_begin(const AccordCheckLoop *loop);
void accord_check_iterate(int64_t first, int64_t second, int64_t third);
void accord_check_end(uint32_t depth);
void accord_check_call(const AccordCheckSite *site);
void accord_check_return(void);
// A thread of a CUDA kernel starts, or goes on after it has met others.
void accord_check_thread(void);
// No earlier access races with a later one.
void accord_check_fence(void);
// `bytes` is -1 for the memory that the launch asked for.
void accord_check_shared(AccordCheckSite *site, char *address, int64_t bytes);

// ---- What host code calls ----

void accord_check_host(AccordCheckSite *site, char *address, char *origin, char *holder,
                       int64_t bytes);
// For all the elements of a Fortran descriptor, which may be null.
void accord_check_host_array(AccordCheckSite *site, const void *descriptor);
// For a buffer of MPI, on either side. In Fortran `datatype` is the address of the handle.
void accord_check_message(AccordCheckSite *site, char *address, int32_t count, intptr_t datatype);
// For the kernels that this thread launches next.
void accord_check_shape(uint64_t key, const void *shape);
// Names the read that the runtime is about to make on the device's behalf; null afterwards.
void accord_check_fetch(AccordCheckSite *site);
// Names the data of the runtime's routine that is about to be called; null afterwards.
void accord_check_routine(AccordCheckSite *site);
// A construct has ended that sets its own copy of this scalar at the site.
void accord_check_lose(const AccordCheckSite *site, char *start, int64_t bytes);
void accord_check_allocate(const AccordCheckSite *site, char *start, int64_t bytes, uint32_t kind);
void accord_check_allocate_array(const AccordCheckSite *site, const void *descriptor);
// `bytes` is -1 for a block of the heap.
void accord_check_free(const AccordCheckSite *site, char *start, int64_t bytes);
void accord_check_free_array(const AccordCheckSite *site, const void *descriptor);

#pragma GCC visibility pop

#endif
