"""Builds and runs programs for the checker's tests, and reads their findings."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

FINDING_STATUS = 70
SECONDS_PER_RUN = 60
COMPILERS = {".c": "accord-cc", ".cpp": "accord-c++", ".f90": "accord-fortran"}
HEADLINE = re.compile(r"^(\S+?):(\d+): (error|warning): (.*) \[([a-z-]+)\]$", re.MULTILINE)


@dataclass(frozen=True)
class Finding:
    line: int
    severity: str
    kind: str
    report: str


@dataclass(frozen=True)
class Outcome:
    is_built: bool
    status: int
    output: str
    messages: str

    def findings(self) -> list[Finding]:
        heads = list(HEADLINE.finditer(self.messages))
        ends = [head.start() for head in heads[1:]] + [len(self.messages)]
        return [
            Finding(int(head[2]), head[3], head[5], self.messages[head.start() : end])
            for head, end in zip(heads, ends, strict=False)
        ]

    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings() if finding.severity == "error"]


def execute(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"ACC_DEVICE_TYPE": "sim"},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=SECONDS_PER_RUN,
        check=False,
    )


def build_and_run(name: str, text: str, folder: Path, flags: list[str]) -> Outcome:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)
    compiler = COMPILERS[Path(name).suffix]
    built = execute([compiler, name, "-acc=sim", *flags, "-o", "program"], folder)
    if built.returncode != 0:
        return Outcome(False, built.returncode, "", built.stderr)
    ran = execute(["./program"], folder)
    return Outcome(True, ran.returncode, ran.stdout, built.stderr + ran.stderr)
