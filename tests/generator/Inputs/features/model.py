"""What a generated case is made of: variables, and lines of text in the parts of its procedures.

A case is two procedures. The outer one calls the inner one, which holds the construct.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, Flag, auto
from random import Random
from typing import TypeVar

from datatypes import Family, Type
from syntax import Syntax

Choice = TypeVar("Choice")


class Unfit(Exception):
    """The choices made so far do not go together. The caller takes them back and tries others."""


class Trait(Flag):
    """What a valid program may do with a variable."""

    NONE = 0
    IMPLICIT = auto()  # use it with no data clause
    PLAIN = auto()  # the same, and as a scalar it is then firstprivate outside `kernels`
    EXACT = auto()  # its operand names nothing else, so `copyout` and `create` lose nothing
    PRIVATE = auto()  # name it in `private` and `firstprivate`
    REDUCTION = auto()
    SECTIONS = auto()  # name a part of it in a clause
    CONTIGUOUS = auto()
    TARGET = auto()  # point at it
    INDEXED = auto()  # its pattern reaches its elements; a strided section must be renamed first
    DECLARED = auto()  # it is always present, and only `update` moves it
    GLOBAL = auto()  # a routine can name it
    ALLOCATABLE = auto()
    USUAL = IMPLICIT | EXACT | PRIVATE | REDUCTION | SECTIONS | CONTIGUOUS | INDEXED


@dataclass(frozen=True)
class Variable:
    name: str  # all of it, in an expression
    type: Type
    length: int  # 0 for a scalar
    traits: Trait
    operand: str  # all of it, in a clause
    pattern: str = ""  # an element or a section, with `@` for the subscript
    lower: int = 0
    parents: tuple[str, ...] = ()  # operands that must be mapped first
    is_in_holder: bool = False  # a member of the one object that several variables share

    def has(self, traits: Trait) -> bool:
        return traits in self.traits


class Part(Enum):
    """Where a line goes. The far parts are in a second file, if the program has one."""

    FAR_DATA = auto()
    FAR_CODE = auto()
    DATA = auto()
    CODE = auto()
    HOLDER = auto()
    OUTER_DECLARATIONS = auto()
    OUTER_START = auto()
    ARGUMENTS = auto()
    OUTER_END = auto()
    PARAMETERS = auto()
    RESULT = auto()
    DECLARATIONS = auto()
    START = auto()
    OPENINGS = auto()
    BODY = auto()
    CLOSINGS = auto()
    END = auto()
    NOTES = auto()


@dataclass(frozen=True)
class Scope:
    declarations: Part
    start: Part
    end: Part


OUTER = Scope(Part.OUTER_DECLARATIONS, Part.OUTER_START, Part.OUTER_END)
INNER = Scope(Part.DECLARATIONS, Part.START, Part.END)


@dataclass(frozen=True)
class Wrapper:
    """What stands between the inner procedure's variables and the construct."""

    name: str
    opening: tuple[str, ...] = ()
    closing: tuple[str, ...] = ()
    copies: bool = False  # the construct may see copies of the variables
    is_openmp: bool = False


class Case:
    def __init__(self, key: str, number: int, syntax: Syntax, types: Sequence[Type]) -> None:
        self.key = key
        self.number = number
        self.syntax = syntax
        self.types = types
        self.random = Random(key)
        self.parts: dict[Part, list[str]] = defaultdict(list)
        self.names = 0
        self.wrapper = Wrapper("")
        self.is_method = syntax.is_cpp and self.chance(0.5)
        self.maps_whole_holder = self.chance(0.5)
        self.runs_on_host = self.chance(0.04)

    def reseed(self, step: str) -> None:
        """Gives a step its own random numbers, so that leaving out another changes it little."""
        self.random = Random(f"{self.key} {step}")

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def pick_type(self, families: Family = Family.ANY, sizes: range = range(17)) -> Type:
        return self.pick(*(t for t in self.types if t.family in families and t.size in sizes))

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.number}_{self.names}"

    def add(self, part: Part, *lines: str) -> None:
        self.parts[part] += lines

    def add_first(self, part: Part, *lines: str) -> None:
        self.parts[part][:0] = lines

    def snapshot(self) -> dict[Part, list[str]]:
        return defaultdict(list, {part: list(lines) for part, lines in self.parts.items()})


def require(condition: object) -> None:
    if not condition:
        raise Unfit
