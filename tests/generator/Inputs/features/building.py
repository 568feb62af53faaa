"""Compiles a program, and finds the cases that a compiler refuses or crashes on."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from programs import Program

LOCATED_ERROR = re.compile(r"((?:far|main)\.\w+):(\d+)(?::\d+)?: (?:fatal |internal )?error.*")
TITLE = re.compile(r"(?://|!) case (\d+):")


@dataclass
class Build:
    executable: Path
    numbers: list[int]
    refusals: dict[int, str] = field(default_factory=dict)


def compile_cases(program: Program, command: list[str], output: Path, numbers: list[int]) -> str:
    """Returns the compiler's messages if it fails."""
    sources = [path.name for path in program.write(output.parent, numbers)]
    run = subprocess.run(
        [*command, *sources, *program.flags(), "-o", output.name],
        cwd=output.parent,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    return (run.stderr or f"status {run.returncode}") if run.returncode else ""


def blamed_cases(folder: Path, messages: str) -> dict[int, str]:
    blamed: dict[int, str] = {}
    for error in LOCATED_ERROR.finditer(messages):
        above = (folder / error[1]).read_text().splitlines()[: int(error[2])]
        if titles := TITLE.findall("\n".join(above)):
            blamed.setdefault(int(titles[-1]), error[0])
    return blamed


def build(program: Program, command: list[str], output: Path, numbers: list[int]) -> list[Build]:
    """Leaves out the cases that errors point to. If they point to none, builds each half alone."""
    refusals: dict[int, str] = {}
    while numbers and (messages := compile_cases(program, command, output, numbers)):
        blamed = blamed_cases(output.parent, messages)
        if not blamed and len(numbers) == 1:
            blamed = {numbers[0]: " ".join(messages.splitlines()[:2])}
        if not blamed:
            middle = len(numbers) // 2
            return [
                Build(output, [], refusals),
                *build(program, command, output.with_name(f"{output.name}a"), numbers[:middle]),
                *build(program, command, output.with_name(f"{output.name}b"), numbers[middle:]),
            ]
        refusals |= blamed
        numbers = [number for number in numbers if number not in blamed]
    return [Build(output, numbers, refusals)]
