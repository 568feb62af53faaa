"""How C and Fortran spell the few things that generated programs are made of."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import Enum, auto

ROW = 160
SIZE = ROW * ROW
ARRAYS = ("a", "b", "c")
RESULTS = 16
# Every case runs with each of these: three trip counts n, m and p, a step q, and the distance
# `shift` between overlapping arrays. No product of trip counts, each plus 2, exceeds 4,000.
RUNS = (
    (0, 3, 2, 1, 0),
    (1, 1, 1, 2, 1),
    (5, 0, 3, 3, SIZE),
    (4, 3, 0, 1, 2),
    (7, 5, 3, 2, SIZE),
    (139, 3, 2, 1, 1),
    (131, 2, 1, 3, SIZE),
    (3, 150, 2, 2, 7),
    (2, 3, 133, 1, SIZE),
    (9, 33, 5, 1, 40),
)


class Storage(Enum):
    """How a case gets at its arrays."""

    SEPARATE = auto()  # restrict pointers; explicit-shape dummies
    DESCRIBED = auto()  # plain pointers; assumed-shape dummies
    OVERLAPPING = auto()  # pointers, of which b may lie within a
    MEMBERS = auto()  # of a struct; allocatable, of a derived type
    UNMAPPED = auto()  # pointers in no data clause; allocatables


@dataclass
class Case:
    """The body of one function. Its twin is the same without the directives."""

    storage: Storage
    rank: int = 1
    variables: dict[str, str] = field(default_factory=dict)  # name: type
    lengths: dict[str, int] = field(default_factory=dict)  # of those that are arrays
    lines: list[str] = field(default_factory=list)

    def add(self, *lines: str) -> None:
        self.lines += [line for line in lines if line]

    def declare(self, stem: str, kind: str, length: int = 0) -> str:
        name = f"{stem}{len(self.variables)}"
        self.variables[name] = kind
        if length:
            self.lengths[name] = length
        return name

    def array(self, name: str, language: "Language") -> str:
        return f"v{language.member}{name}" if self.storage is Storage.MEMBERS else name


class Language(ABC):
    """Integer expressions with + - * / < > == and `min` and `max` are common to both."""

    sentinel: str
    member: str
    end_loop: str
    end_if: str
    leave: str
    index_types: tuple[str, ...]
    operators: tuple[str, ...]

    def __init__(self, element: str) -> None:
        self.element_type = element

    def directive(self, *words: str) -> str:
        return " ".join([self.sentinel, *filter(None, words)])

    def function(self, name: str, case: Case, with_directives: bool) -> str:
        lines = self.definition(name, case)
        return "\n".join(
            line for line in lines if with_directives or not line.startswith(self.sentinel)
        )

    @abstractmethod
    def assign(self, target: str, value: str) -> str: ...
    @abstractmethod
    def element(self, array: str, *subscripts: str) -> str: ...
    @abstractmethod
    def section(self, array: str, length: int) -> str: ...
    @abstractmethod
    def convert(self, value: str, kind: str) -> str: ...
    @abstractmethod
    def binary(self, operator: str, first: str, second: str) -> str: ...
    @abstractmethod
    def spell(self, operator: str) -> str: ...
    @abstractmethod
    def loop(self, index: str, first: str, last: str, step: str, strict: bool) -> str: ...
    @abstractmethod
    def begin_if(self, condition: str) -> str: ...
    @abstractmethod
    def block(self, construct: str) -> tuple[str, str]: ...
    @abstractmethod
    def definition(self, name: str, case: Case) -> list[str]: ...
    @abstractmethod
    def program(self, cases: list[Case]) -> str: ...

    def twins(self, cases: list[Case]) -> str:
        return "\n\n".join(
            self.function(f"{name}{number}", case, name == "nest")
            for number, case in enumerate(cases)
            for name in ("nest", "twin")
        )


class C(Language):
    sentinel = "#pragma acc"
    member = "."
    end_loop = end_if = "}"
    leave = "break;"
    index_types = ("int", "int", "long", "short", "unsigned", "size_t")
    operators = ("+", "*", "max", "min", "&", "|", "^", "&&", "||")

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {value};"

    def element(self, array: str, *subscripts: str) -> str:
        return array + "".join(f"[{subscript}]" for subscript in subscripts)

    def section(self, array: str, length: int) -> str:
        return f"{array}[0:{length}]"

    def convert(self, value: str, kind: str) -> str:
        return f"({kind})({value})"

    def binary(self, operator: str, first: str, second: str) -> str:
        if operator in ("max", "min"):
            return f"{operator}({first}, {second})"
        return f"(({first}) {operator} ({second}))"

    def spell(self, operator: str) -> str:
        return operator

    def loop(self, index: str, first: str, last: str, step: str, strict: bool) -> str:
        down = step.startswith("-")
        test = f"{'>' if down else '<'}= {last}"
        if strict:
            test = f"> {last} - 1" if down else f"< {last} + 1"
        advance = {"1": "++", "-1": "--"}.get(step, f" -= {step[1:]}" if down else f" += {step}")
        return f"for ({index} = {first}; {index} {test}; {index}{advance}) {{"

    def begin_if(self, condition: str) -> str:
        return f"if ({condition}) {{"

    def block(self, construct: str) -> tuple[str, str]:
        return "{", "}"

    def definition(self, name: str, case: Case) -> list[str]:
        qualifier = "restrict " if case.storage is Storage.SEPARATE else ""
        shape = "(*{})[ROW]" if case.rank == 2 else "*{}"
        gap = "shift" if case.storage is Storage.OVERLAPPING else "SIZE"
        starts = [f"(void *)(pool + {offset})" for offset in ("0", gap, "2 * SIZE")]
        pointers = [f"element {shape.format(qualifier + array)}" for array in ARRAYS]
        lines = [
            f"static void {name}(element *pool, long *r, int n, int m, int p, int q, int shift) {{"
        ]
        mapping = self.directive("data copy(pool[0:3 * SIZE])")
        if case.storage is Storage.MEMBERS:
            lines.append(f"struct {{ {'; '.join(pointers)}; }} v = {{{', '.join(starts)}}};")
            length = "ROW" if case.rank == 2 else "SIZE"
            sections = ", ".join(f"v.{array}[0:{length}]" for array in ARRAYS)
            mapping = self.directive(f"data copyin(v) copy({sections})")
        else:
            lines += [f"{pointer} = {start};" for pointer, start in zip(pointers, starts)]
        for variable, kind in case.variables.items():
            length = f"[{case.lengths[variable]}]" if variable in case.lengths else ""
            lines.append(f"{kind} {variable}{length};")
        if case.storage is not Storage.UNMAPPED:
            lines.append(mapping)
        return [*lines, "{", *case.lines, "}", "}"]

    def program(self, cases: list[Case]) -> str:
        runs = ", ".join("{" + ", ".join(map(str, run)) + "}" for run in RUNS)
        calls = "\n".join(f"  compare({i}, nest{i}, twin{i});" for i in range(len(cases)))
        return f"""\
#include <stdio.h>
#include <string.h>
#define min(x, y) ((x) < (y) ? (x) : (y))
#define max(x, y) ((x) > (y) ? (x) : (y))
enum {{ ROW = {ROW}, SIZE = {SIZE} }};
typedef {self.element_type} element;
typedef int logical;

{self.twins(cases)}

typedef void Case(element *, long *, int, int, int, int, int);
static int failures;

static void compare(int number, Case *nest, Case *twin) {{
  static const int runs[][5] = {{{runs}}};
  static element pools[2][3 * SIZE];
  for (int run = 0; run < {len(RUNS)}; run++) {{
    const int *v = runs[run];
    long results[2][{RESULTS}] = {{{{0}}}};
    for (int i = 0; i < 3 * SIZE; i++)
      pools[0][i] = pools[1][i] = (i * 7919 + run * 31) % 1009;
    nest(pools[0], results[0], v[0], v[1], v[2], v[3], v[4]);
    twin(pools[1], results[1], v[0], v[1], v[2], v[3], v[4]);
    int arrays = memcmp(pools[0], pools[1], sizeof pools[0]);
    if (arrays || memcmp(results[0], results[1], sizeof results[0])) {{
      printf("nest%d differs in its %s in run %d\\n", number, arrays ? "arrays" : "scalars", run);
      failures++;
      return;
    }}
  }}
}}

int main(void) {{
{calls}
  if (!failures)
    puts("ok");
  return failures != 0;
}}
"""


FORTRAN_TYPES = {
    "short": "integer(2)",
    "int": "integer(4)",
    "long": "integer(8)",
    "float": "real(4)",
    "double": "real(8)",
    "logical": "logical",
}
FORTRAN_OPERATORS = {"%": "mod", "&": "iand", "|": "ior", "^": "ieor", "&&": ".and.", "||": ".or."}


class Fortran(Language):
    sentinel = "!$acc"
    member = "%"
    end_loop = "end do"
    end_if = "end if"
    leave = "exit"
    index_types = ("int", "int", "long", "short")
    operators = (*C.operators, ".eqv.", ".neqv.")

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {value}"

    def element(self, array: str, *subscripts: str) -> str:
        return f"{array}({', '.join(reversed(subscripts))})"

    def section(self, array: str, length: int) -> str:
        return array

    def convert(self, value: str, kind: str) -> str:
        family, size = FORTRAN_TYPES[kind].rstrip(")").split("(")
        return f"{'int' if family == 'integer' else family}({value}, {size})"

    def binary(self, operator: str, first: str, second: str) -> str:
        spelling = self.spell(operator)
        if spelling.isalpha():
            return f"{spelling}({first}, {second})"
        return f"(({first}) {spelling} ({second}))"

    def spell(self, operator: str) -> str:
        return FORTRAN_OPERATORS.get(operator, operator)

    def loop(self, index: str, first: str, last: str, step: str, strict: bool) -> str:
        return f"do {index} = {first}, {last}" + ("" if step == "1" else f", {step}")

    def begin_if(self, condition: str) -> str:
        return f"if ({condition}) then"

    def block(self, construct: str) -> tuple[str, str]:
        return "", self.directive("end", construct)

    def definition(self, name: str, case: Case) -> list[str]:
        kind = FORTRAN_TYPES[self.element_type]
        bounds = "0:row - 1, 0:row - 1" if case.rank == 2 else "0:total - 1"
        shape = "[row, row]" if case.rank == 2 else "[total]"
        colons = ", ".join(":" * case.rank)
        parts = [f"pool({i} * total + 1:{i + 1} * total)" for i in range(len(ARRAYS))]
        arrays = [case.array(array, self) for array in ARRAYS]
        head = [
            f"subroutine {name}(pool, r, n, m, p, q, shift)",
            f"{kind}, target :: pool(3 * total)",
            f"integer(8) :: r(0:{RESULTS - 1})",
            "integer :: n, m, p, q, shift",
        ]
        variables = [
            f"{FORTRAN_TYPES[kind]} :: {variable}"
            + (f"(0:{case.lengths[variable] - 1})" if variable in case.lengths else "")
            for variable, kind in case.variables.items()
        ]
        pointers = [f"{kind}, pointer, dimension({colons}) :: a, b, c"]
        if case.storage is Storage.OVERLAPPING:
            parts[1] = "pool(shift + 1:shift + total)"
        aims = [f"{array}({bounds}) => {part}" for array, part in zip(arrays, parts)]
        if case.storage is Storage.OVERLAPPING:
            body = [self.directive("data copy(pool)"), *case.lines, self.directive("end data")]
            return [*head, *pointers, *variables, *aims, *body, "end subroutine"]
        if case.storage in (Storage.SEPARATE, Storage.DESCRIBED):
            dummy = bounds if case.storage is Storage.SEPARATE else colons.replace(":", "0:")
            call = [*head, *pointers, *aims, "call inner(a, b, c, n, m, p, q)", "contains"]
            inner = [
                "subroutine inner(a, b, c, n, m, p, q)",
                f"{kind}, dimension({dummy}) :: a, b, c",
                "integer :: n, m, p, q",
            ]
            return [*call, *inner, *variables, *case.lines, "end subroutine", "end subroutine"]
        owners = [f"{kind}, allocatable, dimension({colons}) :: a, b, c"]
        body = case.lines
        if case.storage is Storage.MEMBERS:
            owners = ["type fields", *owners, "end type", "type(fields) :: v"]
            mapping = self.directive("data copyin(v) copy(v%a, v%b, v%c)")
            body = [mapping, *body, self.directive("end data")]
        fill = [
            f"allocate({x}({bounds}), source=reshape({y}, {shape}))" for x, y in zip(arrays, parts)
        ]
        empty = [f"{part} = reshape({array}, [total])" for array, part in zip(arrays, parts)]
        return [*head, *owners, *variables, *fill, *body, *empty, "end subroutine"]

    def program(self, cases: list[Case]) -> str:
        runs = ", ".join(str(number) for run in RUNS for number in run)
        calls = "\n".join(f"  call compare({i}, nest{i}, twin{i})" for i in range(len(cases)))
        return f"""\
module cases
implicit none
integer, parameter :: row = {ROW}, total = {SIZE}
integer :: failures = 0
contains
{self.twins(cases)}

subroutine compare(number, nest, twin)
  integer :: number, run, i, v(5)
  procedure(twin0) :: nest, twin
  integer, parameter :: runs(5, {len(RUNS)}) = reshape([{runs}], [5, {len(RUNS)}])
  {FORTRAN_TYPES[self.element_type]}, save, target :: pools(3 * total, 2)
  integer(8) :: results({RESULTS}, 2)
  do run = 0, {len(RUNS) - 1}
    v = runs(:, run + 1)
    results = 0
    do i = 1, 3 * total
      pools(i, :) = mod(i * 7919 + run * 31, 1009)
    end do
    call nest(pools(:, 1), results(:, 1), v(1), v(2), v(3), v(4), v(5))
    call twin(pools(:, 2), results(:, 2), v(1), v(2), v(3), v(4), v(5))
    if (all(pools(:, 1) == pools(:, 2)) .and. all(results(:, 1) == results(:, 2))) cycle
    print '(a, i0, 3a, i0)', 'nest', number, ' differs in its ', &
      merge('scalars', 'arrays ', all(pools(:, 1) == pools(:, 2))), ' in run ', run
    failures = failures + 1
    return
  end do
end subroutine
end module

program generated
  use cases
{calls}
  if (failures > 0) stop 1
  print '(a)', 'ok'
end program
"""
