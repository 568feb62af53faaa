"""Writes a program of random kernels whose private arrays have sizes that only the run knows.

usage: sizes.py c|f90 SEED KERNELS

Each kernel has a serial twin, and both run at many sizes. All values are small whole numbers, so
the results must be equal.
"""

import sys
from dataclasses import dataclass
from random import Random

CELLS = 67
MOST = 40
# Arguments, a variable with a device copy, and a member of another.
SIZES = ["n", "m", "global", "deck.size"]
TYPES = {"double": "real(8)", "float": "real", "int": "integer", "short": "integer(2)"}


@dataclass
class Array:
    name: str
    kind: str
    size: str
    extra: int  # elements beyond the size
    columns: str | None
    is_declared: bool  # with the largest size, as a constant
    lower: int  # in Fortran

    def length(self) -> str:
        return f"{self.size} + {self.extra}"

    def room(self) -> str:
        return str(MOST + self.extra) if self.is_declared else self.length()


class Language:
    """Spells statements. Subscripts count from 0, and loops exclude their end."""

    def __init__(self, is_fortran: bool):
        self.is_fortran = is_fortran

    def element(self, array: Array, row: str, column: str = "0") -> str:
        if self.is_fortran:
            return f"{array.name}({row} + {array.lower}{f', {column}' * bool(array.columns)})"
        return f"{array.name}{f'[{column}]' * bool(array.columns)}[{row}]"

    def loop(self, index: str, end: str, body: str, step: int = 1) -> str:
        if self.is_fortran:
            ends = f"0, {end} - 1" if step > 0 else f"{end} - 1, 0"
            return f"do {index} = {ends}, {step}\n{body}end do\n"
        if step > 0:
            return f"for (int {index} = 0; {index} < {end}; {index} += {step}) {{\n{body}}}\n"
        return f"for (int {index} = {end} - 1; {index} >= 0; {index}--) {{\n{body}}}\n"

    def branch(self, condition: str, body: str) -> str:
        if self.is_fortran:
            return f"if ({condition}) then\n{body}end if\n"
        return f"if ({condition}) {{\n{body}}}\n"

    def remainder(self, value: str, divisor: str) -> str:
        if self.is_fortran:
            return f"mod(int({value}), {divisor})"
        return f"((int)({value}) % ({divisor}))"

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {self.remainder(value, '997')}{';' * (not self.is_fortran)}\n"

    def declare(self, array: Array) -> str:
        if self.is_fortran:
            bounds = f"{array.lower}:{array.room()} + {array.lower - 1}"
            columns = f", 0:{array.columns}" * bool(array.columns)
            return f"{TYPES[array.kind]} :: {array.name}({bounds}{columns})\n"
        columns = f"[{array.columns} + 1]" * bool(array.columns)
        return f"{array.kind} {array.name}{columns}[{array.room()} + 1];\n"


class Kernel:
    def __init__(self, language: Language, random: Random):
        self.language, self.random = language, random
        sizes = random.sample(SIZES, random.choice([1, 1, 2, 3]))
        self.arrays = [self.new_array(f"a{i}", sizes) for i in range(random.randint(1, 3))]
        self.body = "".join(self.fill(array) for array in self.arrays)
        self.body += "".join(self.use() for _ in range(random.randint(1, 3)))

    def new_array(self, name: str, sizes: list[str]) -> Array:
        random = self.random
        return Array(
            name,
            random.choice(list(TYPES)),
            random.choice(sizes),
            random.choice([0, 0, 1, 2]),
            random.choice(sizes) if random.random() < 0.2 else None,
            random.random() < 0.2,
            random.choice([1, 1, 0, -2]),
        )

    def over(self, array: Array, body: str, step: int = 1) -> str:
        body = self.language.loop("s", array.length(), body, step)
        return self.language.loop("t", f"{array.columns} + 1", body) if array.columns else body

    def fill(self, array: Array) -> str:
        value = f"i + 3*s + {self.random.randint(0, 9)}" + " + 5*t" * bool(array.columns)
        statement = self.language.assign(self.language.element(array, "s", "t"), value)
        return self.over(array, statement, self.random.choice([1, 1, -1]))

    def add(self, value: str) -> str:
        return self.language.assign("total", f"3*total + {value}")

    def use(self) -> str:
        say, array = self.language, self.random.choice(self.arrays)
        here, last = say.element(array, "s", "t"), f"{array.length()} - 1"
        mirrored = say.assign(here, f"{here} + {say.element(array, f'{last} - s')}")
        triangle = say.loop(
            "s", array.length(), say.loop("t", "s", self.add(say.element(array, "t")))
        )
        by_data = say.element(array, say.remainder("total", array.length()))
        choices = [
            self.over(array, self.add(here), self.random.choice([1, 2, -1])),
            self.over(array, mirrored + self.add(here)),
            self.over(array, say.branch(f"{here} > total", self.add(here))),
            say.branch("i > 30", self.over(array, self.add(here))),
            triangle,
            say.branch(f"{array.length()} > 0", self.add(by_data)),
            self.over(array, self.add(f"weigh({say.remainder(here, '7')})")),
        ]
        return self.random.choice(choices)

    def text(self, name: str, directive: str) -> str:
        declarations = "".join(self.language.declare(array) for array in self.arrays)
        if not self.language.is_fortran:
            return (
                f"static void {name}(int n, int m, int *out) {{\n"
                + f"#pragma acc {directive} copyout(out[0:{CELLS}])\n" * bool(directive)
                + f"for (int i = 0; i < {CELLS}; i++) {{\n{declarations}int total = i;\n"
                + f"{self.body}out[i] = total;\n}}\n}}\n"
            )
        names = ", ".join(array.name for array in self.arrays)
        return (
            f"subroutine {name}(n, m, out)\ninteger :: n, m, out(0:{CELLS - 1}), i, s, t, total\n"
            + declarations
            + f"!$acc {directive} private(total, {names})\n" * bool(directive)
            + f"do i = 0, {CELLS - 1}\ntotal = i\n{self.body}out(i) = total\n"
            + "end do\nend subroutine\n"
        )


C_PROGRAM = """#include <stdio.h>
#include <string.h>
int global;
struct {{ double unused; int size; }} deck;
#pragma acc declare create(global, deck)
#pragma acc routine seq
static int weigh(int x) {{
int own[global + 1], sum = 0;
for (int s = 0; s <= global; s++) own[s] = x + s;
for (int s = 0; s < global; s++) sum += own[s] * own[s + 1] % 11;
return sum;
}}
{kernels}
int main(void) {{
static const int sizes[][4] = {{{sizes}}};
int got[{cells}], wanted[{cells}];
for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {{
int n = sizes[i][0], m = sizes[i][1];
global = sizes[i][2], deck.size = sizes[i][3];
#pragma acc update device(global, deck)
{calls}}}
puts("ok");
}}"""
C_CALL = """kernel{0}(n, m, got), twin{0}(n, m, wanted);
if (memcmp(got, wanted, sizeof got)) return printf("kernel {0}, sizes %zu\\n", i);
"""

FORTRAN_PROGRAM = """module cases
implicit none
type settings
real(8) :: unused
integer :: size
end type
type(settings) :: deck
integer :: global
!$acc declare create(global, deck)
contains
integer function weigh(x)
!$acc routine seq
integer :: x, s, own(0:global)
do s = 0, global
own(s) = x + s
end do
own(1:) = mod(own(1:)*own(:global - 1), 11)
weigh = sum(own(1:))
end function
{kernels}end module
use cases
integer :: got({cells}), wanted({cells}), i, n, m
integer, parameter :: sizes(*) = [{sizes}]
do i = 1, size(sizes), 4
n = sizes(i); m = sizes(i + 1); global = sizes(i + 2); deck%size = sizes(i + 3)
!$acc update device(global, deck)
{calls}end do
print '(a)', 'ok'
end"""
FORTRAN_CALL = """call kernel{0}(n, m, got); call twin{0}(n, m, wanted)
if (any(got /= wanted)) print *, 'kernel {0}, sizes', i
"""
DIRECTIVES = ["parallel loop gang vector"] * 3 + [
    "parallel loop",
    "parallel loop gang",
    "serial loop",
]


def main() -> None:
    language = Language(sys.argv[1] == "f90")
    random, count = Random(int(sys.argv[2])), int(sys.argv[3])
    kernels = ""
    for number in range(count):
        kernel = Kernel(language, random)
        kernels += kernel.text(f"kernel{number}", random.choice(DIRECTIVES))
        kernels += kernel.text(f"twin{number}", "")
    rows = [[size] * len(SIZES) for size in [*range(11), MOST]]
    rows += [[random.randint(0, 9) for _ in SIZES] for _ in range(12)]
    ends = ("", "") if language.is_fortran else ("{", "}")
    sizes = ", ".join(", ".join(map(str, row)).join(ends) for row in rows)
    program, call = (FORTRAN_PROGRAM, FORTRAN_CALL) if language.is_fortran else (C_PROGRAM, C_CALL)
    if language.is_fortran:
        kernels = kernels.replace("deck.size", "deck%size")
    calls = "".join(call.format(number) for number in range(count))
    print(program.format(kernels=kernels, sizes=sizes, calls=calls, cells=CELLS))


if __name__ == "__main__":
    main()
