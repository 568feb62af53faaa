# Takes gdb to the start of the passes: into the driver's child, but not into clang or flang.
set breakpoint pending on
set follow-fork-mode child
tbreak stages.c:build
run
set follow-fork-mode parent
tbreak compile_unit
continue
