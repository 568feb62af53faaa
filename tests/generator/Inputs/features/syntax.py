"""How C, C++ and Fortran spell statements and expressions."""

from abc import ABC, abstractmethod

from datatypes import C_INT, FORTRAN_INT, Type


def indented(lines: list[str]) -> list[str]:
    return [line if line.startswith("#") else f"  {line}" for line in lines]


def plus(expression: str, amount: int) -> str:
    if expression.isdigit():
        return str(int(expression) + amount)
    return f"{expression} {'-' if amount < 0 else '+'} {abs(amount)}" if amount else expression


class Syntax(ABC):
    is_fortran = False
    is_cpp = False
    int_type: Type
    sentinel: str

    def directive(self, *words: str) -> str:
        return " ".join((self.sentinel, *(word for word in words if word)))

    @abstractmethod
    def assign(self, target: str, value: str) -> str: ...

    @abstractmethod
    def call(self, name: str, *arguments: str) -> str: ...

    @abstractmethod
    def remainder(self, value: str, divisor: int) -> str: ...

    @abstractmethod
    def binary(self, operator: str, left: str, right: str) -> str:
        """The operator is spelled as in a reduction clause."""

    @abstractmethod
    def span(self, first: int, count: int) -> str: ...

    @abstractmethod
    def when(self, condition: str, body: list[str]) -> list[str]: ...

    @abstractmethod
    def count(self, index: str, count: int, body: list[str]) -> list[str]:
        """A loop from 0. Fortran's index must have been declared."""

    @abstractmethod
    def block(self, kind: Type, name: str, body: list[str]) -> list[str]:
        """A block with one variable of its own."""

    @abstractmethod
    def region(self, name: str, clauses: list[str], body: list[str]) -> list[str]: ...


class C(Syntax):
    int_type = C_INT
    sentinel = "#pragma acc"

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {value};"

    def call(self, name: str, *arguments: str) -> str:
        return f"{name}({', '.join(arguments)});"

    def remainder(self, value: str, divisor: int) -> str:
        return f"({value}) % {divisor}"

    def binary(self, operator: str, left: str, right: str) -> str:
        if operator in ("max", "min"):
            return f"{left} {'>' if operator == 'max' else '<'} {right} ? {left} : {right}"
        return f"{left} {operator} {right}"

    def span(self, first: int, count: int) -> str:
        return f"{first}:{count}"

    def when(self, condition: str, body: list[str]) -> list[str]:
        return [f"if ({condition}) {{", *indented(body), "}"]

    def count(self, index: str, count: int, body: list[str]) -> list[str]:
        return [f"for (int {index} = 0; {index} < {count}; {index}++) {{", *indented(body), "}"]

    def block(self, kind: Type, name: str, body: list[str]) -> list[str]:
        return ["{", *indented([f"{kind.name} {name};", *body]), "}"]

    def region(self, name: str, clauses: list[str], body: list[str]) -> list[str]:
        return [self.directive(name, *clauses), "{", *indented(body), "}"]


class Cpp(C):
    is_cpp = True


class Fortran(Syntax):
    is_fortran = True
    int_type = FORTRAN_INT
    sentinel = "!$acc"

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {value}"

    def call(self, name: str, *arguments: str) -> str:
        return f"call {name}({', '.join(arguments)})"

    def remainder(self, value: str, divisor: int) -> str:
        return f"mod({value}, {divisor})"

    def binary(self, operator: str, left: str, right: str) -> str:
        if operator.isalpha():
            return f"{operator}({left}, {right})"
        return f"{left} {operator} {right}"

    def span(self, first: int, count: int) -> str:
        return f"{first}:{first + count - 1}"

    def when(self, condition: str, body: list[str]) -> list[str]:
        return [f"if ({condition}) then", *indented(body), "end if"]

    def count(self, index: str, count: int, body: list[str]) -> list[str]:
        return [f"do {index} = 0, {count - 1}", *indented(body), "end do"]

    def block(self, kind: Type, name: str, body: list[str]) -> list[str]:
        return ["block", *indented([f"{kind.name} :: {name}", *body]), "end block"]

    def region(self, name: str, clauses: list[str], body: list[str]) -> list[str]:
        return [self.directive(name, *clauses), *indented(body), self.directive("end", name)]
