"""Tests Accord on random mixtures of language features, against a serial build of each."""

import argparse
import os
import sys
from pathlib import Path

from campaign import Campaign
from cases import MOST_ROLES
from programs import LANGUAGES, Program


def numbers(text: str) -> list[int]:
    """Reads a list such as 1,4-6."""
    ranges = [item.split("-") for item in text.split(",")]
    return [number for ends in ranges for number in range(int(ends[0]), int(ends[-1]) + 1)]


def words(text: str) -> list[str]:
    return text.split(",")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="features", description=__doc__)
    add = parser.add_argument
    add("action", choices=("run", "write", "pack"))
    add("--languages", type=words, default=list(LANGUAGES), help=",".join(LANGUAGES))
    add("--seeds", type=numbers, default=[1], help="one program each, such as 1,4-6")
    add("--constructs", type=int, default=50, help="in each program")
    add("--only", type=numbers, help="keep just these constructs")
    add("--roles", type=numbers, default=range(MOST_ROLES), help="keep just these roles")
    add("--devices", type=words, help="sim, multicore, host, nvidia, and check for -acc=check")
    add("-O", dest="level", default="2", help="Accord's level of optimisation")
    add("--sim-seed", help="ACCORD_SIM_SEED; by default the program's seed")
    add("--output", type=Path, default=Path(), help="the folder for `write` and `pack`")
    add("--llvm", default="/usr/lib/llvm-22/bin", help="the folder of clang and flang")
    options = parser.parse_args()
    if unknown := set(options.languages) - set(LANGUAGES):
        parser.error(f"unknown language: {', '.join(unknown)}")
    return options


def main() -> int:
    options = parse_arguments()
    os.environ["PATH"] = os.pathsep.join((options.llvm, os.environ["PATH"]))
    chosen = options.only or list(range(options.constructs))
    devices = options.devices or (["nvidia"] if options.action == "pack" else ["sim", "multicore"])
    campaign = Campaign(options.level)
    for seed in options.seeds:
        for language in options.languages:
            program = Program(language, seed, options.roles)
            if options.action == "write":
                print(*program.write(options.output, chosen), *program.flags())
                continue
            if program.is_cpu_only and "nvidia" in devices:
                continue
            if options.action == "pack":
                campaign.pack(program, chosen, devices, options.output)
            else:
                settings = {"ACCORD_SIM_SEED": options.sim_seed or str(seed), "ACC_NUM_CORES": "3"}
                campaign.compare(program, chosen, devices, settings)
            print(f"after {program.name}: {campaign.summary()}", flush=True)
    return 1 if campaign.failed.total() else 0


if __name__ == "__main__":
    sys.exit(main())
