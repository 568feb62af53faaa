"""Writes a C program of nests that reread or stride through their data: tiles.py SEED COUNT.

Each runs with sizes that are tiled and sizes that are not, and is compared with its serial twin.
Most sums depend on the order of their steps. Every array ends where its nest stops reading it.
"""

import sys
from dataclasses import dataclass, field
from random import Random

PARAMETERS = "Array c, Array d, Array a, Array b, Array v, int t, int n, int m, int l"
MAIN = """
static unsigned *fill(long count, unsigned seed) {
  unsigned *array = malloc(count * sizeof *array + 1);
  for (long i = 0; i < count; i++)
    array[i] = (i + seed) * 2654435761U >> 7;
  return array;
}

static int differs(const Case *test, int n, int m, int l) {
  int t = test->has_batch ? 2 : 1;
  m = test->has_columns ? m : 1;
  long cells = t * n * m, in_a = t * n * (l > m ? l : m), in_b = m * (l > n ? l : n);
  unsigned *a = fill(in_a, 1), *b = fill(in_b, 2), *v = fill(l + n + m, 3);
  unsigned *c = fill(cells, 4), *d = fill(cells, 5), *e = fill(cells, 4), *f = fill(cells, 5), sum;
#pragma acc data copyin(a[0:in_a], b[0:in_b], v[0:l + n + m]) copy(c[0:cells], d[0:cells])
  sum = test->device(c, d, a, b, v, t, n, m, l);
  int result = sum != test->serial(e, f, a, b, v, t, n, m, l) ||
               memcmp(c, e, cells * sizeof *c) || memcmp(d, f, cells * sizeof *d);
  free(a), free(b), free(v), free(c), free(d), free(e), free(f);
  return result;
}

int main(void) {
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    int n = 330 + rand() % 70, m = 380 + rand() % 70;
    int l = cases[i].has_columns ? 32 + rand() % 9 : 128 + rand() % 200;
    if (differs(&cases[i], n, m, l) || differs(&cases[i], n % 40, m % 70, l % 3 * l / 2)) {
      printf("case %zu differs\\n", i);
      return 1;
    }
  }
  puts("ok");
}"""


@dataclass
class Nest:
    axes: list[str]  # outermost first
    element: str  # the subscript of `c` and `d`
    lines: list[str] = field(default_factory=list)  # of its body
    sums: bool = False


def write_loop(random: Random, index: str, may_turn: bool = True) -> str:
    end = {"h": "t", "i": "n", "j": "m", "k": "l"}[index]
    kind = random.choice(["int", "int", "int", "long"])
    if may_turn and random.random() < 0.1:
        return f"for ({kind} {index} = {end} - 1; {index} >= 0; {index}--)"
    return f"for ({kind} {index} = {random.choice([0, 0, 0, 1, 3]) * (index != 'h')}; {index} < {end}; {index}++)"


def write_term(random: Random, nest: Nest) -> str:
    layer = "h * n * l + " if "h" in nest.axes else ""
    left = random.choice([f"a[{layer}i * l + k]", f"a[{layer}k * n + i]"])
    right = random.choice(["b[k * m + j]", "b[j * l + k]"]) if "j" in nest.axes else "v[k]"
    return random.choice(
        [
            f"{left} * {right}",
            f"{left} * {right}",
            f"({left} ^ v[k]) * {right} + k * i",
            f"{left} / ({right} | 1)",
            f"({left} & 4 ? {right} : v[k + i])",
            f"{left} * {right} * v[i]",
            f"{left} * {right} + v[{left} % n]",
        ]
    )


def add_sweep(random: Random, nest: Nest, may_take_lanes: bool) -> None:
    target = random.choice(["s", "s", f"c[{nest.element}]"])
    term = write_term(random, nest)
    step = random.choice(
        [
            f"{target} += {term};",
            f"{target} = {target} * 3 + {term};",
            f"{target} = {target} * 3 + {term};",
            f"if ({term} < {target}) {target} = {term};",
            f"{{ {target} += {term}; r = r * 5 + {target}; }}",
        ]
    )
    if step.startswith("s +=") and random.random() < 0.7:
        level = random.choice(["", "vector"]) if may_take_lanes else ""
        nest.lines.append(f"#pragma acc loop {level} reduction(+:s)")
    elif random.random() < 0.5:
        nest.lines.append("#pragma acc loop seq")
    nest.lines.append(f"{write_loop(random, 'k')} {step}")


def write_body(random: Random, nest: Nest, may_take_lanes: bool) -> None:
    own, other = f"c[{nest.element}]", f"d[{nest.element}]"
    nest.lines.append(f"unsigned s = {random.choice(['0', '-1', own, 'v[i] * i'])}, r = 1;")
    nest.lines += random.choice([[], [], [f"{own} *= 7;"], [f"if ({other} & 1) {own} = 5;"]])
    if "j" in nest.axes and random.random() < 0.4:
        layer = "h * n * m + " if "h" in nest.axes else ""
        reads = [f"a[{layer}j * n + i]", f"a[{layer}i * m + j]", "b[j * n + i]", "b[i * m + j]"]
        reads = random.choice([reads, [f"a[{nest.element}]", "v[i]", "v[j]", other]])
        nest.lines.append(f"s += {' * 3 + '.join(random.sample(reads, random.randint(1, 4)))};")
    else:
        for _ in range(random.choice([1, 1, 1, 2])):
            add_sweep(random, nest, may_take_lanes)
    endings = [f"{own} += s + r;", f"if (s & 2) {other} = s; else {own} ^= r;", f"{other} = s * r;"]
    nest.lines.append(random.choice(endings))
    if nest.sums:
        nest.lines.append("sum += s;")


def write_directives(random: Random, nest: Nest) -> list[str]:
    """One for each axis, which may be empty."""
    depth, summing = len(nest.axes), " reduction(+:sum)" * nest.sums
    sizes = ", ".join(
        random.choice(["*", "1", "4", "10", "32", "32", "64", "500"]) for _ in nest.axes
    )
    first = random.choice(
        [
            f"parallel loop collapse({depth})",
            f"parallel loop collapse({depth}) num_gangs(3) vector_length(64)",
            f"parallel loop tile({sizes})",
            f"kernels loop independent tile({sizes})",
            "kernels loop",
            "parallel loop",
            "parallel loop gang",
        ]
    )
    directives = [f"{first}{summing}"]
    directives += [
        f"loop{summing}" if first.startswith("parallel") and "(" not in first else ""
    ] * (depth - 1)
    if first.endswith("gang") and depth > 1:
        directives[-1] = f"loop vector{summing}"
    return directives


def write_sum_in_the_middle(random: Random, nest: Nest) -> list[str]:
    """The loop over `k` stands between those over `i` and `j`, as suits a processor."""
    own, loop = f"c[{nest.element}]", write_loop(random, "j")
    other = random.choice([own, own, own, f"d[{nest.element}]"])
    scaling = random.choice([[], ["#pragma acc loop vector", f"{loop} {other} *= 7;"]])
    step = f"{loop} {own} = {own} * 3 + s * {write_term(random, nest)};"
    inner = ["{", "unsigned s = v[k] + i;", "#pragma acc loop vector", step, "}"]
    outer = ["#pragma acc parallel loop gang", write_loop(random, "i")]
    return [*outer, "{", *scaling, "#pragma acc loop seq", write_loop(random, "k"), *inner, "}"]


def write_nest(random: Random, nest: Nest) -> list[str]:
    if nest.axes == ["i", "j"] and random.random() < 0.3:
        return write_sum_in_the_middle(random, nest)
    directives = write_directives(random, nest)
    write_body(random, nest, not any("vector" in text or "tile" in text for text in directives))
    lines = []
    for directive, index in zip(directives, nest.axes, strict=True):
        lines += [f"#pragma acc {directive}"] * bool(directive) + [write_loop(random, index)]
    return [*lines, "{", *nest.lines, "}"]


def write_case(random: Random, number: int) -> str:
    axes = random.choice([["i"], ["i", "j"], ["i", "j"], ["j", "i"], ["h", "i", "j"], ["h", "i"]])
    element = random.choice(["i * m + j", "i * m + j", "j * n + i"]) if "j" in axes else "i"
    nest = Nest(axes, "h * n * m + " * ("h" in axes) + element, sums=random.random() < 0.2)
    lines = ["unsigned sum = 0;", *write_nest(random, nest), "return sum;"]
    parameters = PARAMETERS.replace("Array", random.choice(["Array", "Array restrict"]))
    for name in ("serial", "device"):
        kept = [line for line in lines if name == "device" or not line.startswith("#")]
        print(f"static unsigned {name}{number}({parameters}) {{", *kept, "}", sep="\n")
    return f"{{device{number}, serial{number}, {int('h' in axes)}, {int('j' in axes)}}}"


def main() -> None:
    random, count = Random(int(sys.argv[1])), int(sys.argv[2])
    print("#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>")
    print(f"typedef unsigned *Array;\ntypedef unsigned Nest({PARAMETERS});")
    print("typedef struct { Nest *device, *serial; int has_batch, has_columns; } Case;")
    cases = [write_case(random, number) for number in range(count)]
    print(f"static const Case cases[] = {{{', '.join(cases)}}};{MAIN}")


if __name__ == "__main__":
    main()
