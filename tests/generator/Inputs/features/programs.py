"""Turns a language and a seed into source files."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import c_program
import fortran_program
from cases import MOST_ROLES, build
from datatypes import C_TYPES, CPP_TYPES, CPU_ONLY_TYPES, FORTRAN_TYPES, Type
from model import Case, Wrapper
from syntax import C, Cpp, Fortran, Syntax


@dataclass(frozen=True)
class Language:
    suffix: str
    syntax: Syntax
    types: tuple[Type, ...]
    wrappers: tuple[Wrapper, ...]
    compiler: str
    serial_compiler: str
    flags: tuple[str, ...]


LANGUAGES = {
    "c": Language("c", C(), C_TYPES, (), "accord-cc", "clang", ("-lm",)),
    "c++": Language(
        "cpp",
        Cpp(),
        C_TYPES + CPP_TYPES,
        c_program.CPP_WRAPPERS,
        "accord-c++",
        "clang++",
        ("-std=c++20",),
    ),
    "fortran": Language(
        "F90", Fortran(), FORTRAN_TYPES, fortran_program.WRAPPERS, "accord-fortran", "flang", ()
    ),
}


class Program:
    """The seed decides what holds for all cases; each case depends on it and on its own number."""

    def __init__(
        self, language: str, seed: int, roles: Collection[int] = range(MOST_ROLES)
    ) -> None:
        self.name = f"{language}-{seed}"
        self.language = LANGUAGES[language]
        self.roles = roles
        self.is_split = seed % 2 == 1
        self.has_openmp = seed % 3 == 0
        self.is_cpu_only = seed % 5 == 4 and not self.language.syntax.is_fortran
        self.writer = fortran_program if self.language.syntax.is_fortran else c_program
        self.cases: dict[int, Case] = {}

    def flags(self) -> list[str]:
        return ["-w", *self.language.flags, *["-fopenmp"] * self.has_openmp]

    def case(self, number: int) -> Case:
        if number not in self.cases:
            language, key = self.language, f"{self.name} {number}"
            types = language.types + CPU_ONLY_TYPES * self.is_cpu_only
            case = Case(key, number, language.syntax, types)
            wrappers = language.wrappers + self.writer.OPENMP_WRAPPERS * self.has_openmp
            if wrappers and case.chance(0.45):
                case.wrapper = case.pick(*wrappers)
            self.cases[number] = build(case, self.roles)
        return self.cases[number]

    def write(self, folder: Path, numbers: list[int]) -> list[Path]:
        texts = self.writer.texts([self.case(number) for number in numbers], self.is_split)
        stems = ("far", "main") if self.is_split else ("main",)
        paths = [folder / f"{stem}.{self.language.suffix}" for stem in stems]
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in zip(paths, texts):
            path.write_text(text)
        return paths
