"""Writes a program of random array statements in compute constructs, which prints a line for each.

    array_syntax.py SEED [--cases N] [--only K] [--serial]

With --serial it has no directives, and must print the same. Every number is a small whole one, a
NaN or an infinity, so that no order of a sum can show. The seed also chooses the rank.
"""

import argparse
import re
from random import Random

ARRAYS = {"a": "real(8)", "b": "real(8)", "c": "real(8)", "k": "integer", "m": "logical"}
STORAGES = ["explicit", "assumed", "allocatable", "pointer", "s%", "s%inner%", "list(2)%", "s%p"]
CONSTRUCTS = ["kernels"] * 7 + ["serial", "parallel num_gangs(1)"]


class Writer:
    """Writes statements on A, B, C, K and M, which have one shape, and on the vectors v and iv."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.rank = seed % 3 + 1

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def dim(self) -> int:
        return self.random.randint(1, self.rank)

    def section(self, name: str, dim: int, subscript: str, others: str = ":") -> str:
        parts = [subscript if i == dim else others for i in range(1, self.rank + 1)]
        return f"{name}({','.join(parts)})"

    def leaf(self) -> str:
        name, dim = self.pick("A", "A", "B", "C"), self.dim()
        backwards = f"ubound({name},{dim}):lbound({name},{dim}):-1"
        return self.pick(name, name, name, name, "K", self.section(name, dim, backwards))

    def array(self, depth: int = 2) -> str:
        if depth == 0 or self.random.random() < 0.2:
            return f"{self.leaf()}*1d0" if self.random.random() < 0.3 else self.pick("A", "B", "C")
        first, second, dim = self.array(depth - 1), self.array(depth - 1), self.dim()
        shift = self.pick("1", "-1", "2", "shift")
        choices = [
            f"({first} + {second})",
            f"({first} - {self.leaf()})",
            f"(x*{first})",
            f"abs({first})",
            f"merge({first}, {second}, {self.mask(depth - 1)})",
            f"cshift({first}, {shift}, {dim})",
            f"eoshift({first}, {shift}, {self.pick('0d0', 'x')}, {dim})",
            f"spread(sum({first}, {dim}), {dim}, n{dim})",
            f"reshape({first}, [{', '.join(f'n{i + 1}' for i in range(self.rank))}])",
        ]
        if self.rank == 2:
            choices += [f"spread(v(:n1), 2, n2)*{first}", f"transpose(transpose({first}) + 1)"]
        return self.pick(*choices)

    def mask(self, depth: int = 1) -> str:
        return self.pick("M", f"{self.array(depth)} > {self.pick('0', '2', '99')}", "K < 0")

    def options(self, *names: str) -> str:
        values = {
            "mask": self.pick(self.mask(), self.mask(), "shift > 0"),
            "back": self.pick(".true.", ".true.", ".false.", "shift > 0"),
            "kind": self.pick("2", "8"),
        }
        return "".join(f", {name}={values[name]}" for name in names if self.random.random() < 0.4)

    def reduction(self, dim: str) -> str:
        """Gives a real or an integer, or with `dim` an array of them."""
        array = self.pick(self.array(), self.array(1), "K", "K*2")
        bits = self.pick("iall", "iany", "iparity")
        logic = self.pick("any", "all", "parity")
        return self.pick(
            f"sum({array}{dim}{self.options('mask')})",
            f"product(merge(1, -1, {self.mask()}){dim})",
            f"{self.pick('maxval', 'minval')}({array}{dim}{self.options('mask')})",
            f"{bits}({self.pick('K', 'K + 1')}{dim}{self.options('mask')})",
            f"merge(1, 0, {logic}({self.mask()}{dim}))",
            f"count({self.mask()}{dim})",
            f"anint(64*norm2({self.array(1)}{dim}))",
        )

    def place(self, dim: str) -> str:
        options = dim + self.options("mask", "kind", "back")
        array = self.pick(self.array(1), "A", "K")
        return self.pick(
            f"maxloc({array}{options})",
            f"minloc({array}{options})",
            f"findloc({self.array(1)}, {self.pick('3d0', 'x')}{options})",
            f"findloc({self.pick('K, 2', 'M, .false.', 'B > 3, .true.')}{options})",
        )

    def along(self) -> str:
        dim = self.dim()
        value = self.pick(self.reduction(f", dim={dim}"), self.place(f", dim={dim}"))
        if self.rank == 1:
            return f"r({self.random.randint(1, 4)}) = {value}"
        return f"if (n{dim} > 0) {self.section('C', dim, f'lbound(C,{dim})')} = {value}"

    def assignment(self) -> str:
        name = self.pick("A", "A", "B")
        return f"{self.pick(name, self.section(name, 1, ':'))} = {self.array()}"

    def overlap(self) -> str:
        dim = self.dim()
        low, high = f"lbound(A,{dim})", f"ubound(A,{dim})"
        left, right = self.random.choice(
            [
                (low, high),
                (f"{low}+1:", f":{high}-1"),
                (f":{high}-1", f"{low}+1:"),
                (f"{low}:{high}-1:2", f"{low}+1:{high}:2"),
            ]
        )
        value = self.section("A", dim, right) + self.pick("", " + 1")
        return f"if (n{dim} > 0) {self.section('A', dim, left)} = {value}"

    def where(self, depth: int = 1) -> str:
        def body() -> str:
            count = self.random.randint(1, 2)
            return "\n".join(
                self.where(0)
                if depth and self.random.random() < 0.2
                else f"{self.pick('A', 'B', 'C')} = {self.array(self.random.randint(0, 1))}"
                for _ in range(count)
            )

        lines = [f"where ({self.mask()})", body()]
        if self.random.random() < 0.3:
            lines += [f"elsewhere ({self.mask(0)})", body()]
        if self.random.random() < 0.5:
            lines += ["elsewhere", body()]
        return "\n".join([*lines, "end where"])

    def forall(self) -> str:
        indices = [f"i{i + 1}" for i in range(self.rank)]

        def element(name: str, is_mirrored: bool = False) -> str:
            parts = [f"lbound({name},{i + 1})+{index}" for i, index in enumerate(indices)]
            if is_mirrored:
                parts[0] = f"ubound({name},1)-i1"
            return f"{name}({','.join(parts)})"

        def value() -> str:
            return element(self.pick("A", "B"), self.random.random() < 0.25)

        header = [f"{index}=0:n{index[1]}-1" for index in indices]
        self.random.shuffle(header)
        header += self.random.choice([[], [element("M")], [f"{value()} > 0"]])
        body = [f"{element(name)} = {value()} + i1" for name in "AB"[: self.random.randint(1, 2)]]
        return "\n".join([f"forall ({', '.join(header)})", *body, "end forall"])

    def vector(self) -> str:
        mask = self.mask()
        choices = [
            f"v(:count({mask})) = pack({self.array(1)}, {mask})",
            f"v = pack({self.array(1)}, {mask}, v)",
            f"C = unpack(v, {mask}, {self.pick('x', 'B')})",
        ]
        if self.rank == 1:
            choices += [f"y = dot_product({self.array(1)}, B)"]
        if self.rank == 2:
            choices += [
                f"v(:n1) = matmul({self.array(1)}, real(iv(:n2), 8))",
                "v(:n2) = matmul(v(:n1), B)",
                f"{self.pick('A', 'C(:,:)')} = matmul(B, matmul(transpose(A), C))",
            ]
        return self.pick(*choices)

    def statement(self) -> str:
        kinds = [
            lambda: f"{self.pick('y', 'r(1)', 'r(2)', 's%total')} = {self.reduction('')}",
            lambda: f"p = {self.place('')}",
            lambda: f"A = A + {self.pick('count(M)', 'sum(K)', 's%total')}",
            self.along,
            self.assignment,
            self.assignment,
            self.overlap,
            self.where,
            self.where,
            self.forall,
            self.vector,
        ]
        return self.random.choice(kinds)()

    def declarations(self, storage: str) -> list[str]:
        colons = ",".join(":" * self.rank)
        bounds = ",".join(f"{i}:n{i + 1}+{i - 1}" for i in range(self.rank))
        forms = {
            "explicit": f" :: {{}}({bounds})",
            "assumed": f" :: {{}}({colons})",
            "allocatable": f", allocatable :: {{}}({colons})",
            "pointer": f", pointer :: {{}}({colons})",
        }
        form = forms.get(storage, forms["assumed"])
        return [kind + form.format(name) for name, kind in ARRAYS.items()]

    def case(self, number: int) -> tuple[str, str]:
        """Gives a subroutine and its call."""
        storage, construct = self.pick(*STORAGES), self.pick(*CONSTRUCTS)
        body = "\n".join(self.statement() for _ in range(self.random.randint(1, 2)))
        if self.random.random() < 0.1:
            body = f"do step = 1, 2\n{body}\nend do"
        prefix = storage if "%" in storage else ""
        body = re.sub(r"\b[ABCKM]\b", lambda name: prefix + name[0].lower(), body)
        lines = [
            f"subroutine case{number}(s, a, b, c, k, m, v, iv, n1, n2, n3, shift, x)",
            f"{self.pick('type', 'class')}(outer) :: s",
            "integer :: n1, n2, n3, shift, iv(:), i1, i2, i3, step",
            f"integer :: p({self.rank})",
            "real(8) :: v(:), x, y, r(4)",
            *self.declarations(storage),
            "p = -1; y = -1; r = -1",
            f"!$acc {construct}" + ("" if construct == "kernels" else " copy(y)"),
            body,
            f"!$acc end {construct.split()[0]}",
            f"call finish({number}, [real(8) :: p, y, r])",
            "end subroutine",
        ]
        actual = "s%p" if storage == "pointer" else "plain%"
        arrays = ", ".join(actual + name for name in ARRAYS)
        call = f"call case{number}(s, {arrays}, v, iv, n(1), n(2), n(3), 2*round - 5, 3d0)"
        return "\n".join(lines), f"call start(round)\n{call}"


# The pointers lead to the arrays of `pool`. In the last round `b` is `a`, backwards.
PROGRAM = """
module cases
use ieee_arithmetic
implicit none
type fields
real(8), allocatable :: a({colons}), b({colons}), c({colons})
integer, allocatable :: k({colons})
logical, allocatable :: m({colons})
end type
type, extends(fields) :: outer
type(fields) :: inner
real(8), pointer :: pa({colons}), pb({colons}), pc({colons})
integer, pointer :: pk({colons})
logical, pointer :: pm({colons})
real(8) :: total
end type
type(outer) :: s
type(fields), target :: plain, pool, list(2)
real(8), allocatable :: v(:)
integer, allocatable :: iv(:)
integer :: n(3), state
contains
real(8) function next(has_nans)
logical :: has_nans
state = mod(state*75 + 74, 65537)
next = mod(state, 11) - 5
if (has_nans .and. mod(state, 3) == 0) next = ieee_value(next, ieee_quiet_nan)
if (has_nans .and. mod(state, 31) == 0) next = ieee_value(next, ieee_negative_inf)
end function
subroutine fill(f, has_nans)
type(fields) :: f
logical :: has_nans
integer :: i
if (allocated(f%a)) deallocate(f%a, f%b, f%c, f%k, f%m)
allocate(f%a({lower}), f%b({ones}), f%c({lower}), f%k({ones}), f%m({lower}))
f%a(:{rest}) = reshape([(next(has_nans), i = 1, size(f%a))], shape(f%a))
f%b(:{rest}) = reshape([(next(.false.), i = 1, size(f%a))], shape(f%a))
f%c(:{rest}) = reshape([(next(has_nans), i = 1, size(f%a))], shape(f%a))
f%k(:{rest}) = reshape([(next(.false.), i = 1, size(f%a))], shape(f%a))
f%m(:{rest}) = reshape([(next(.false.) > 0, i = 1, size(f%a))], shape(f%a))
end subroutine
subroutine send(f)
type(fields) :: f
!$acc enter data copyin(f%a, f%b, f%c, f%k, f%m)
end subroutine
subroutine start(round)
integer :: round, i
integer, parameter :: shapes(3, 5) = reshape([{shapes}], [3, 5])
n = shapes(:, round)
state = round
call fill(s%fields, round == 3); call fill(s%inner, round == 3); call fill(plain, round == 3)
call fill(pool, round == 3); call fill(list(2), round == 3)
s%pa => pool%a; s%pb => pool%b; s%pc => pool%c; s%pk => pool%k; s%pm => pool%m
if (round == 5) s%pb => pool%a(ubound(pool%a, 1):lbound(pool%a, 1):-1{rest})
s%total = 1
v = [(next(.false.), i = 1, size(pool%a) + sum(n))]
iv = [(nint(next(.false.)), i = 1, sum(n))]
!$acc enter data copyin(s, list, v, iv)
call send(s%fields); call send(s%inner); call send(plain); call send(pool); call send(list(2))
!$acc enter data attach(s%pa, s%pb, s%pc, s%pk, s%pm)
end subroutine
integer(8) function digest(values)
real(8) :: values(:), value
integer :: i
digest = 0
do i = 1, size(values)
value = values(i)
if (ieee_is_nan(value)) value = 1d9
digest = mod(digest*31 + nint(min(max(value, -1d10), 1d10), 8), 1000000007_8)
end do
end function
integer(8) function fetch(f)
type(fields) :: f
!$acc exit data copyout(f%a, f%b, f%c, f%k, f%m)
fetch = digest([f%a, f%b, f%c])
end function
subroutine finish(number, results)
integer :: number
real(8) :: results(:)
integer(8) :: sums(5)
!$acc exit data detach(s%pa, s%pb, s%pc, s%pk, s%pm)
!$acc update self(s%total)
sums = [fetch(s%fields), fetch(s%inner), fetch(plain), fetch(pool), fetch(list(2))]
!$acc exit data delete(s, list, iv) copyout(v)
print '(*(i0, 1x))', number, n, sums, digest(v), digest([results, s%total])
end subroutine
{cases}
end module
use cases
integer :: round
do round = 1, 5
{calls}
end do
end
"""

SHAPES = {
    1: [333, 1, 1, 1, 1, 1, 70, 1, 1, 0, 1, 1, 97, 1, 1],
    2: [37, 19, 1, 1, 40, 1, 9, 9, 1, 3, 0, 1, 34, 5, 1],
    3: [9, 7, 5, 2, 1, 35, 4, 4, 4, 0, 3, 2, 33, 2, 3],
}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("seed", type=int)
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--only", type=int)
    parser.add_argument("--serial", action="store_true")
    options = parser.parse_args()
    writer = Writer(options.seed)
    cases = [writer.case(number) for number in range(options.cases)]
    if options.only is not None:
        cases = [cases[options.only]]
    rank = writer.rank
    text = PROGRAM.format(
        colons=",".join(":" * rank),
        rest=",:" * (rank - 1),
        lower=",".join(f"{-i}:n({i + 1})-{i + 1}" for i in range(rank)),
        ones=",".join(f"n({i + 1})" for i in range(rank)),
        shapes=", ".join(map(str, SHAPES[rank])),
        cases="\n".join(subroutine for subroutine, _ in cases),
        calls="\n".join(call for _, call in cases),
    )
    print(re.sub(r"!\$acc.*", "", text) if options.serial else text)


if __name__ == "__main__":
    main()
