"""Removes one clause or directive at a time from correct programs. Whenever that changes what an
ordinary build does on sim, the checker must report an error."""

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from checking import Outcome, build_and_run

DIRECTIVE = re.compile(
    r"\s*(?:#pragma acc|!\$acc) "
    r"((?:parallel|kernels|serial)(?: loop)?|(?:enter|exit) data|atomic \w+|routine \w+|\w+(?:\S*))"
)
CLAUSE = re.compile(r" \w+(?:\((?:[^()]|\([^()]*\))*\))?")


@dataclass(frozen=True)
class Mutant:
    source: Path
    change: str
    text: str


def without_directive(lines: list[str], number: int, name: str) -> list[str]:
    """A Fortran construct loses its end as well."""
    result = lines.copy()
    result[number] = ""
    indent = lines[number][: len(lines[number]) - len(lines[number].lstrip())]
    for later in range(number + 1, len(lines)):
        if lines[later].startswith(f"{indent}!$acc {name}"):
            break
        if lines[later] == f"{indent}!$acc end {name}":
            result[later] = ""
            break
    return result


def mutants_of(source: Path) -> Iterator[Mutant]:
    lines = source.read_text().splitlines()
    for number, line in enumerate(lines):
        match = DIRECTIVE.match(line)
        if not match or match[1] == "end":
            continue
        where = f"{source.name}:{number + 1}"
        rest = without_directive(lines, number, match[1])
        yield Mutant(source, f"{where} without `{match[1]}`", "\n".join(rest) + "\n")
        for clause in CLAUSE.finditer(line, match.end()):
            shorter = line[: clause.start()] + line[clause.end() :]
            rest = [*lines[:number], shorter, *lines[number + 1 :]]
            yield Mutant(source, f"{where} without `{clause[0].strip()}`", "\n".join(rest) + "\n")


def run(source: Path, text: str, folder: Path, *flags: str) -> Outcome:
    return build_and_run(source.name, text, folder, list(flags))


def verdict(mutant: Mutant, original: Outcome, folder: Path) -> str:
    plain = run(mutant.source, mutant.text, folder)
    if not plain.is_built:
        return "refused by the compiler"
    if (plain.status, plain.output) == (original.status, original.output):
        return "unchanged"
    checked = run(mutant.source, mutant.text, folder, "-acc=check")
    return "caught" if checked.errors() else "missed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to build")
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, help="how many mutants to try (default: all)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    mutants = [mutant for source in sorted(options.sources) for mutant in mutants_of(source)]
    if options.sample:
        mutants = random.Random(options.seed).sample(mutants, options.sample)
    sources = {mutant.source for mutant in mutants}
    originals = {source: run(source, source.read_text(), options.folder) for source in sources}
    counts: Counter[str] = Counter()
    for mutant in mutants:
        result = verdict(mutant, originals[mutant.source], options.folder)
        counts[result] += 1
        print(f"{mutant.change}: {result}", flush=True)
    print(f"{len(mutants)} mutants:", ", ".join(f"{n} {x}" for x, n in sorted(counts.items())))
    are_sound = all(outcome.is_built and outcome.status == 0 for outcome in originals.values())
    return 0 if are_sound and counts["caught"] and not counts["missed"] else 1


if __name__ == "__main__":
    sys.exit(main())
