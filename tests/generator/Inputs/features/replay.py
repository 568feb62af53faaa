"""Runs the programs of a pack, and compares each construct's checksum with the expected one.

Usage: python3 replay.py [DEVICE]. This file is copied into each pack, and needs no other.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SECONDS_PER_RUN = 120


def run_from(program: Path, first: int, settings: dict[str, str]) -> tuple[str, str]:
    """Returns what the program printed, and why it failed if it did."""
    try:
        run = subprocess.run(
            [program, str(first)],
            env=os.environ | settings,
            capture_output=True,
            timeout=SECONDS_PER_RUN,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        return (expired.stdout or b"").decode(errors="replace"), "timed out"
    lines = run.stderr.decode(errors="replace").splitlines()
    message = next((line for line in lines if "error" in line), lines[0] if lines else "")
    failure = f"status {run.returncode} {message}" if run.returncode else ""
    return run.stdout.decode(errors="replace"), failure


def checksums(program: Path, numbers: list[int], settings: dict[str, str]) -> dict[int, str]:
    """Each construct's checksum, or why it has none. After a crash the next one starts anew."""
    results: dict[int, str] = {}
    while left := [number for number in numbers if number not in results]:
        output, failure = run_from(program, left[0], settings)
        for line in output.splitlines():
            number, _, checksum = line.partition(" ")
            if number.isdigit():
                results[int(number)] = checksum
        stopped = next((number for number in left if number not in results), None)
        if stopped is not None:
            results[stopped] = failure or "no output"
        elif failure:
            results[left[-1]] = f"at exit: {failure}"
    return results


def differences(
    program: Path, expected: dict[int, str], settings: dict[str, str]
) -> dict[int, str]:
    results = checksums(program, sorted(expected), settings)
    return {
        number: "wrong result" if results[number].isdigit() else results[number]
        for number, checksum in expected.items()
        if results[number] != checksum
    }


def main() -> int:
    folder = Path(__file__).resolve().parent
    device = sys.argv[1] if len(sys.argv) > 1 else "nvidia"
    settings = {"ACC_DEVICE_TYPE": device, "LD_LIBRARY_PATH": library_path(folder)}
    pack = {
        path.stem: {int(number): value for number, value in json.loads(path.read_text()).items()}
        for path in sorted(folder.glob("*.json"))
    }
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        results = list(
            pool.map(lambda name: differences(folder / name, pack[name], settings), pack)
        )
    for name, failures in zip(pack, results):
        for number, reason in failures.items():
            print(f"FAIL {name} {number} {device}: {reason}")
    count, failed = sum(map(len, pack.values())), sum(map(len, results))
    print(f"{device}: {count} constructs run, {failed} failed")
    return 1 if failed or not count else 0


def library_path(folder: Path) -> str:
    return os.pathsep.join(filter(None, (str(folder), os.environ.get("LD_LIBRARY_PATH"))))


if __name__ == "__main__":
    sys.exit(main())
