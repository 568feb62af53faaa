"""Writes sources that cannot be kept as plain files: generate.py saved|large FOLDER."""

import sys
from pathlib import Path

C = """// caf\xe9
void f(int n, int *a) {
\t#  pragma\tacc parallel loop \\
\t\tcopy(a[0:n]) /* d\xe9j\xe0 */
\tfor (int i = 0; i < n; i++) a[i] = 0;
}
"""
FORTRAN = """! caf\xe9
subroutine f(n, a)
\t!$ACC\tparallel loop & ! d\xe9j\xe0
\t!$acc& copy(a)
\tdo i = 1, n; a = 0; end do
end
"""
C_LOOP = "#pragma acc parallel loop copy(n)\nfor (int i = 0; i < n; i++) n++;\n"
FORTRAN_LOOP = "!$acc parallel loop copy(n)\ndo i = 1, n\nend do\n"


def saved(folder: Path) -> None:
    """With a byte-order mark, CRLF, tabs and Latin-1 comments, under an awkward name."""
    for suffix, text in (("c", C), ("f90", FORTRAN)):
        contents = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("latin-1")
        (folder / f'it\'s a "file".{suffix}').write_bytes(contents)


def large(folder: Path) -> None:
    """At and past the limits."""
    sources = {
        "many.c": "void f(int n) {\n" + C_LOOP * 10000 + "}\n",
        "many.f90": FORTRAN_LOOP * 10000 + "end\n",
        "deep.c": "void f(int n) {\n" + "#pragma acc data copy(n)\n" * 300 + ";}\n",
        "deep.f90": "!$acc data copy(n)\n" * 300 + "end\n",
        "long.c": "void f(int n) {\n#pragma acc wait(" + "n, " * 40000 + "n)\n}\n",
        "brackets.c": "void f(int n) {\n#pragma acc wait" + "(" * 300 + "n" + ")" * 300 + "\n}\n",
        "endless.f90": "include 'endless.f90'\n!$acc wait\nend\n",
    }
    for name, text in sources.items():
        (folder / name).write_text(text)


target = Path(sys.argv[2])
target.mkdir(parents=True, exist_ok=True)
{"saved": saved, "large": large}[sys.argv[1]](target)
