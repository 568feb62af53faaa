"""Fortran's array syntax and `do concurrent`."""

from random import Random

from languages import ARRAYS, Case, Language, Storage
from writer import Writer


class Statements(Writer):
    def __init__(self, random: Random, language: Language) -> None:
        super().__init__(random, language, Case(random.choice(list(Storage)), rank=2))
        self.total = self.case.declare("s", language.element_type)

    def array(self) -> str:
        return self.case.array(self.random.choice(ARRAYS), self.language)

    def triplet(self, size: str) -> str:
        low = self.random.choice((1, 1, 1, 2, 3))
        if self.chance(0.15):
            return f"{low} + {size} - 1:{low}:-1"
        return f"{low}:{low} + {size} - 1"

    def matrix(self, rows: str = "n", columns: str = "m") -> str:
        return f"{self.array()}({self.triplet(rows)}, {self.triplet(columns)})"

    def vector(self, size: str = "n") -> str:
        subscripts = [self.triplet(size), self.random.choice(("1", "2", "q"))]
        self.random.shuffle(subscripts)
        return f"{self.array()}({', '.join(subscripts)})"

    def small(self, value: str) -> str:
        return f"iand(int({value}), 15)"

    def write_concurrent(self) -> None:
        i, j = self.case.declare("i", "int"), self.case.declare("j", "int")
        mask = self.random.choice(("", f", {i} /= {j}"))
        self.case.add(f"do concurrent ({j} = 1:m, {i} = 1:n:{self.random.choice('1q')}{mask})")
        self.assign(self.cell("c", j, i), self.masked(f"{self.cell('a', j, f'{i} + 1')} + {j}"))
        self.case.add("end do")

    def write_in_loop(self) -> None:
        j = self.case.declare("j", "int")
        column = f"{self.array()}({self.triplet('n')}, {j}{self.random.choice(('', '', ' + 1'))})"
        self.case.add(f"do {j} = 1, m")
        if self.chance(0.5):
            self.assign(f"{self.array()}({self.triplet('n')}, {j})", self.small(f"{column} + {j}"))
        else:
            self.assign(f"{self.array()}(0, {j})", f"sum({self.small(column)})")
        self.case.add("end do")

    def write_statement(self) -> None:
        matrix, vector, small, total = self.matrix, self.vector, self.small, self.total
        choices = (
            [f"{matrix()} = {matrix()}"],
            [f"{matrix()} = {small(f'{matrix()} + {matrix()} + {total}')}"],
            [f"{vector()} = {vector()}"],
            [f"{vector('m')} = q"],
            [f"{self.array()} = {self.array()}"],
            [f"{self.array()} = {self.array()} + {self.array()}"],
            [f"{self.array()} = q"],
            [f"{matrix()} = transpose({matrix('m', 'n')})"],
            [f"where ({matrix()} > 500) {matrix()} = {matrix()} + 1"],
            [f"where ({vector()} > 500)", f"{vector()} = 3", "elsewhere", f"{vector()} = {vector()}", "end where"],
            [f"{total} = sum({small(matrix())})"],
            [f"{total} = max(0, maxval(int({matrix()})))"],
            [f"{total} = min(2000, minval(int({vector()})))"],
            [f"{total} = count({matrix()} > 500)"],
            [f"if (any({matrix()} > 1000)) {total} = {total} + 1"],
            [f"{total} = dot_product({small(vector())}, {small(vector())})"],
            [f"{vector()} = sum({small(matrix())}, dim=2)"],
            [f"{matrix()} = matmul({small(matrix('n', 'p'))}, {small(matrix('p', 'm'))})"],
            [f"{vector()} = {vector()} - {self.array()}(2, 2)"],
        )  # fmt: skip
        if self.chance(0.25):
            self.random.choice((self.write_concurrent, self.write_in_loop))()
        else:
            self.case.add(*self.random.choice(choices))

    def write(self) -> Case:
        construct = self.random.choice(("kernels",) * 5 + ("serial", "parallel"))
        clauses = {"kernels": "", "serial": f"copy({self.total})"}.get(
            construct, f"copy({self.total}) num_gangs(1)"
        )
        self.assign(self.total, "q")
        self.case.add(self.language.directive(construct, clauses))
        for _ in range(self.random.randint(1, 3)):
            self.write_statement()
        self.case.add(self.language.directive("end", construct))
        self.assign(self.next_result(), self.total)
        return self.case


def array_statements(random: Random, language: Language) -> Case:
    return Statements(random, language).write()
