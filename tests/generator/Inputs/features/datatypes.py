"""The types of generated variables, and how each is made from an int and turned back into one."""

from dataclasses import dataclass
from enum import Flag, auto


class Family(Flag):
    INTEGER = auto()
    REAL = auto()
    COMPLEX = auto()
    LOGICAL = auto()
    ENUMERATION = auto()
    RECORD = auto()
    TEXT = auto()
    ORDERED = INTEGER | REAL
    ANY = INTEGER | REAL | COMPLEX | LOGICAL | ENUMERATION | RECORD | TEXT


@dataclass(frozen=True)
class Type:
    """Each template has `@` for its operand. All values are exact, so no order of sums shows."""

    name: str
    family: Family
    size: int
    convert: str  # a small int, as itself
    spread: str  # an int in 0..100, spread over the type's range so that its sign and top matter
    digest: str  # a value, as an int in 0..999


def apply(template: str, operand: str) -> str:
    return template.replace("@", operand)


def c_integer(name: str, size: int, is_signed: bool) -> Type:
    scale = {1: "2", 16: f"(({name})1 << 120)"}.get(size, str(2 ** (8 * size - 7) - 1))
    spread = f"({name})(({name})(@{' - 50' if is_signed else ''}) * {scale})"
    return Type(name, Family.INTEGER, size, f"({name})(@)", spread, "(int)(@ % 113 + 113)")


def c_real(name: str, size: int) -> Type:
    digest = "(int)((long)(@ * 2) % 113 + 113)"
    return Type(name, Family.REAL, size, f"({name})(@)", f"(({name})(@ - 50) / 2)", digest)


def c_complex(part: str, size: int) -> Type:
    make = f"__builtin_complex(({part})(@), ({part})1)"
    digest = "(int)((long)(__real__ @ + 3 * __imag__ @) % 113 + 113)"
    return Type(f"_Complex {part}", Family.COMPLEX, size, make, make, digest)


def c_other(name: str, family: Family, make: str, digest: str) -> Type:
    return Type(name, family, 0, make, make, digest)


C_DEFINITIONS = """\
typedef unsigned short Word;
typedef enum { LOWEST = -64, HIGHEST = 63 } Level;
typedef struct { signed char tag; double weight; short count; } Padded;
typedef struct { unsigned char bytes[3]; } Triple;
typedef struct { float x, y; } Point;
typedef struct { unsigned low : 3; int high : 9; } Bits;
typedef struct __attribute__((aligned(64))) { int first; long rest[2]; } Line;
typedef struct __attribute__((packed)) { char tag; long wide; } Packed;
"""
C_INT = c_integer("int", 4, True)
C_TYPES = (
    *(C_INT, c_real("double", 8), c_real("float", 4)) * 3,
    c_integer("char", 1, True),
    c_integer("signed char", 1, True),
    c_integer("unsigned char", 1, False),
    c_integer("short", 2, True),
    c_integer("Word", 2, False),
    c_integer("unsigned", 4, False),
    c_integer("long", 8, True),
    c_integer("size_t", 8, False),
    c_integer("__int128", 16, True),
    c_integer("unsigned __int128", 16, False),
    c_complex("float", 8),
    c_complex("double", 16),
    *(Type("bool", Family.LOGICAL, 1, "(@ % 2 == 1)", "(@ % 3 == 1)", "(int)@"),) * 2,
    c_other("Level", Family.ENUMERATION, "(Level)(@ - 50)", "((int)@ + 64)"),
    c_other(
        "Padded",
        Family.RECORD,
        "((Padded){(signed char)(@), (double)(@), -7})",
        "(@.tag + (int)@.weight - @.count)",
    ),
    c_other(
        "Triple",
        Family.RECORD,
        "((Triple){{200, 1, (unsigned char)(@)}})",
        "(@.bytes[0] + @.bytes[2])",
    ),
    c_other("Point", Family.RECORD, "((Point){2, (float)(@)})", "(int)(@.x * @.y)"),
    c_other("Bits", Family.RECORD, "((Bits){5, -(@)})", "((int)@.low - @.high)"),
    c_other(
        "Line",
        Family.RECORD,
        "((Line){@, {1, 2}})",
        "(@.first + (int)@.rest[1] + misalignment(&@, 64))",
    ),
    c_other("Packed", Family.RECORD, "((Packed){3, @})", "(@.tag + (int)@.wide)"),
)
CPP_DEFINITIONS = "enum class Shade : unsigned char {};\n"
CPP_TYPES = (
    c_integer("char8_t", 1, False),
    c_integer("char16_t", 2, False),
    c_integer("char32_t", 4, False),
    c_integer("wchar_t", 4, True),
    c_other("Shade", Family.ENUMERATION, "(Shade)(@ + 100)", "(int)@"),
)
# A file that has these in device code gets no GPU code.
CPU_ONLY_TYPES = (c_real("long double", 16), c_real("__float128", 16))


def fortran_integer(kind: int) -> Type:
    scale = 2 if kind == 1 else 2 ** (8 * kind - 7) - 1
    return Type(
        f"integer({kind})",
        Family.INTEGER,
        kind,
        f"int(@, {kind})",
        f"(int(@ - 50, {kind}) * {scale}_{kind})",
        f"(int(mod(@, 113_{kind})) + 113)",
    )


def fortran_real(kind: int) -> Type:
    make, spread = f"real(@, {kind})", f"(real(@ - 50, {kind}) / 2)"
    digest = "(mod(int(@ * 2), 113) + 113)"
    return Type(f"real({kind})", Family.REAL, kind, make, spread, digest)


def fortran_complex(kind: int) -> Type:
    make, digest = f"cmplx(@, 1, {kind})", "(mod(int(real(@) + 3 * aimag(@)), 113) + 113)"
    return Type(f"complex({kind})", Family.COMPLEX, 2 * kind, make, make, digest)


def fortran_logical(kind: int) -> Type:
    make = f"logical(mod(@, 3) == 1, {kind})"
    return Type(f"logical({kind})", Family.LOGICAL, kind, make, make, "merge(1, 0, @)")


def fortran_other(name: str, family: Family, make: str, digest: str) -> Type:
    return Type(name, family, 0, make, make, digest)


FORTRAN_DEFINITIONS = """\
type padded
  integer(1) :: tag
  real(8) :: weight
  integer(2) :: counts(3)
end type
type point
  real :: x = 1, y = 2
end type
"""
FORTRAN_INT = fortran_integer(4)
FORTRAN_TYPES = (
    *(FORTRAN_INT, fortran_real(8), fortran_real(4)) * 3,
    *(fortran_integer(kind) for kind in (1, 2, 8, 8, 16)),
    *(fortran_complex(kind) for kind in (4, 8)),
    *(fortran_logical(kind) for kind in (1, 4, 8)),
    fortran_other("character(len=1)", Family.TEXT, "achar(@ + 20)", "iachar(@)"),
    fortran_other(
        "character(len=5)",
        Family.TEXT,
        "('ab' // achar(@ + 20))",
        "(iachar(@(3:3)) + len_trim(@))",
    ),
    fortran_other(
        "type(padded)",
        Family.RECORD,
        "padded(int(@, 1), real(@, 8), 7_2)",
        "(@%tag + int(@%weight) + @%counts(3))",
    ),
    fortran_other("type(point)", Family.RECORD, "point(y=real(@))", "int(@%x + @%y)"),
)
