"""Prints a C program of random gang loops around other loops, which compares each with its serial
twin for few and many rows, both short and long.

The program prints `ok`, or the nests that differ. `--only N` keeps just that nest.
"""

import argparse
import re
from random import Random

LONGEST_PRIVATE = 24
HEAD = """#include <stdio.h>
#include <string.h>

typedef void Nest(int n, int m, long *a, long *b, long *c, long *y, long *total);
"""
MAIN = """
enum { CELLS = 1 << 15 };
static long data[2][4][CELLS];

// With `shared`, the values of the rows lie in `b`, at the starts of the rows.
static int differs(Nest *const pair[2], int n, int m, int shared) {
  long totals[2] = {0, 0};
  for (int k = 0; k < 2; k++) {
    long(*own)[CELLS] = data[k];
    for (int i = 0; i < 4 * CELLS; i++)
      own[i / CELLS][i % CELLS] = (i * 7 + i / 13) % 101;
#pragma acc data copy(own[0:4]) if (k)
    pair[k](n, m, own[0], own[1], own[2], own[shared ? 1 : 3], &totals[k]);
  }
  return totals[0] != totals[1] || memcmp(data[0], data[1], sizeof data[0]);
}

int main(void) {
  static const int sizes[][2] = {{0, 5},    {3, 0},   {1, 9000}, {3, 2100}, {5, 17},  {40, 700},
                                 {63, 520}, {64, 90}, {300, 1},  {700, 24}, {5000, 3}};
  int failures = 0;
  for (size_t i = 0; i < sizeof nests / sizeof *nests; i++)
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
      int n = sizes[s][0], m = sizes[s][1] < nests[i].most ? sizes[s][1] : nests[i].most;
      if (differs(nests[i].pair, n, m, nests[i].may_share && s % 2)) {
        printf("nest %d differs for %d by %d\\n", nests[i].number, n, m);
        failures++;
      }
    }
  if (!failures)
    puts("ok");
}
"""


class Nest:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.construct = random.choice(("parallel", "parallel", "kernels"))
        self.is_crosswise = self.chance(0.3)
        self.is_restricted = self.chance(0.5)
        self.has_members = self.chance(0.25)  # whose values only the device then knows
        self.has_total = self.chance(0.2)
        self.has_private = self.chance(0.2)
        self.inner = random.choice(("", "loop", "loop", "loop vector", "loop vector"))
        self.lines: list[str] = []
        self.write()

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def cell(self, column: str = "j") -> str:
        return f"({column}) * n + i" if self.is_crosswise else f"i * m + {column}"

    def own_value(self) -> str:
        return f"y[{'i' if self.is_crosswise else 'i * (m ? m : 1)'}]"

    def loop(self, body: str, *reductions: str) -> None:
        end = self.random.choice(("m",) * 8 + ("m - i % 2", "(m < i ? m : i)"))
        promise = " independent" if self.construct == "kernels" and self.chance(0.6) else ""
        if self.chance(0.15):
            self.lines.append("if (i % 3 != 1)")
        elif self.chance(0.1):
            self.lines.append("for (int pass = 0; pass < 2; pass++)")
        if self.inner:
            clause = "".join(f" reduction({reduction})" for reduction in reductions)
            self.lines.append(f"#pragma acc {self.inner}{promise}{clause}")
        self.lines.append(f"for (int j = 0; j < {end}; j++) {{ {body} }}")

    def step(self) -> None:
        own, mirrored, value = self.cell(), self.cell("m - 1 - j"), self.own_value()
        source = self.random.choice((f"a[{own}]", f"a[{own}]", f"b[{mirrored}]"))
        kind = self.random.choice(("map", "map", "copy", "sum", "sum", "both", "read", "write"))
        if kind == "map":
            self.loop(f"b[{own}] = (b[{own}] + a[{own}] + s) % 1009;")
        elif kind == "copy":
            self.loop(f"c[{own}] = {source} + j;")
        elif kind == "sum":
            self.loop(f"s += {source}; if (a[{own}] - j > t) t = a[{own}] - j;", "+:s", "max:t")
        elif kind == "both":
            self.loop(f"s += {source}; c[{own}] += i;", "+:s")
        elif kind == "read":
            self.lines.append(f"s += {value};")
        else:
            self.lines.append(f"{value} = s + t;")

    def outer_directive(self) -> str:
        words = [self.construct, "loop", self.random.choice(("", "gang", "gang"))]
        if self.construct == "kernels":
            words.append("independent")
        words.append(self.random.choice(("", "", "", "num_gangs(1)", "num_gangs(3)")))
        words.append(self.random.choice(("", "", "", "vector_length(64)", "num_workers(2)")))
        if self.has_total:
            words.append("reduction(+:sum)")
        return " ".join(["#pragma acc", *words, "present(a, b, c, y)"])

    def write(self) -> None:
        self.lines += ["long sum = 0;", self.outer_directive(), "for (int i = 0; i < n; i++) {"]
        self.lines.append("long s = i, t = -5;")
        if self.has_private:
            self.lines.append(f"long own[{LONGEST_PRIVATE}];")
            self.lines.append(f"for (int j = 0; j < m; j++) own[j] = a[{self.cell()}] + j;")
            self.loop(f"s += own[m - 1 - j] * a[{self.cell()}];", "+:s")
        for _ in range(self.random.choice((1, 1, 2, 2, 3))):
            self.step()
        if self.chance(0.6):
            self.lines.append(f"{self.own_value()} += s + 3 * t + c[{self.cell('m / 2')}] * !!m;")
        self.lines += ["sum += s;"] * self.has_total + ["}", "*total = sum;"]

    def functions(self, number: int) -> str:
        pointer = "long *restrict" if self.is_restricted else "long *"
        parameters = ", ".join(f"{pointer} {name}" for name in "abcy")
        serial = [line for line in self.lines if not line.startswith("#")]
        parallel = self.lines
        if self.has_members:
            parallel = [re.sub(r"\b([nm])\b", r"size.\1", line) for line in parallel]
            parallel.insert(0, "struct { int n, m; } size = {n, m};")
        return "".join(
            "\n".join([f"static void {name}(int n, int m, {parameters}, long *total) {{", *lines])
            + "\n}\n"
            for name, lines in ((f"serial{number}", serial), (f"nest{number}", parallel))
        )

    def entry(self, number: int) -> str:
        most = LONGEST_PRIVATE if self.has_private else 1 << 20
        may_share = int(not self.is_restricted)
        return f"{{{number}, {most}, {may_share}, {{serial{number}, nest{number}}}}},"


def generate(seed: int, numbers: list[int]) -> str:
    nests = {number: Nest(Random(f"{seed} {number}")) for number in numbers}
    return "\n".join(
        [
            HEAD,
            *(nest.functions(number) for number, nest in nests.items()),
            "static const struct { int number, most, may_share; Nest *pair[2]; } nests[] = {",
            *(nest.entry(number) for number, nest in nests.items()),
            "};",
            MAIN,
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--nests", type=int, default=30)
    parser.add_argument("--only", type=int, metavar="N")
    options = parser.parse_args()
    numbers = list(range(options.nests)) if options.only is None else [options.only]
    print(generate(options.seed, numbers), end="")


if __name__ == "__main__":
    main()
