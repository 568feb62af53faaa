// The contract between the front and the middle: the calls that directives are rewritten into.
//
// Markers are external functions named __accord_NAME in C and C++ (extern "C", nothrow) and
// accord_marker_NAME in Fortran (pure, scalars by value). The first argument is the directive's id.
// Every marker carries the directive's own file and line in its debug location.
//
//   open(id)                  starts every directive but `routine`, `cache` and `atomic`
//   value(id, k, int64)       values[k]; a condition is passed as 0 or 1
//   operand(id, k, ...)       operands[k]; see below
//   begin(id)                 follows the last value and operand. A standalone directive acts here.
//   body(id)                  loops only: the first thing in the innermost associated loop's body
//   end(id)                   after the block or loop of a construct
//
// C operand:       (id, k, void *address, void *probe, void *origin, int64 bytes, int rank, ...)
//   For the operand E[lower:length]..., `address` is &E, or null if E is `this` or a call; `probe`
//   is the address of a local `__typeof__(E) *`, whose debug info gives the type; `origin` is &E[0]
//   if rank > 0, else null; `bytes` is sizeof(E) if rank is 0 or the first length is left out, else
//   -1. Three int64 follow per subscript: lower (0 if left out), length (-1 if left out), and the
//   size of one element at that depth. `this` alone is passed as this[0:1], and trailing plain
//   subscripts, as in `errors[x]`, as sections of length 1 in private and reduction clauses only.
// Fortran operand: (id, k, whole, part), both class(*), dimension(..), optional.
//   `whole` is the operand's base and `part` the section, absent if there is none. The call is
//   skipped where it would touch an absent optional argument.
//
// Values and operands of a data directive with an `if` clause are evaluated only if it holds.
// Of a loop's expressions only the sizes in gang, worker and vector are values; the front hands
// them to the enclosing compute directive as num_gangs, num_workers and vector_length where it has
// none and the size is a literal. Other sizes are hints that go unused. The clause has those of
// tile.
//
// Loops keep their text. The middle finds the associated loops as the `depth` innermost loops
// around the body marker. An index that is declared outside its loop is added as an implicit
// private operand of the loop; the index of every other Fortran `do` in a compute construct is
// added as one of that construct. In a combined construct private and reduction go to the loop, and
// the rest of the compute clauses to the compute half. `do concurrent` in a compute construct gets
// a loop directive of its own, with its locality specifiers as clauses.
//
// The indices of `do concurrent` belong to the statement, so they are no operands. Its loop
// directive has `auto` in kernels and `independent` elsewhere. `reduce` leaves the text; `local`
// (private) and `local_init` (firstprivate) stay in it, so that the body works on the compiler's
// own copies.
//
// atomic: atomic(id, address) ... end(id) enclose the statement or pair of statements. The address
//   of x is computed once (a pointer in C; `associate`, and loc() as an int64, in Fortran) and each
//   occurrence of x goes through it. In C, `expr` is evaluated before the first marker wherever
//   that keeps the meaning. An `if` clause is met by doing the operation atomically either way.
//
// declare: inside a function it is a data construct whose begin stands before the first executable
//   statement; in C a cleanup attribute calls end(id) from a helper that takes a pointer, which is
//   the marker leave(int *id_variable), and in Fortran the middle ends it at each return. A global
//   one stands alone in a generated function named accord_declare_ID, which the middle makes a
//   constructor; Fortran adds the module's name. So does an `update` at file scope in C, which is
//   not marked global.
//
// routine: leaves no call. Directive.routine names the function; an unnamed one in C or C++ becomes
//   __attribute__((annotate("accord.routine.ID"))) on the declaration that follows. In C++ a named
//   one becomes the same on the declarations that the name means, if the front can find them, and
//   those that the name in clause K, a `bind`, means get "accord.bind.ID.K".
#ifndef ACCORD_FRONT_MARKERS_H
#define ACCORD_FRONT_MARKERS_H

#define MARKER_PREFIX_C "__accord_"
#define MARKER_PREFIX_FORTRAN "accord_marker_"
#define MARKER_ROUTINE_ANNOTATION "accord.routine."
#define MARKER_BIND_ANNOTATION "accord.bind."
#define MARKER_DECLARE_FUNCTION "accord_declare_"

#endif
