"""Runs the broken and the mended example of each page of `accord explain`.

pages.py FOLDER FINDING.H
"""

import re
import subprocess
import sys
from pathlib import Path

from checking import build_and_run

KIND = re.compile(r'X\(\w+, "([a-z-]+)"')
EXAMPLE = re.compile(r"^## (Broken|Mended)\n.*?```(\w+)\n(.*?)```", re.MULTILINE | re.DOTALL)
SUFFIXES = {"c": ".c", "cpp": ".cpp", "fortran": ".f90"}


def complaint(kind: str, folder: Path) -> str | None:
    page = subprocess.run(["accord", "explain", kind], capture_output=True, text=True, check=True)
    outcomes = {
        title: build_and_run(f"example{SUFFIXES[language]}", text, folder, ["-acc=check"])
        for title, language, text in EXAMPLE.findall(page.stdout)
    }
    broken, mended = outcomes["Broken"], outcomes["Mended"]
    errors = broken.errors()
    if not errors or errors[0].kind != kind or errors[0].report.splitlines()[0] not in page.stdout:
        return f"the broken example does not give the report shown:\n{broken.messages}"
    if mended.status != 0 or mended.messages:
        return f"the mended example is not clean:\n{mended.messages}"
    return None


def main() -> int:
    folder, header = map(Path, sys.argv[1:])
    kinds = KIND.findall(header.read_text())
    failures = [f"{kind}: {text}" for kind in kinds if (text := complaint(kind, folder))]
    print(*failures, f"{len(kinds) - len(failures)} of {len(kinds)} pages are right", sep="\n")
    return 1 if failures or not kinds else 0


if __name__ == "__main__":
    sys.exit(main())
