"""Prints a program of random loop nests, which compares each with its serial twin.

The program prints `ok`, or the nests that differ. `--only N` keeps just that nest.
"""

import argparse
from random import Random

from automatic import automatic_code
from declared import declared_nest
from languages import C, Fortran
from sections import array_statements


def generate(language_name: str, seed: int, numbers: list[int]) -> str:
    element = ("int", "double", "long")[seed % 3]
    language = C(element) if language_name == "c" else Fortran(element)
    families = [declared_nest, automatic_code]
    if isinstance(language, Fortran):
        families.append(array_statements)
    return language.program(
        [families[i % len(families)](Random(f"{seed} {i}"), language) for i in numbers]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=("c", "f90"))
    parser.add_argument("seed", type=int)
    parser.add_argument("--nests", type=int, default=30)
    parser.add_argument("--only", type=int, metavar="N")
    options = parser.parse_args()
    numbers = list(range(options.nests)) if options.only is None else [options.only]
    print(generate(options.language, options.seed, numbers), end="")


if __name__ == "__main__":
    main()
