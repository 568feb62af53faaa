// All that the compiler relies on in flang's output. Read this when moving to another LLVM.
//
// Flang's names are decoded here, and its small shapes are recognised here. Its runtime's entry
// points, with the order of their arguments, are rows in callees.c. Each other reliance is listed
// below, under the file that rests on it. The files are the middle's unless a folder is given.
//
// Symbols
//   front/fortran/syntax.c  The user's name follows the last capital letter of a `_Q` symbol.
//   back/heap.c             The runtime's allocators are in Fortran::runtime::allocatorRegistry.
//   src/kernel              Its entry points of the runtime take the arguments that flang's do.
//
// Descriptors
//   types.c        One is {base, element bytes, version, rank, type, attribute, extra, dimensions,
//                  type's table, lengths}, as in abi/descriptor.h. The last two are there only for
//                  derived and polymorphic types. descriptors.c, measure.c, last_values.c, view.c,
//                  contiguity.c and assignment.c read those fields by position.
//   descriptors.c  A temporary one that is stored once, with a base, never changes.
//   prepare.c      Copies of them claim no alignment.
//   shared_addresses.c  A read of one is shared only where it cannot change.
//   reference.c    A marker's operand comes as a temporary one, filled by insertvalue and a store,
//                  or as a phi or select of that and null. A polymorphic dummy comes as it is.
//   measure.c      An assumed size has an extent of -1.
//   optionals.c    An optional array is described anew in a block of its own, under a test of
//                  ptrtoint(dummy) != 0, and a phi joins that with null. capture.c sees that phi.
//   derived.c      A type's table is a constant global, which a descriptor gets by insertvalue.
//   back/cuf_dummies.c  A dummy that gets a descriptor of its own is copied or indexed as one.
//
// Debug information
//   unit.c         There is one compile unit, and it names the lowered file.
//   types.c        A pointer type means a descriptor. real(10) has 80 bits, real(3) looks like
//                  real(2), both wide characters look alike, and a type's size lacks its padding.
//   variables.c    Extents are artificial variables. An associate name is declared at its
//                  selector's address. A host's optional array is select(present, copy, null).
//   commons.c      A member of a common block is a variable of the block's global, at an offset.
//                  Saved equivalenced variables are declared by each procedure that uses them.
//   function_result.c  An array result is declared, as no argument, at the first parameter.
//   prepare.c      Where a result's size depends on an argument, the caller declares the dummy too,
//                  with the callee's line, at the argument. See construct.c and loops/loops.c too.
//   privatize.c    The locals of a block construct have the scope of the whole procedure.
//   routines.c     A procedure's line is that of its first statement.
//
// Variables and calls
//   association.c  An internal procedure reads its host's table once, as it starts, by loads and
//                  copies at constant offsets.
//   shared_addresses.c  An address is computed once for both sides of a marker.
//   prepare.c      Equivalenced locals are not aligned. An OpenMP region's allocas lie outside its
//                  entry block.
//   exposure.c     An associate name is an address within another object, or one from a
//                  descriptor. `loc` is a ptrtoint.
//   function_result.c  An array result may be built in the variable that it is assigned to.
//   privatize.c    `local` and `local_init` are carried out by flang.
//   privatee.c     An access claims the alignment of its type, and no more.
//   atomics.c      An access may claim less. A complex number is stored one half at a time.
//   simplify.c     `present` compares an address with null. A call that returns a complex number
//                  stands between a stacksave and a stackrestore.
//   openmp.c       A region gets its variables in one record of pointers, a task a copy of that,
//                  with no debug information for what a task shares.
//   back/cuf_dummies.c  A string literal is copied just before the call that it is passed to. A
//                  complex value takes two arguments.
//
// Aliases
//   alias_tags.c   Tags hold within one call only, and dummies are `noalias` and not captured. The
//                  store that fills a `value` dummy is tagged apart from the dummy's uses.
//                  Descriptors have a tag of their own.
//   descriptor_writes.c  A copy of what holds a descriptor is not tagged as data.
//   memory_overlap.c  No array has a scalar member of a scalar variable for an element.
//   exposure.c     Each variable has a tag's node of its own, and all targets lie under one.
//
// Loops and array expressions
//   shifts.c            The loops of `cshift` and `eoshift`, which are wrong for lower bounds
//                       other than 1.
//   array_syntax.c      A temporary is indexed where it is made, and has no declaration. `maxval`
//                       and its kin start from a phi of the first element and a constant.
//   array_reductions.c  The select that is one step of `maxval` or `minval`. places.c reads that of
//                       `maxloc` or `minloc`.
//   array_calls.c       Other intrinsics are calls, whose results are freed through a descriptor.
//   assignment.c        An assignment that may overlap or reallocate is a call, whose source may
//                       be a temporary that is freed at once. Only an allocatable is given by
//                       its own descriptor. lengths.c builds on it.
//   chains.c            A statement with effects reads all of a temporary.
//   stacks.c            `forall` and `where` save what they need on stacks, and read it back in the
//                       same iterations. A temporary that is one has room for all iterations.
//   pieces.c            `cshift` and `eoshift` fill a column with two loops.
//   products.c          `matmul` has its sum outermost.
//   kernels/storage.c   A temporary comes from malloc, and may be tested for null before its free.
//   loops/loops.c       A local has no marked lifetime, so its line says whose it is.
//   loops/arithmetic.c  Only some operations that cannot overflow are marked so.
//   instrument/marks.c  A loop counts its iterations down beside its index.
//   instrument/subscripts.c  An offset is last + (... + (second + first)). A select keeps an extent
//                       from being negative. Both sides of `merge`, `.and.` and `.or.` are run.
//
// None of these functions asks whether the unit is in Fortran: that is for the caller to know.
#ifndef ACCORD_MIDDLE_FLANG_H
#define ACCORD_MIDDLE_FLANG_H

#include "llvm/ir.h"

// ---- Symbols ----

// An external procedure's symbol is its name and an underscore.
const char *flang_external_symbol(const char *name);
// The reverse. A symbol without the underscore is a binding label, and comes back as it is.
const char *flang_external_name(const char *symbol);

typedef struct ModuleVariable {
  const char *module; // a submodule is `ancestor-name`
  const char *name;
} ModuleVariable;

const char *flang_module_symbol(ModuleVariable variable);
const char *flang_module_procedure_symbol(const char *module, const char *name);
// Whether a global belongs to a module, or to one of its procedures.
bool flang_is_in_module(Value global);
// For such a global. False if it is no variable.
bool flang_read_module_variable(Value global, ModuleVariable *variable);
bool flang_is_in_main_program(Value global);
// Whether it is a constant of flang's own making, such as a literal or the table of a type.
bool flang_is_generated_constant(Value global);

// ---- The runtime ----

// Starts the symbols of its entry points.
#define FLANG_RUNTIME "_FortranA"

// What a message calls an entry point; null for any other function.
const char *flang_runtime_name(Value function);
bool flang_is_input_or_output(Value function);
// An entry point's symbol without the last type or kind in it, or null if it ends in neither:
// `SumReal8` gives `SumReal`, and that gives `Sum`.
const char *flang_less_specific_entry(const char *symbol);

// Fields of the types in the module __fortran_type_info.
enum {
  FLANG_TYPE_COMPONENTS = 6,
  FLANG_TYPE_NEEDS_NO_DEFAULTS = 11,
  FLANG_TYPE_NEEDS_NO_DESTRUCTION,
  FLANG_TYPE_NEEDS_NO_FINALIZATION,
  FLANG_TYPE_HAS_NO_DEFINED_ASSIGNMENT,
  FLANG_COMPONENT_GENRE = 1,
  FLANG_COMPONENT_RANK = 4,
  FLANG_COMPONENT_OFFSET = 6,
  FLANG_COMPONENT_TYPE = 8,
  FLANG_COMPONENT_DEFAULT = 11,
  FLANG_GENRE_DATA = 1,
};

// Of a descriptor's code for its type: whether it is an integer, logical, real or complex one.
bool flang_code_is_number(int64_t code);
bool flang_code_is_complex(int64_t code);

// ---- Shapes ----

// The nodes in the tree of alias tags that mean the same in every procedure.
typedef enum FlangTag {
  FLANG_TAG_ANY,
  FLANG_TAG_DESCRIPTORS,
  FLANG_TAG_ANY_DATA,
  FLANG_TAG_TARGETS,
  FLANG_TAG_TEMPORARIES,
} FlangTag;

// A node is {name, parent, 0}, and the root has only a name.
bool flang_tag_is(Value node, FlangTag tag);
Metadata flang_tag_under(Value parent, FlangTag tag);
// For `x > running | (running != running & x == x)`, or the same with `<`, as in a step of `maxval`
// or `maxloc` of reals: the first comparison. Otherwise null.
Value flang_exceeds_or_replaces_nan(Value condition);
// The table of its host's variables that a call passes to an internal procedure, or null.
Value flang_host_table(Value call);
// Whether it is the type of a string's address and length, as one value.
bool flang_is_string(Type type);
// Whether it is the type in which a set of equivalenced variables is kept.
bool flang_is_raw_storage(Type type);

#endif
