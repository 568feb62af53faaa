"""Writes a C program of random nests with atomic updates, each compared with its serial twin."""

import argparse
from math import prod
from random import Random

SCHEDULES = (
    ("",), ("gang",), ("gang vector",), ("gang worker",), ("", ""), ("", "seq"), ("gang", "vector"),
    ("gang", "worker"), ("gang worker", "vector"), ("gang vector", "seq"), ("", "", ""),
    ("gang", "worker", "vector"), ("gang", "seq", "vector"), ("gang", "vector", "seq"),
)  # fmt: skip
CONSTRUCTS = ("parallel", "parallel", "kernels", "parallel num_gangs(3)", "parallel num_gangs(1)")
TYPES = ("int", "unsigned", "long", "float", "double")
BINS = (1, 2, 33, 1000, 6000, 12000, 30000, 60000)
TRIPS = {
    1: [(0,), (1,), (700,), (40000,)],
    2: [(3, 4000), (900, 37), (50, 0)],
    3: [(2, 3, 999), (170, 5, 41)],
}

PRELUDE = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { ROOM = 150000 };
#define DATA(T) struct { T a[ROOM], b[ROOM], c[ROOM], own[ROOM], other[ROOM], seen[ROOM], s; }
#define PARAMETERS(T) T *a, T *b, T *c, T *own, T *same, T *seen, T *s, int n0, int n1, int n2
#define ARGUMENTS(d, same) d->a, d->b + 7, d->c, d->own, d->same, d->seen, &d->s
#define TEST(number, T, same, ...) { \\
  DATA(T) *got = calloc(2, sizeof *got), *wanted = got + 1; \\
  for (int i = 0; i < ROOM; i++) \\
    got->a[i] = got->b[i] = got->c[i] = got->own[i] = got->other[i] = i % 5; \\
  *wanted = *got; \\
  serial##number(ARGUMENTS(wanted, same), __VA_ARGS__); \\
  nest##number(ARGUMENTS(got, same), __VA_ARGS__); \\
  if (memcmp(got, wanted, sizeof *got)) \\
    wrong = printf("nest %d differs\\n", number); \\
  free(got); \\
}
"""


class Nest:
    """One construct. Its sums of reals are exact, so that their order does not show."""

    def __init__(self, random: Random):
        self.random = random
        self.type = random.choice(TYPES)
        self.schedules = random.choice(SCHEDULES)
        self.trips = random.choice(TRIPS[len(self.schedules)])
        self.cells = prod(max(trips, 1) for trips in self.trips)  # each depth owns so many
        kinds = [("+", "-")] + [("&",), ("|",), ("^",)] * (self.type not in ("float", "double"))
        self.operators = {name: random.choice(kinds[:1] + kinds) for name in ("a", "b", "m", "s")}
        self.bins = {name: random.choice(BINS) for name in "abm"}
        self.has_cells = random.random() < 0.5

    def cell(self, depth: int) -> str:
        """An element that belongs to one iteration of the loop at this depth."""
        cell = "i0"
        for inner in range(1, depth + 1):
            cell = f"({cell}) * n{inner} + i{inner}"
        return f"{self.cells * depth} + {cell}"

    def update(self, depth: int) -> list[str]:
        name = self.random.choice("aabms" + "oo" * self.has_cells)
        key = f"({self.cell(depth)}) * {self.random.choice((1, 7919, 40503))}L"
        if name == "o":
            target, operator = f"own[{self.cell(self.random.randint(0, depth))}]", "+"
        else:
            index = (
                f"[{key} % {self.bins.get(name)} - {self.random.choice((0, 7)) * (name == 'b')}]"
            )
            target = {"s": "*s", "m": f"m.values{index}"}.get(name, name + index)
            operator = self.random.choice(self.operators[name])
        lines = ["#pragma acc atomic update", f"{target} {operator}= ({self.type})({key} % 13);"]
        if self.random.random() < 0.3:
            return [f"if ({key} % 3) {{", *lines, "}"]
        return lines

    def statements(self, depth: int) -> list[str]:
        lines = []
        for _ in range(self.random.randint(depth == len(self.schedules) - 1, 3)):
            if self.has_cells and self.random.random() < 0.3:
                cell = self.cell(depth)
                uses = (f"seen[{cell}] += same[{cell}];", f"same[{cell}] = {depth};")
                lines.append(self.random.choice(uses))
            else:
                lines += self.update(depth)
        return lines

    def loop(self, depth: int) -> list[str]:
        schedule = self.schedules[depth]
        lines = [
            f"#pragma acc loop {schedule}{'' if schedule == 'seq' else ' independent'}",
            f"for (int i{depth} = 0; i{depth} < n{depth}; i{depth}++) {{",
        ]
        is_tight = self.random.random() < 0.3
        if depth + 1 == len(self.schedules):
            return [*lines, *self.statements(depth), "}"]
        before, after = ([], []) if is_tight else (self.statements(depth), self.statements(depth))
        return [*lines, *before, *self.loop(depth + 1), *after, "}"]

    def functions(self, number: int) -> list[str]:
        cells = self.cells * len(self.trips)
        body = [
            f"struct {{ int size; {self.type} *values; }} m = {{0, c}};",
            "#pragma acc data copyin(m) copy(m.values[0:ROOM], seen[0:ROOM], s[0:1])",
            f"#pragma acc data copy(own[0:{cells}]) copy(same[0:{cells}])",
            f"#pragma acc data copy(a[0:{self.bins['a']}], b[-7:{self.bins['b'] + 7}])",
            f"#pragma acc {self.random.choice(CONSTRUCTS)}",
            *self.loop(0),
        ]
        serial = [line for line in body if not line.startswith("#")]
        head = f"{number}(PARAMETERS({self.type})) {{"
        return [f"static void nest{head}", *body, "}", f"static void serial{head}", *serial, "}"]

    def test(self, number: int) -> str:
        trips = ", ".join(map(str, (*self.trips, 0, 0)[:3]))
        return f"TEST({number}, {self.type}, {self.random.choice(('own', 'other'))}, {trips})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--nests", type=int, default=20)
    options = parser.parse_args()
    random = Random(options.seed)
    nests = [Nest(random) for _ in range(options.nests)]
    print(PRELUDE)
    for number, nest in enumerate(nests):
        print(*nest.functions(number), sep="\n")
    print("int main(void) {\nint wrong = 0;")
    print(*(nest.test(number) for number, nest in enumerate(nests)), sep="\n")
    print('puts(wrong ? "failed" : "ok");\n}')


if __name__ == "__main__":
    main()
