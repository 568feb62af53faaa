"""How lit finds and runs the end-to-end tests. Start it on BUILD/tests, or a path below that."""

import ctypes.util
import importlib
import os
import shutil
import site
import sys
from pathlib import Path
from typing import Any

# lit runs this file with these two already defined.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

SECONDS_PER_TEST = 180
TESTS = Path(__file__).resolve().parent
BUILD = Path(config.accord_build)

config.name = "accord"
site.addsitedir(str(TESTS / "Inputs"))
sys.dont_write_bytecode = True
config.test_format = importlib.import_module("skipping").Format(execute_external=False)
config.suffixes = [".c", ".cpp", ".f90", ".F90", ".f", ".F", ".cuf", ".test"]
config.excludes = ["Inputs", "unit", "fuzz", "recorder.c"]
config.test_source_root = str(TESTS)
config.test_exec_root = str(BUILD / "tests")
lit_config.maxIndividualTestTime = SECONDS_PER_TEST

config.environment["PATH"] = os.pathsep.join(
    [str(BUILD / "bin"), config.llvm_tools, os.environ["PATH"]]
)
for variable in ("HOME", "CUDA_HOME", "CUDA_PATH"):
    if variable in os.environ:
        config.environment[variable] = os.environ[variable]
# Only programs that are recorded for a GPU gain from machine code.
if "record" not in lit_config.params:
    config.environment["ACCORD_GPU_CODE"] = "ptx"

# tests/gpu/pack asks for a copy of each program that the tests run.
if recordings := lit_config.params.get("record"):
    config.environment |= {
        "PATH": os.pathsep.join([f"{recordings}/bin", config.environment["PATH"]]),
        "ACC_PROFLIB": str(BUILD / "tests/gpu/libaccord-recorder.so"),
        "ACCORD_RECORDINGS": recordings,
        "CUDA_VISIBLE_DEVICES": "",
    }

# `%{check} COMPILER ARGUMENTS` builds a program that must print `ok` on every CPU device.
config.recursiveExpansionLimit = 5
config.substitutions += [
    ("%{check}", "sh %{root}/tests/language/Inputs/check.sh %t"),
    ("%{ptxas}", "sh %{root}/tests/Inputs/ptxas.sh"),
    ("%{internals}", "-I%{root}/src/interface -I%{root}/src/program"),
    ("%{build}", str(BUILD)),
    ("%{library}", str(BUILD / "lib/accord")),
    ("%{root}", str(TESTS.parent)),
    ("%{python}", sys.executable),
]

FEATURES = {
    "ptxas": shutil.which("ptxas"),
    "nvcc": shutil.which("nvcc"),
    "dpkg": shutil.which("dpkg-deb"),
    "mpi": shutil.which("mpirun") and shutil.which("mpicc"),
    "openblas": ctypes.util.find_library("openblas"),
}
config.available_features |= {name for name, found in FEATURES.items() if found}
