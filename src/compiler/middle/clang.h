// All that the compiler relies on in clang's output. Read this when moving to another LLVM.
//
// The names that clang and the C++ libraries give are recognised here. The symbols of `new`,
// `delete` and OpenMP's runtime are rows in callees.c. Each other reliance is listed below, under
// the file that rests on it. The files are the middle's unless a folder is given.
//
// The input is what clang makes at -O2 -g before any pass: each local is an alloca with a debug
// record, and accesses have type tags.
//
// Symbols
//   unit.c         A function without debug information has a symbol that LLVM can demangle.
//   markers.c      Markers are extern "C", so their symbols are their names.
//   routines.c     `annotate` on a function gives it an entry in llvm.global.annotations.
//
// Debug information
//   types.c        A lambda is a class with no name. std::complex holds one complex number or two
//                  reals. C's complex types all have one name, whatever their format.
//   variables.c    The extent of a variable-length array is an artificial variable.
//   referents.c    A reference, and `this`, is an alloca that is stored once. A lambda's captures
//                  are its members. A structured binding has an expression that adds and loads, and
//                  its object has no record. A result built in place is found through a copy of
//                  its address. closures.c builds on the members.
//   reference.c    A marker's probe keeps its debug record, with the operand's type.
//   instrument/naming.c  The scope of a member function is its class.
//
// Variables and calls
//   construct.c    The cleanup of a `declare` gets the address of a local that is stored once.
//   nesting.c      A handler starts with a landingpad, and repeats that cleanup. A block that is
//                  `unreachable` may be shared.
//   prepare.c      A thread-local is reached through llvm.threadlocal.address. A bit field is set
//                  by a load, an `and`, an `or` and a store; so says instrument/device.c too.
//   loops/loops.c  A local has a llvm.lifetime.start, unless it follows a label. span_owns, in
//                  construct.c, reads a lifetime likewise.
//   privatee.c     An access claims the alignment of the whole variable; members.c takes it back.
//   host_calls.c   The address of `p[i]` is a getelementptr with one index, on a load of `p`.
//   atomics.c      The statement's loads and its store have one address, which only a call such
//                  as std::max is passed. A complex number is stored one half at a time.
//   back/gpu/variadic.c  `va_arg` is expanded in place, for the va_list of back/x86_64.c.
//
// OpenMP
//   openmp_originals.c  A parallel region gets what it shares as references, and a variable-length
//                  array as its extents and then its first element. Through a reference to a
//                  global it writes, but it reads the global itself.
//   referents.c    A task reaches what it shares through a loaded record, and has no record of
//                  `this`. It claims too much alignment for large arrays and for references.
#ifndef ACCORD_MIDDLE_CLANG_H
#define ACCORD_MIDDLE_CLANG_H

#include "llvm/ir.h"

// ---- Functions, as debug information or the demangler names them ----

// Without namespaces and classes.
const char *clang_unqualified_name(const char *name);
// Without a template's arguments either.
const char *clang_template_name(const char *name);
// Whether a function is the one with that name, or an instance of it. Qualifiers do not count.
bool clang_is_instance_of(const char *function, const char *name);

// ---- Variables ----

// Whether the language keeps the name from users. Such are the helpers of a range-based `for`,
// `__range1` and its like, and the locals of the standard libraries.
bool clang_is_reserved_name(const char *name);
// Also as a member of a lambda.
bool clang_is_this(const char *name);
// The record of what an OpenMP task shares.
bool clang_is_task_context(const char *name);
// The first parameter of an OpenMP parallel region.
bool clang_is_thread_number(const char *name);
// A parameter of such a region that brings an extent.
bool clang_is_array_extent(const char *name);

// ---- Types ----

bool clang_is_named_complex(ShimType type);
// Each shares its size with another format.
bool clang_is_bfloat(ShimType type);
bool clang_is_long_double(ShimType type);
// N for a _BitInt(N), and 0 for any other number.
unsigned clang_stated_width(ShimType type);

#endif
