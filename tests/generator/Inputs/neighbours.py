"""Writes a C program of kernels constructs with neighbouring nests: neighbours.py SEED COUNT.

All pointers lead into one array. Each construct runs with many offsets, pitches and sizes, so that
its nests sometimes meet and sometimes do not, and is compared with its serial twin.
"""

import sys
from random import Random

PARAMETERS = "unsigned *x, unsigned *y, unsigned *z, int n, int m, int p, int q"
MAIN = """
enum { ALL = 4096, MIDDLE = 1024, TRIES = 150 };
static unsigned data[ALL], expected[ALL];

static int pick(int a, int b, int c, int d) {
  return (int[]){a, b, c, d}[rand() % 4];
}

static int differs(Case *device, Case *serial) {
  int n = pick(0, 1, 5, 9), m = pick(n, n, 3, 6), p = pick(n, n + 2, 12, 16), q = pick(p, p, 1, -p);
  int x = MIDDLE, y = x + pick(0, 600, 600, rand() % 40), z = pick(x, y, 2400, y + rand() % 40);
  for (int i = 0; i < ALL; i++)
    data[i] = expected[i] = i * 2654435761U;
  serial(expected + x, expected + y, expected + z, n, m, p, q);
#pragma acc data copy(data)
  device(data + x, data + y, data + z, n, m, p, q);
  return memcmp(data, expected, sizeof data) != 0;
}

int main(void) {
  int faults = 0;
  for (size_t number = 0; number < sizeof cases / sizeof *cases; number++)
    for (int try = 0; try < TRIES; try++)
      if (differs(cases[number][0], cases[number][1])) {
        faults += printf("case %zu differs\\n", number);
        break;
      }
  puts(faults ? "wrong" : "ok");
}
"""
SUBSCRIPTS = {
    1: [
        "i",
        "i + 1",
        "n - (int)i",
        "2 * i",
        "i * p",
        "i * p + n",
        "(int)i * q + 1",
        "m * p + i",
        "0",
    ],
    2: ["j * p + i", "j * q + i", "i * p + j", "(j + 1) * p + i", "j * p + 2 * i + 1", "i", "j"],
}


def write_nest(random: Random, depth: int, usual: str) -> str:
    def element() -> str:
        subscript = usual if random.random() < 0.7 else random.choice(SUBSCRIPTS[depth])
        return f"{random.choice('xyz')}[{subscript}]"

    value = " + 3 * ".join(element() for _ in range(random.randint(0, 2))) or "i + 11"
    guard = random.choice(["", "", "", "if (i % 3) ", f"if ({element()} & 4) "])
    kind = random.choice(["int", "int", "long", "unsigned"]) if depth == 1 else "int"
    end = random.choice("nnnm")
    text = f"for ({kind} i = 0; i < {end}; i++) {guard}{element()} = {value} + 1;"
    return f"for (int j = 0; j < m; j++) {text}" if depth == 2 else text


def write_body(random: Random) -> str:
    depth, usual, lines = 0, "", []
    keeps_shape = random.random() < 0.5
    for _ in range(random.randint(2, 5)):
        if not depth or not keeps_shape:
            depth = random.choice([1, 1, 2])
            usual = random.choice(SUBSCRIPTS[depth][:-1])
        before = random.choice(["if (n > 1) ", "if (p != q) ", "y += m; ", *[""] * 9])
        lines.append(f"    {before}{write_nest(random, depth, usual)}\n")
    around = random.choice(["", "", "", "for (int step = 0; step < 2; step++) "])
    return f"  {around}{{\n{''.join(lines)}  }}\n"


def main() -> None:
    random, count = Random(int(sys.argv[1])), int(sys.argv[2])
    print("#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>")
    print(f"typedef void Case({PARAMETERS});")
    for number in range(count):
        body = write_body(random)
        print(f"static void serial{number}({PARAMETERS}) {{\n{body}}}")
        print(f"static void device{number}({PARAMETERS}) {{")
        print(f"#pragma acc kernels present(x[0:1], y[0:1], z[0:1])\n{body}}}")
    pairs = ", ".join(f"{{device{number}, serial{number}}}" for number in range(count))
    print(f"static Case *cases[][2] = {{{pairs}}};{MAIN}")


if __name__ == "__main__":
    main()
