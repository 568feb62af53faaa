"""Writes a program whose gang, worker and vector routines call each other across three files.

    teams.py c|fortran SEED FOLDER

It prints a checksum for each construct, to be compared with those of a build without OpenACC.
Every routine changes the `n` numbers at `a`, and gives one number back in `out`.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

LEVELS = ("seq", "vector", "worker", "gang")
SEQ, VECTOR, WORKER, GANG = range(len(LEVELS))
FILES, ROUTINES, CONSTRUCTS = 3, 12, 10
ROWS, WIDTH, PRIME = 5, 200, 10007


@dataclass
class Routine:
    name: str
    level: int
    file: int


class C:
    suffix = "c"

    def at(self, array: str, index: str) -> str:
        return f"{array}[{index}]"

    def modulo(self, value: str, by: object = PRIME) -> str:
        return f"({value}) % ({by})"

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {self.modulo(value)};\n"

    def directive(self, text: str) -> str:
        return f"#pragma acc {text}\n"

    def loop(self, index: str, count: str, body: str) -> str:
        return f"for (int {index} = 0; {index} < {count}; {index}++) {{\n{body}}}\n"

    def when(self, condition: str, body: str) -> str:
        return f"if ({condition}) {{\n{body}}}\n"

    def leave(self) -> str:
        return "return;\n"

    def call(self, name: str, first: str, count: str, out: str) -> str:
        return f"{name}(a + {first}, {count}, &{out});\n"

    def heading(self, routine: Routine) -> str:
        directive = self.directive(f"routine {LEVELS[routine.level]}")
        return f"{directive}void {routine.name}(long *restrict a, int n, long *out)"

    def routine(self, routine: Routine, body: str) -> str:
        variables = "long s = 1, t, copy[n + 1], few[9], own[n % 4 + 1];\n"
        return f"{self.heading(routine)} {{\n{variables}*out = 0;\n{body}}}\n".replace(
            "RESULT", "*out"
        )

    def file(self, number: int, routines: list[Routine], text: str) -> str:
        known = (self.heading(each) + ";\n" for each in routines if each.file < number)
        return "".join(known) + text

    def program(self, routines: list[Routine], constructs: list[str]) -> str:
        report = "h = 0;\n" + self.loop("i", f"{ROWS * WIDTH}", self.assign("h", "h * 3 + a[i]"))
        report += 'printf("%ld\\n", h);\n'
        fill = self.loop("i", f"{ROWS * WIDTH}", self.assign("a[i]", "i * 31"))
        main = f"int main(void) {{\nstatic long a[{ROWS * WIDTH}];\nlong t = 0, h;\nint n;\n"
        main += fill + "".join(each + report for each in constructs) + "}\n"
        return "#include <stdio.h>\n" + self.file(FILES, routines, main)


class Fortran(C):
    suffix = "f90"

    def __init__(self, has_descriptors: bool) -> None:
        self.has_descriptors = has_descriptors

    def at(self, array: str, index: str) -> str:
        return f"{array}({index})"

    def modulo(self, value: str, by: object = PRIME) -> str:
        return f"mod({value}, {by})"

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {self.modulo(value)}\n"

    def directive(self, text: str) -> str:
        return f"!$acc {text}\n"

    def loop(self, index: str, count: str, body: str) -> str:
        return f"do {index} = 0, {count} - 1\n{body}end do\n"

    def when(self, condition: str, body: str) -> str:
        return f"if ({condition}) then\n{body}end if\n"

    def leave(self) -> str:
        return "return\n"

    def call(self, name: str, first: str, count: str, out: str) -> str:
        return f"call {name}(a({first}:{first} + {count} - 1), {count}, {out})\n"

    def routine(self, routine: Routine, body: str) -> str:
        shape = "0:" if self.has_descriptors else "0:n - 1"
        size = "size(a)" if self.has_descriptors else "n"
        return (
            f"subroutine {routine.name}(a, n, out)\n"
            + self.directive(f"routine {LEVELS[routine.level]}")
            + f"integer :: n, a({shape}), out, s, t, copy(0:{size}), few(0:8), own(0:mod(n, 4))\n"
            + f"integer :: i, j, k, r\ns = 1\nout = 0\n{body.replace('RESULT', 'out')}end\n"
        )

    def uses(self, number: int) -> str:
        return "".join(f"use part{earlier}\n" for earlier in range(number)) + "implicit none\n"

    def file(self, number: int, routines: list[Routine], text: str) -> str:
        return f"module part{number}\n{self.uses(number)}contains\n{text}end\n"

    def program(self, routines: list[Routine], constructs: list[str]) -> str:
        report = "h = 0\n" + self.loop("i", f"{ROWS * WIDTH}", self.assign("h", "h * 3 + a(i)"))
        report += "print '(i0)', h\n"
        fill = self.loop("i", f"{ROWS * WIDTH}", self.assign("a(i)", "i * 31"))
        variables = f"integer :: a(0:{ROWS * WIDTH - 1}), t, h, n, i, j\nt = 0\n"
        body = "".join(each + report for each in constructs)
        return f"{self.uses(FILES)}{variables}{fill}{body}end\n"


class Body:
    """The statements of one routine. `s` is the team's running value, and `t` a temporary."""

    def __init__(self, random: Random, language: C, level: int, earlier: list[Routine]) -> None:
        self.random, self.language, self.level, self.earlier = random, language, level, earlier
        self.element = language.at("a", "i")

    def callee(self, highest: int) -> str:
        return self.random.choice([each.name for each in self.earlier if each.level <= highest])

    def lanes(self, body: str, clauses: str = "", count: str = "n") -> str:
        levels = ("seq",) if self.level == SEQ else ("vector", "vector", "")
        directive = self.language.directive(f"loop {self.random.choice(levels)} {clauses}")
        return directive + self.language.loop("i", count, body)

    def add(self, target: str, value: str) -> str:
        return self.language.assign(target, f"{target} + {value}")

    def map(self) -> str:
        return self.lanes(self.add(self.element, f"s + i * {self.random.randrange(9)}"))

    def unmarked(self) -> str:
        other = self.language.at("a", self.random.choice(("i", "i + 1")))
        return self.language.loop("i", "n - 1", self.add(other, f"{self.element} + s"))

    def reduce(self) -> str:
        return self.lanes(f"s = s + {self.element};\n", "reduction(+:s)") + self.add("s", "0")

    def reverse(self) -> str:
        at = self.language.at
        save = self.lanes(self.language.assign(at("copy", "i"), self.element))
        return save + self.lanes(self.add(self.element, at("copy", "n - 1 - i")))

    def table(self) -> str:
        at = self.language.at
        fill = self.lanes(self.language.assign(at("few", "i"), "s * i"), count="9")
        return fill + self.lanes(self.add(self.element, at("few", self.language.modulo("i", 9))))

    def private(self) -> str:
        at, last = self.language.at, self.language.modulo("n", 4)
        fill = self.language.assign(at("own", "k"), f"{self.element} * k")
        body = self.language.loop("k", f"{last} + 1", fill) + self.add(
            self.element, at("own", last)
        )
        return self.lanes(body, "private(own)")

    def alone(self) -> str:
        first, last = self.language.at("a", "0"), self.language.at("a", "n - 1")
        return self.language.when("n > 0", self.add(first, last) + self.add("s", first))

    def leave(self) -> str:
        return self.language.when(f"{self.language.modulo('s', 5)} == 0", self.language.leave())

    def call(self) -> str:
        first = self.random.choice(("0", "n / 2", "n / 3"))
        callee = self.callee(self.level)
        return self.language.call(callee, first, f"(n - {first})", "t") + self.add("s", "t")

    def call_in_lanes(self) -> str:
        body = self.language.call(self.callee(SEQ), "i", "1", "t") + self.add(self.element, "t")
        return self.lanes(body, "private(t)")

    def pieces(self, level: int) -> str:
        count = self.random.choice((2, 3, 7))
        size = f"(n / {count})"
        body = self.language.call(self.callee(level - 1), f"j * {size}", size, "t")
        body += self.language.when(
            f"{size} > 0", self.add(self.language.at("a", f"j * {size}"), "t")
        )
        directive = self.language.directive(f"loop {LEVELS[level]} private(t)")
        return directive + self.language.loop("j", str(count), body)

    def statement(self) -> str:
        kinds: list[Callable[[], str]] = [self.map, self.unmarked, self.reduce, self.reverse]
        kinds += [self.table, self.private, self.alone, self.leave]
        if self.earlier:
            kinds += [self.call, self.call, self.call, self.call_in_lanes]
        if self.level == WORKER:
            kinds += [lambda: self.pieces(WORKER)] * 4
        text = self.random.choice(kinds)()
        if self.random.random() < 0.15:
            return self.language.loop("r", "2", text)
        return text

    def text(self) -> str:
        if self.level == GANG:
            return self.pieces(GANG)
        statements = "".join(self.statement() for _ in range(self.random.randint(1, 5)))
        return statements + self.language.assign("RESULT", "s")


def construct(random: Random, language: C, routine: Routine) -> str:
    size = language.assign("n", str(random.choice((0, 1, 5, 33, 64, 130, WIDTH))))
    lanes = random.choice(("", "", "vector_length(4)", "vector_length(32)", "vector_length(96)"))
    if routine.level == GANG:
        call = language.call(routine.name, "0", f"n * {ROWS}", "t")
        end = language.directive("end parallel") if isinstance(language, Fortran) else ""
        return size + language.directive(f"parallel copy(a) private(t) {lanes}") + call + end
    kinds = ["parallel loop", "parallel loop gang", "kernels loop independent", "serial loop"]
    if routine.level < WORKER:
        kinds += ["parallel loop gang worker", "parallel loop gang worker num_workers(3)"]
    kind = random.choice(kinds)
    last = language.at("a", f"j * {WIDTH} + {WIDTH - 1}")
    body = language.call(routine.name, f"j * {WIDTH}", "n", "t") + language.assign(last, "t")
    clauses = f"copy(a) private(t) {'' if kind.startswith('serial') else lanes}"
    return size + language.directive(f"{kind} {clauses}") + language.loop("j", str(ROWS), body)


def main() -> None:
    name, seed, folder = sys.argv[1:]
    random = Random(int(seed))
    language = C() if name == "c" else Fortran(has_descriptors=random.random() < 0.5)
    routines: list[Routine] = []
    texts = [""] * FILES
    for number in range(ROUTINES):
        level = (
            random.choice((SEQ, VECTOR, VECTOR, VECTOR, WORKER, WORKER, GANG)) if number else SEQ
        )
        routine = Routine(f"routine{number}", level, number * FILES // ROUTINES)
        body = Body(random, language, level, routines).text()
        texts[routine.file] += language.routine(routine, body)
        routines.append(routine)
    texts = [language.file(number, routines, text) for number, text in enumerate(texts)]
    constructs = [construct(random, language, random.choice(routines)) for _ in range(CONSTRUCTS)]
    for number, text in enumerate([*texts, language.program(routines, constructs)]):
        Path(folder, f"part{number}.{language.suffix}").write_text(text)


if __name__ == "__main__":
    main()
