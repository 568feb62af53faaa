"""Runs programs under the checker, and fails unless they get exactly the findings they expect.

    expect.py FOLDER SOURCE... [FLAG]...

A comment `EXPECT SEVERITY KIND: TEXT` asks for a finding on its line whose report holds TEXT.
"""

import re
import sys
from pathlib import Path

from checking import FINDING_STATUS, Outcome, build_and_run

EXPECTATION = re.compile(r"(?://|!) EXPECT (error|warning) ([a-z-]+): (.*)")


def complaints(text: str, outcome: Outcome) -> list[str]:
    wanted = {
        (number, match[1], match[2]): match[3]
        for number, line in enumerate(text.splitlines(), 1)
        if (match := EXPECTATION.search(line))
    }
    found = {(each.line, each.severity, each.kind): each.report for each in outcome.findings()}
    result = [f"missing {key}" for key in sorted(wanted.keys() - found.keys())]
    result += [f"unexpected {key}" for key in sorted(found.keys() - wanted.keys())]
    for key in sorted(wanted.keys() & found.keys()):
        result += [f"{key} lacks {x!r}" for x in (wanted[key], "help: ") if x not in found[key]]
    has_errors = any(severity == "error" for _, severity, _ in wanted)
    if outcome.is_built and outcome.status != (FINDING_STATUS if has_errors else 0):
        result.append(f"the status is {outcome.status}")
    if not outcome.is_built and not has_errors:
        result.append("it does not build")
    return result


def passes(source: Path, folder: Path, flags: list[str]) -> bool:
    text = source.read_text()
    outcome = build_and_run(source.name, EXPECTATION.sub("", text), folder, ["-acc=check", *flags])
    found = complaints(text, outcome)
    if found:
        print(outcome.messages, *(f"{source.name}: {each}" for each in found), sep="\n")
    return not found


def main() -> int:
    folder, *words = sys.argv[1:]
    sources = [Path(word) for word in words if Path(word).suffix in (".c", ".cpp", ".f90")]
    flags = ["-O2"] + [word for word in words if Path(word) not in sources]
    results = [passes(source, Path(folder), flags) for source in sources]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
