// The table of known callees, and the attributes that lead a function to its row.
#include "middle/callees.h"

#include "middle/flang.h"
#include "middle/unit.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define EFFECTS_ATTRIBUTE "accord-effects" // beyond those of its row
#define ROW_ATTRIBUTE "accord-row"         // where its name does not lead there
#define ORIGINAL_ATTRIBUTE "accord-original-row"

// ---- The table ----

// clang-format off
#define ARGUMENT(position) (1U << (position))
#define BYTES(kind, argument, size) {USE_##kind, argument, size, NO_ARGUMENT}
#define ELEMENTS(kind, argument, size, count) {USE_##kind, argument, size, count}
#define STRING(kind, argument) BYTES(kind, argument, SIZE_OF_STRING)
#define ARRAY(kind, argument) BYTES(kind, argument, SIZE_IN_DESCRIPTOR)
#define MESSAGE(kind, argument, count) ELEMENTS(kind, argument, SIZE_OF_DATATYPE, count)
#define FREES_BLOCK BYTES(FREES, 0, SIZE_OF_BLOCK)

#define MATHS_EFFECTS (CALLEE_MATHS | CALLEE_PURE)
// For doubles, and for floats.
#define MATHS_WITH(name, more, ...) \
  {name, MATHS_EFFECTS | (more), __VA_ARGS__}, {name "f", MATHS_EFFECTS | (more), __VA_ARGS__}
#define MATHS(name) MATHS_WITH(name, 0, .libdevice = NULL)
#define LIGHT_MATHS(name, more) MATHS_WITH(name, CALLEE_LIGHT | (more), .libdevice = NULL)
// An intrinsic that the GPU's back end lacks.
#define FROM_LIBDEVICE(name) {"llvm." name, .libdevice = name}
#define LIGHT(name) {name, CALLEE_LIGHT}
#define BLOCK_COPY(name) \
  {name, CALLEE_LIGHT | CALLEE_QUIET, {BYTES(COPIES, 1, 2), BYTES(WRITES, 0, 2)}, \
   {ARGUMENT(0) | ARGUMENT(1), 2}}
#define BLOCK_SET(name) {name, CALLEE_LIGHT | CALLEE_QUIET, {BYTES(WRITES, 0, 2)}, {ARGUMENT(0), 2}}
// Of an object, and of an array.
#define NEW(parameters, replacement) \
  {"_Znw" parameters, 0, {BYTES(ALLOCATES, CALL_RESULT, 0)}, .on_heap = (replacement)}, \
  {"_Zna" parameters, 0, {BYTES(ALLOCATES, CALL_RESULT, 0)}, .on_heap = (replacement)}
#define DELETE(parameters) \
  {"_Zdl" parameters, 0, {FREES_BLOCK}}, {"_Zda" parameters, 0, {FREES_BLOCK}}
#define FORTRAN(name, effects, ...) {FLANG_RUNTIME name, effects, {__VA_ARGS__}}
#define ON_ARRAYS(name, operation, dimension, mask, ...) \
  {FLANG_RUNTIME name, 0, {__VA_ARGS__}, .array = {ARRAY_##operation, dimension, mask}}
#define ON_BITS(name, operation) \
  ON_ARRAYS(name, operation, 0, 4, ARRAY(COPIES, 0)), \
  ON_ARRAYS(name "Dim", operation, 2, 5, ARRAY(COPIES, 1))
#define ON_EXTREMES(name, operation) \
  ON_ARRAYS(name, operation, 0, 5, ARRAY(COPIES, 1)), \
  ON_ARRAYS(name "Dim", operation, 3, 6, ARRAY(COPIES, 1))
#define ON_STACK(name, operation) {FLANG_RUNTIME name, .array = {ARRAY_STACK_##operation}}
#define ASSIGNMENT(name, effects) FORTRAN(name, effects, ARRAY(COPIES, 1), ARRAY(WRITES, 0))
#define OWN(name, effects) {name, CALLEE_OWN | (effects)}
#define TOUCHES(name, arguments, size) \
  {name, CALLEE_OWN | CALLEE_QUIET, .touched = {arguments, size}}
#define ROUTINE(name, position) {name, CALLEE_TAKES_DATA, .data = (position)}
#define QUEUED_ROUTINE(name, position) ROUTINE(name, position), ROUTINE(name "_async", position)

static const Callee rows[] = {
    // LLVM's intrinsics, each in all its overloads.
    BLOCK_COPY("llvm.memcpy"), BLOCK_COPY("llvm.memcpy.inline"), BLOCK_COPY("llvm.memmove"),
    BLOCK_SET("llvm.memset"), BLOCK_SET("llvm.memset.inline"),
    {"llvm.maxnum", CALLEE_LIGHT | CALLEE_MAXIMUM}, {"llvm.minnum", CALLEE_LIGHT | CALLEE_MINIMUM},
    {"llvm.smax", CALLEE_MAXIMUM | CALLEE_SIGNED}, {"llvm.smin", CALLEE_MINIMUM | CALLEE_SIGNED},
    {"llvm.umax", CALLEE_MAXIMUM | CALLEE_UNSIGNED},
    {"llvm.umin", CALLEE_MINIMUM | CALLEE_UNSIGNED},
    LIGHT("llvm.fabs"), LIGHT("llvm.fake.use"), LIGHT("llvm.floor"), LIGHT("llvm.fma"),
    LIGHT("llvm.fmuladd"), LIGHT("llvm.fptosi.sat"), LIGHT("llvm.fptoui.sat"), LIGHT("llvm.frexp"),
    LIGHT("llvm.fshl"), LIGHT("llvm.fshr"), LIGHT("llvm.maximum"), LIGHT("llvm.maximumnum"),
    LIGHT("llvm.minimum"), LIGHT("llvm.minimumnum"), LIGHT("llvm.modf"),
    FROM_LIBDEVICE("acos"), FROM_LIBDEVICE("asin"), FROM_LIBDEVICE("atan"), FROM_LIBDEVICE("atan2"),
    FROM_LIBDEVICE("cos"), FROM_LIBDEVICE("cosh"), FROM_LIBDEVICE("exp"), FROM_LIBDEVICE("exp10"),
    FROM_LIBDEVICE("exp2"), FROM_LIBDEVICE("ldexp"), FROM_LIBDEVICE("llrint"),
    FROM_LIBDEVICE("llround"), FROM_LIBDEVICE("log"), FROM_LIBDEVICE("log10"),
    FROM_LIBDEVICE("log2"), FROM_LIBDEVICE("pow"), FROM_LIBDEVICE("powi"), FROM_LIBDEVICE("sin"),
    FROM_LIBDEVICE("sincos"), FROM_LIBDEVICE("sinh"), FROM_LIBDEVICE("tan"), FROM_LIBDEVICE("tanh"),
    // libdevice rounds to long long only.
    {"llvm.lrint", .libdevice = "llrint"}, {"llvm.lround", .libdevice = "llround"},

    // C's maths.
    MATHS("acos"), MATHS("acosh"), MATHS("asin"), MATHS("asinh"), MATHS("atan"), MATHS("atan2"),
    MATHS("atanh"), MATHS("cbrt"), MATHS("ceil"), MATHS("copysign"), MATHS("cos"), MATHS("cosh"),
    MATHS("cospi"), MATHS("erf"), MATHS("erfc"), MATHS("exp"), MATHS("exp10"), MATHS("exp2"),
    MATHS("expm1"), MATHS("fabs"), MATHS("fdim"), MATHS("floor"), MATHS("hypot"), MATHS("ilogb"),
    MATHS("j0"), MATHS("j1"), MATHS("jn"), MATHS("ldexp"), MATHS("lgamma"), MATHS("log"),
    MATHS("log10"), MATHS("log1p"), MATHS("log2"), MATHS("logb"), MATHS("nearbyint"),
    MATHS("nextafter"), MATHS("pow"), MATHS("remainder"), MATHS("rint"), MATHS("round"),
    MATHS("scalbn"), MATHS("sin"), MATHS("sinh"), MATHS("sinpi"), MATHS("sqrt"), MATHS("tan"),
    MATHS("tanh"), MATHS("tgamma"), MATHS("trunc"), MATHS("y0"), MATHS("y1"), MATHS("yn"),
    MATHS("cabs"), MATHS("cacos"), MATHS("cacosh"), MATHS("carg"), MATHS("casin"), MATHS("casinh"),
    MATHS("catan"), MATHS("catanh"), MATHS("ccos"), MATHS("ccosh"), MATHS("cexp"), MATHS("clog"),
    MATHS("conj"), MATHS("cpow"), MATHS("csin"), MATHS("csinh"), MATHS("csqrt"), MATHS("ctan"),
    MATHS("ctanh"),
    LIGHT_MATHS("fma", 0), LIGHT_MATHS("fmod", 0),
    LIGHT_MATHS("fmax", CALLEE_MAXIMUM), LIGHT_MATHS("fmin", CALLEE_MINIMUM),
    {"fmaxl", CALLEE_MAXIMUM}, {"fminl", CALLEE_MINIMUM},
    MATHS_WITH("lrint", 0, .libdevice = "llrint"), MATHS_WITH("llrint", 0, .libdevice = "llrint"),
    MATHS_WITH("lround", 0, .libdevice = "llround"),
    MATHS_WITH("llround", 0, .libdevice = "llround"),
    {"abs", MATHS_EFFECTS}, {"labs", MATHS_EFFECTS}, {"llabs", MATHS_EFFECTS},
    {"__muldc3", MATHS_EFFECTS}, {"__mulsc3", MATHS_EFFECTS},
    {"__divdc3", MATHS_EFFECTS}, {"__divsc3", MATHS_EFFECTS},

    // The rest of C's library.
    {"printf", CALLEE_PRINTS},
    {"puts", 0, {STRING(COPIES, 0)}},
    {"fputs", 0, {STRING(COPIES, 0)}},
    {"fwrite", 0, {ELEMENTS(COPIES, 0, 1, 2)}},
    {"fread", 0, {ELEMENTS(WRITES, 0, 1, 2)}},
    {"qsort", 0, {ELEMENTS(COPIES, 0, 1, 2)}},
    {"memcmp", 0, {BYTES(READS, 0, 2), BYTES(READS, 1, 2)}},
    {"strlen", 0, {STRING(COPIES, 0)}},
    {"strcmp", 0, {STRING(COPIES, 0), STRING(COPIES, 1)}},
    {"strcpy", 0, {STRING(COPIES, 1), STRING(WRITES, 0)}},

    // The heap of C, and that of C++ in the Itanium ABI's mangling.
    {"malloc", CALLEE_ALLOCATES, {BYTES(ALLOCATES, CALL_RESULT, 0)},
     .on_heap = "accord_heap_malloc"},
    {"calloc", 0, {ELEMENTS(ALLOCATES_FILLED, CALL_RESULT, 0, 1)}, .on_heap = "accord_heap_calloc"},
    {"realloc", 0, {FREES_BLOCK, BYTES(ALLOCATES_FILLED, CALL_RESULT, 1)},
     .on_heap = "accord_heap_realloc"},
    {"reallocarray", .on_heap = "accord_heap_reallocarray"},
    {"aligned_alloc", 0, {BYTES(ALLOCATES, CALL_RESULT, 1)},
     .on_heap = "accord_heap_aligned_alloc"},
    {"memalign", .on_heap = "accord_heap_aligned_alloc"},
    {"posix_memalign", .on_heap = "accord_heap_posix_memalign"},
    {"malloc_usable_size", .on_heap = "accord_heap_usable_size"},
    {"free", CALLEE_FREES, {FREES_BLOCK}, .on_heap = "accord_heap_free"},
    NEW("m", "accord_heap_new"),
    NEW("mSt11align_val_t", "accord_heap_new_aligned"),
    NEW("mRKSt9nothrow_t", "accord_heap_try_new"),
    NEW("mSt11align_val_tRKSt9nothrow_t", "accord_heap_try_new_aligned"),
    DELETE("Pv"), DELETE("Pvm"), DELETE("PvSt11align_val_t"), DELETE("PvmSt11align_val_t"),
    DELETE("PvRKSt9nothrow_t"), DELETE("PvSt11align_val_tRKSt9nothrow_t"),

    // Flang's runtime. A row stands for the entry points that add types and kinds to its name, too.
    {FLANG_RUNTIME "Mod", CALLEE_PURE}, {FLANG_RUNTIME "Modulo", CALLEE_PURE},
    {FLANG_RUNTIME "cpowi", CALLEE_PURE}, {FLANG_RUNTIME "cpowk", CALLEE_PURE},
    {FLANG_RUNTIME "zpowi", CALLEE_PURE}, {FLANG_RUNTIME "zpowk", CALLEE_PURE},
    {FLANG_RUNTIME "Initialize", CALLEE_INITIALIZES},
    ASSIGNMENT("Assign", CALLEE_ASSIGNS | CALLEE_REALLOCATES),
    ASSIGNMENT("AssignTemporary", CALLEE_ASSIGNS),
    ASSIGNMENT("AssignExplicitLengthCharacter", CALLEE_REALLOCATES),
    ASSIGNMENT("AssignPolymorphic", 0),
    FORTRAN("AllocatableAllocate", 0, ARRAY(ALLOCATES_FILLED, 0)),
    FORTRAN("AllocatableAllocateSource", 0, ARRAY(ALLOCATES_FILLED, 0)),
    FORTRAN("PointerAllocate", 0, ARRAY(ALLOCATES_FILLED, 0)),
    FORTRAN("PointerAllocateSource", 0, ARRAY(ALLOCATES_FILLED, 0)),
    FORTRAN("AllocatableDeallocate", 0, ARRAY(FREES, 0)),
    FORTRAN("AllocatableDeallocateNoFinal", 0, ARRAY(FREES, 0)),
    FORTRAN("AllocatableDeallocatePolymorphic", 0, ARRAY(FREES, 0)),
    FORTRAN("PointerDeallocate", 0, ARRAY(FREES, 0)),
    FORTRAN("PointerDeallocatePolymorphic", 0, ARRAY(FREES, 0)),
    FORTRAN("ioOutputDescriptor", 0, ARRAY(READS, 1)),
    FORTRAN("ioInputDescriptor", 0, ARRAY(WRITES, 1)),
    FORTRAN("RandomNumber", 0, ARRAY(WRITES, 0)),
    ON_ARRAYS("Norm2", NORM, 0, 0, ARRAY(READS, 0)),
    ON_ARRAYS("Norm2Dim", NORM, 2, 0, ARRAY(READS, 1)),
    ON_BITS("IAll", IALL), ON_BITS("IAny", IANY), ON_BITS("IParity", PARITY),
    ON_ARRAYS("Parity", PARITY, 0, 0, ARRAY(READS, 0)),
    ON_ARRAYS("ParityDim", PARITY, 2, 0, ARRAY(READS, 1)),
    FORTRAN("SumReal", 0, ARRAY(READS, 0)), FORTRAN("SumInteger", 0, ARRAY(READS, 0)),
    FORTRAN("SumDim", 0, ARRAY(READS, 1)), FORTRAN("ProductReal", 0, ARRAY(READS, 0)),
    FORTRAN("MaxvalReal", 0, ARRAY(READS, 0)), FORTRAN("MinvalReal", 0, ARRAY(READS, 0)),
    FORTRAN("DotProduct", 0, ARRAY(READS, 0), ARRAY(READS, 1)),
    FORTRAN("Matmul", 0, ARRAY(READS, 1), ARRAY(READS, 2)),
    FORTRAN("MatmulDirect", 0, ARRAY(READS, 1), ARRAY(READS, 2)),
    FORTRAN("MatmulTranspose", 0, ARRAY(READS, 1), ARRAY(READS, 2)),
    FORTRAN("MatmulTransposeDirect", 0, ARRAY(READS, 1), ARRAY(READS, 2)),
    ON_ARRAYS("Findloc", FINDLOC, 0, 6, ARRAY(READS, 1)),
    ON_ARRAYS("FindlocDim", FINDLOC, 4, 7, ARRAY(READS, 1)),
    ON_EXTREMES("Maxloc", MAXLOC), ON_EXTREMES("Minloc", MINLOC),
    FORTRAN("Cshift", 0, ARRAY(COPIES, 1)), FORTRAN("CshiftVector", 0, ARRAY(COPIES, 1)),
    FORTRAN("Eoshift", 0, ARRAY(COPIES, 1)), FORTRAN("EoshiftVector", 0, ARRAY(COPIES, 1)),
    ON_ARRAYS("Pack", PACK, 0, 0, ARRAY(COPIES, 1)),
    ON_ARRAYS("Unpack", UNPACK, 0, 0, ARRAY(COPIES, 1)),
    ON_ARRAYS("Spread", SPREAD, 0, 0, ARRAY(COPIES, 1)),
    FORTRAN("Reshape", 0, ARRAY(COPIES, 1)), FORTRAN("Transpose", 0, ARRAY(COPIES, 1)),
    ON_STACK("CreateDescriptorStack", CREATE), ON_STACK("PushDescriptor", PUSH),
    ON_STACK("DescriptorAt", READ), ON_STACK("DestroyDescriptorStack", DESTROY),

    // OpenMP's runtime.
    {"__kmpc_fork_call", CALLEE_FORKS}, {"__kmpc_fork_teams", CALLEE_FORKS},
    {"__kmpc_omp_task_alloc", CALLEE_MAKES_TASK},

    // MPI, for Fortran too.
    {"MPI_Send", 0, {MESSAGE(COPIES, 0, 1)}},
    {"MPI_Ssend", 0, {MESSAGE(COPIES, 0, 1)}},
    {"MPI_Isend", 0, {MESSAGE(COPIES, 0, 1)}},
    {"MPI_Sendrecv", 0, {MESSAGE(COPIES, 0, 1), MESSAGE(WRITES, 5, 6)}},
    {"MPI_Recv", 0, {MESSAGE(WRITES, 0, 1)}},
    {"MPI_Irecv", 0, {MESSAGE(WRITES, 0, 1)}},
    {"MPI_Reduce", 0, {MESSAGE(READS, 0, 2)}},
    {"MPI_Allreduce", 0, {MESSAGE(READS, 0, 2), MESSAGE(WRITES, 1, 2)}},

    // OpenACC's routines, for Fortran too.
    {"acc_on_device", CALLEE_ASKS_DEVICE | CALLEE_PURE},
    ROUTINE("acc_malloc", CALL_RESULT), ROUTINE("acc_deviceptr", 0), ROUTINE("acc_hostptr", 0),
    ROUTINE("acc_is_present", 0), ROUTINE("acc_map_data", 0), ROUTINE("acc_unmap_data", 0),
    ROUTINE("acc_pcopyin", 0), ROUTINE("acc_present_or_copyin", 0),
    ROUTINE("acc_pcreate", 0), ROUTINE("acc_present_or_create", 0),
    QUEUED_ROUTINE("acc_copyin", 0), QUEUED_ROUTINE("acc_create", 0),
    QUEUED_ROUTINE("acc_copyout", 0), QUEUED_ROUTINE("acc_copyout_finalize", 0),
    QUEUED_ROUTINE("acc_delete", 0), QUEUED_ROUTINE("acc_delete_finalize", 0),
    QUEUED_ROUTINE("acc_update_device", 0), QUEUED_ROUTINE("acc_update_self", 0),
    QUEUED_ROUTINE("acc_attach", 0), QUEUED_ROUTINE("acc_detach", 0),
    QUEUED_ROUTINE("acc_detach_finalize", 0),
    QUEUED_ROUTINE("acc_memcpy_to_device", 0), QUEUED_ROUTINE("acc_memcpy_from_device", 1),
    QUEUED_ROUTINE("acc_memcpy_device", 0), QUEUED_ROUTINE("acc_memcpy_d2d", 0),
    OWN("accord_f_map_devptr", CALLEE_TAKES_DATA), OWN("accord_f_set_devptr", CALLEE_TAKES_DATA),

    // Accord's runtime. A quiet call waits by itself before it gives work to another queue, moves
    // data, or reads a result.
    OWN("accord_open", CALLEE_QUIET | CALLEE_STARTS_DIRECTIVE),
    OWN("accord_enter", CALLEE_QUIET | CALLEE_STARTS_DIRECTIVE),
    OWN("accord_launch", CALLEE_QUIET | CALLEE_LAUNCHES | CALLEE_BORROWS),
    OWN("accord_set", CALLEE_QUIET), OWN("accord_close", CALLEE_QUIET),
    OWN("accord_add_section", CALLEE_QUIET), OWN("accord_add_members", CALLEE_QUIET),
    OWN("accord_infer_extent", CALLEE_QUIET), OWN("accord_drop_implicit", CALLEE_QUIET),
    OWN("accord_translate", CALLEE_QUIET), OWN("accord_translate_global", CALLEE_QUIET),
    OWN("accord_is_reached", CALLEE_QUIET), OWN("accord_is_scattered", CALLEE_QUIET),
    OWN("accord_plan_fusion", CALLEE_QUIET),
    OWN("accord_attached_target", CALLEE_QUIET), OWN("accord_fit_tables", CALLEE_QUIET),
    TOUCHES("accord_add_descriptor", ARGUMENT(3) | ARGUMENT(4), 0),
    TOUCHES("accord_fetch_scalar", ARGUMENT(1) | ARGUMENT(2), 3),
    TOUCHES("accord_store_scalar", ARGUMENT(1) | ARGUMENT(2), 3),
    TOUCHES("accord_store_pointer", ARGUMENT(1), 0),
    {"accord_read_device", CALLEE_OWN | CALLEE_QUIET | CALLEE_BORROWS, .touched = {ARGUMENT(2), 3}},
    OWN("accord_check_shape", CALLEE_BORROWS),
    OWN("accord_check_library", 0), OWN("accord_blas_legacy_token", 0),

    // CUDA Fortran's device code. A row stands for the specific procedures of its name, too.
    OWN("accord_cuda_static_shared", CALLEE_GIVES_SHARED),
    OWN("accord_cuda_dynamic_shared", CALLEE_GIVES_SHARED),
    OWN("accord_cuda_fence", CALLEE_FENCE), OWN("accord_cuda_fence_block", CALLEE_FENCE),
    OWN("accord_cuda_fence_system", CALLEE_FENCE),
    OWN("accord_cuda_sync_step", CALLEE_BARRIER | CALLEE_FENCE),
    OWN("accord_cuda_sync_block", CALLEE_BARRIER), OWN("accord_cuda_sync_warp", CALLEE_BARRIER),
    OWN("accord_cuda_sync_count", CALLEE_BARRIER), OWN("accord_cuda_sync_ballot", CALLEE_BARRIER),
    OWN("accord_cuda_sync_and", CALLEE_BARRIER), OWN("accord_cuda_sync_or", CALLEE_BARRIER),
    OWN("accord_cuda_sync_any", CALLEE_BARRIER), OWN("accord_cuda_sync_all", CALLEE_BARRIER),
    OWN("accord_cuda_sync_shuffle_from", CALLEE_BARRIER),
    OWN("accord_cuda_sync_shuffle_up", CALLEE_BARRIER),
    OWN("accord_cuda_sync_shuffle_down", CALLEE_BARRIER),
    OWN("accord_cuda_sync_shuffle_xor", CALLEE_BARRIER),
    OWN("accord_cuda_atomic_add", CALLEE_ATOMIC), OWN("accord_cuda_atomic_sub", CALLEE_ATOMIC),
    OWN("accord_cuda_atomic_max", CALLEE_ATOMIC), OWN("accord_cuda_atomic_min", CALLEE_ATOMIC),
    OWN("accord_cuda_atomic_and", CALLEE_ATOMIC), OWN("accord_cuda_atomic_or", CALLEE_ATOMIC),
    OWN("accord_cuda_atomic_xor", CALLEE_ATOMIC), OWN("accord_cuda_atomic_exch", CALLEE_ATOMIC),
    OWN("accord_cuda_atomic_inc", CALLEE_ATOMIC), OWN("accord_cuda_atomic_dec", CALLEE_ATOMIC),
    OWN("accord_cuda_atomic_cas", CALLEE_ATOMIC),
};
// clang-format on

static const Callee unknown = {""};

// ---- Looking up ----

static int compare_rows(const void *first, const void *second) {
  return strcmp((*(const Callee *const *)first)->name, (*(const Callee *const *)second)->name);
}

static const Callee *const *sorted_rows(void) {
  static const Callee *sorted[COUNT_OF(rows)];
  if (sorted[0])
    return sorted;
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    sorted[i] = &rows[i];
  qsort((void *)sorted, COUNT_OF(rows), sizeof *sorted, compare_rows);
  for (size_t i = 1; i < COUNT_OF(rows); i++)
    assert(!text_equals(sorted[i - 1]->name, sorted[i]->name));
  return sorted;
}

static const Callee *row_named(const char *name) {
  const Callee *key = &(Callee){name};
  const Callee *const *found =
      (const Callee *const *)bsearch((const void *)&key, (const void *)sorted_rows(),
                                     COUNT_OF(rows), sizeof(const Callee *), compare_rows);
  return found ? *found : &unknown;
}

static const Callee *row_in(Value function, const char *attribute) {
  if (!function)
    return &unknown;
  int64_t number = ir_number_attribute(function, attribute);
  assert(number < (int64_t)COUNT_OF(rows));
  return number < 0 ? &unknown : &rows[number];
}

static void set_row(Value function, const char *attribute, const Callee *row) {
  if (row != &unknown)
    ir_set_number_attribute(function, attribute, row - rows);
}

const Callee *callee_of(Value function) {
  if (!function)
    return &unknown;
  if (LLVMGetIntrinsicID(function))
    return row_named(shim_intrinsic_name(function));
  const Callee *stated = row_in(function, ROW_ATTRIBUTE);
  return stated == &unknown ? row_named(ir_name(function)) : stated;
}

const Callee *callee_original(Value function) {
  return row_in(function, ORIGINAL_ATTRIBUTE);
}

const Callee **callees_all(void) {
  const Callee **all = NULL;
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    arrput(all, &rows[i]);
  return all;
}

static unsigned added_effects(Value function) {
  int64_t effects = ir_number_attribute(function, EFFECTS_ATTRIBUTE);
  return effects < 0 ? 0 : (unsigned)effects;
}

bool callee_has(Value function, unsigned effects) {
  unsigned known = callee_of(function)->effects | added_effects(function);
  if (effects & CALLEE_OWN && ir_is_declared_as_own(function))
    known |= CALLEE_OWN;
  return (known & effects) == effects;
}

bool call_has(Value value, unsigned effects) {
  Value function = ir_callee(value);
  return function && callee_has(function, effects);
}

bool callee_is_primitive(Value function) {
  return LLVMGetIntrinsicID(function) || callee_has(function, CALLEE_OWN) ||
         callee_has(function, CALLEE_MATHS);
}

void callee_add_effects(Value function, unsigned effects) {
  ir_set_number_attribute(function, EFFECTS_ATTRIBUTE, added_effects(function) | effects);
}

void callee_stand_in(Value function, Value original) {
  callee_add_effects(function, CALLEE_OWN);
  set_row(function, ORIGINAL_ATTRIBUTE, callee_of(original));
}

// ---- What the front ends declare ----

static const Callee *row_of_runtime_entry(const char *symbol) {
  while (symbol && row_named(symbol) == &unknown)
    symbol = flang_less_specific_entry(symbol);
  return symbol ? row_named(symbol) : &unknown;
}

// Fortran does not tell letter cases apart.
static const Callee *row_of_mpi_procedure(const char *name) {
  for (const Callee *row = rows; row < rows + COUNT_OF(rows); row++)
    if (row->uses[0].size == SIZE_OF_DATATYPE && strcasecmp(row->name, name) == 0)
      return row;
  return &unknown;
}

// Our modules name a specific procedure by its generic name, with or without one more word.
static const Callee *row_of_specific(const char *name) {
  const Callee *row = row_named(name);
  if (row != &unknown)
    return row;
  return row_named(arena_copy(name, strrchr(name, '_') - name));
}

// The interfaces of Accord's Fortran modules, by their namespaces:
//
//   accord_f_blas_NAME    bind(c)   module cublas
//   accord_f_NAME[_WORD]  bind(c)   module openacc, for acc_NAME
//   accord_cuda_NAME      bind(c)   CUDA Fortran's marks and device code
//   accord_cuda_NAME_     external  CUDA Fortran's host code
static void recognise_interface(Value function) {
  const char *symbol = ir_name(function), *routine = after_prefix(symbol, "accord_f_");
  bool is_bound = text_equals(flang_external_name(symbol), symbol);
  bool is_cuda = starts_with(symbol, "accord_cuda_");
  if (is_bound && routine && starts_with(routine, "blas_")) {
    callee_add_effects(function, CALLEE_OWN | CALLEE_LAUNCHES | CALLEE_TAKES_DATA);
  } else if (is_bound && routine) {
    callee_add_effects(function, CALLEE_OWN);
    set_row(function, ROW_ATTRIBUTE, row_of_specific(arena_format("acc_%s", routine)));
  } else if (is_bound && is_cuda) {
    callee_add_effects(function, CALLEE_OWN);
    set_row(function, ROW_ATTRIBUTE, row_of_specific(symbol));
  } else if (is_cuda) {
    callee_add_effects(function, CALLEE_OWN | CALLEE_CUDA_HOST);
  }
}

static void recognise_in_fortran(Value function) {
  const char *symbol = ir_name(function);
  if (flang_runtime_name(function))
    set_row(function, ROW_ATTRIBUTE, row_of_runtime_entry(symbol));
  else
    set_row(function, ROW_ATTRIBUTE, row_of_mpi_procedure(flang_external_name(symbol)));
  recognise_interface(function);
}

void callees_recognise(void) {
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next)) {
    if (!LLVMIsDeclaration(next))
      continue;
    if (starts_with(ir_name(next), "__kmpc_"))
      callee_add_effects(next, CALLEE_OPENMP);
    else if (unit_is_fortran())
      recognise_in_fortran(next);
  }
}
