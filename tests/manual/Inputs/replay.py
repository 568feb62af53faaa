"""Run the commands in the console blocks of some pages, and look for the output shown there."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
FINDING_STATUS = 70


def replay(example: str, root: Path, build: str) -> None:
    command, *shown = example.splitlines()
    words = [word.replace("build/bin", f"{build}/bin") for word in shlex.split(command)]
    result = subprocess.run(
        ["env", *words],
        cwd=root,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    missing = [line for line in shown if line not in result.stdout.splitlines()]
    status = FINDING_STATUS if any(": error: " in line for line in shown) else 0
    if missing or result.returncode != status:
        sys.exit(f"{command}: status {result.returncode}, without {missing}:\n{result.stdout}")


def main() -> None:
    root, build, *pages = sys.argv[1:]
    for page in pages:
        blocks = "".join(BLOCK.findall((Path(root) / page).read_text()))
        examples = re.split(r"^\$ ", blocks, flags=re.MULTILINE)[1:]
        for example in examples:
            replay(example, Path(root), build)
        print(f"{page}: {len(examples)} commands")


if __name__ == "__main__":
    main()
