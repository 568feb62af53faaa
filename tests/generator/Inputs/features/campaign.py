"""Builds programs with Accord and without OpenACC, and compares them or packs them for later."""

import json
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import replay
from building import Build, build
from programs import Program

# Not a device, but a build with the checker, which must find no error.
CHECKED = "check"


@dataclass
class Campaign:
    level: str
    tried: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)

    def record(self, program: Program, stage: str, count: int, failures: dict[int, str]) -> None:
        self.tried[stage] += count
        self.failed[stage] += len(failures)
        for number, reason in sorted(failures.items()):
            print(f"FAIL {program.name} {number} {stage}: {reason}", flush=True)

    def expect(self, program: Program, folder: Path, numbers: list[int]) -> dict[int, str]:
        """The checksums of the serial build. A failure here is the generator's, or LLVM's."""
        results: dict[int, str] = {}
        command = [program.language.serial_compiler, "-O0"]
        for built in build(program, command, folder / "serial", numbers):
            results |= built.refusals | replay.checksums(built.executable, built.numbers, {})
        failures = {number: text for number, text in results.items() if not text.isdigit()}
        self.record(program, "serial", len(numbers), failures)
        return {number: results[number] for number in numbers if number not in failures}

    def compile(
        self, program: Program, output: Path, numbers: list[int], devices: list[str]
    ) -> list[Build]:
        acc = ",".join("gpu" if device == "nvidia" else device for device in devices)
        command = [program.language.compiler, f"-O{self.level}", f"-acc={acc}"]
        builds = build(program, command, output, numbers)
        refusals = {number: text for built in builds for number, text in built.refusals.items()}
        self.record(program, "compile", len(numbers), refusals)
        return [built for built in builds if built.numbers]

    def compare(
        self, program: Program, numbers: list[int], devices: list[str], settings: dict[str, str]
    ) -> None:
        with TemporaryDirectory() as name:
            expected = self.expect(program, Path(name), numbers)
            plain = [device for device in devices if device != CHECKED]
            for group in filter(None, (plain, [CHECKED] * (CHECKED in devices))):
                output = Path(name) / "program"
                for built in self.compile(program, output, list(expected), group):
                    own = {number: expected[number] for number in built.numbers}
                    for device in group:
                        chosen = {"ACC_DEVICE_TYPE": "sim" if device == CHECKED else device}
                        failures = replay.differences(built.executable, own, settings | chosen)
                        self.record(program, device, len(own), failures)

    def pack(self, program: Program, numbers: list[int], devices: list[str], pack: Path) -> None:
        pack.mkdir(parents=True, exist_ok=True)
        shutil.copy(replay.__file__, pack)
        with TemporaryDirectory() as name:
            expected = self.expect(program, Path(name), numbers)
            for built in self.compile(program, Path(name) / program.name, list(expected), devices):
                packed = pack / built.executable.name
                subprocess.run(["llvm-strip", built.executable, "-o", packed], check=True)
                copy_openmp_library(packed, pack)
                own = {number: expected[number] for number in built.numbers}
                packed.with_suffix(".json").write_text(json.dumps(own))

    def summary(self) -> str:
        return "; ".join(
            f"{stage}: {count} constructs, {self.failed[stage]} failed"
            for stage, count in self.tried.items()
        )


def copy_openmp_library(executable: Path, pack: Path) -> None:
    """A machine with no compiler has none."""
    listing = subprocess.run(["ldd", executable], capture_output=True, text=True, check=True)
    for name, path in re.findall(r"(libomp\.so\S*) => (/\S+)", listing.stdout):
        shutil.copyfile(path, pack / name)
