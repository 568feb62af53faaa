"""How lit finds and runs the end-to-end tests. Start it on BUILD/tests, or a path below that."""

import ctypes.util
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore[import-not-found]

# lit runs this file with these two already defined.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

SECONDS_PER_TEST = 180
TESTS = Path(__file__).resolve().parent
BUILD = Path(config.accord_build)

config.name = "accord"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".c", ".cpp", ".f90", ".F90", ".f", ".F", ".cuf", ".test"]
config.excludes = ["Inputs", "unit", "fuzz"]
config.test_source_root = str(TESTS)
config.test_exec_root = str(BUILD / "tests")
lit_config.maxIndividualTestTime = SECONDS_PER_TEST

config.environment["PATH"] = os.pathsep.join(
    [str(BUILD / "bin"), config.llvm_tools, os.environ["PATH"]]
)
for variable in ("HOME", "CUDA_HOME", "CUDA_PATH"):
    if variable in os.environ:
        config.environment[variable] = os.environ[variable]

config.substitutions += [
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
