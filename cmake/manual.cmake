# Fills a manual page's list of flags from the compiler's own --help.
#   cmake -DCOMPILER=accord-cc -DINPUT=page.in -DOUTPUT=page -P manual.cmake
execute_process(COMMAND "${COMPILER}" --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
string(FIND "${help}" "\nStages" start)
string(SUBSTRING "${help}" ${start} -1 flags)
string(REPLACE "-" "\\-" flags "${flags}")
string(REGEX REPLACE "\n([A-Z][^\n]*):\n" ".SS \\1\n" flags "${flags}")
string(REGEX REPLACE "\n  (([^ \n]| [^ \n])+)  +" "\n.TP\n.B \"\\1\"\n" flags "${flags}")
string(STRIP "${flags}" FLAGS)
configure_file("${INPUT}" "${OUTPUT}" @ONLY)
