// A program that the build runs. It writes one of the files that list every routine in C or in
// Fortran: generate NAME PATH.
#include "blas/call.h"
#include "blas/include/cublas_api.h"

#include <stdio.h>
#include <string.h>

typedef struct Routine {
  const BlasFamily *family;
  int precision;
  BlasForm form;
  BlasName name;
  BlasParameter returned; // NO_PARAMETER if it returns a status or nothing
} Routine;

static const struct {
  const char *prefix, *suffix; // of the symbol; the suffix is also part of the name
} FORMS[BLAS_FORMS] = {[BLAS_C] = {"", "_v2"},
                       [BLAS_C_LEGACY] = {"", ""},
                       [BLAS_FORTRAN] = {"accord_f_blas_", "_v2"},
                       [BLAS_FORTRAN_LEGACY] = {"accord_f_blas_", ""},
                       [BLAS_GENERIC] = {"accord_f_blas_", ""}};

static const char *const C_TYPES[] = {"float", "double", "cuComplex", "cuDoubleComplex", "int"};
static const char *const FORTRAN_TYPES[] = {"real(4)", "real(8)", "complex(4)", "complex(8)",
                                            "integer(4)"};

static int type_of(const Routine *routine, BlasParameter parameter) {
  BlasType type = accord_blas_parameters[parameter].type;
  if (type == BLAS_INTEGER)
    return BLAS_PRECISIONS;
  return type == BLAS_REAL ? routine->precision & BLAS_DOUBLE : routine->precision;
}

static bool has_handle(const Routine *routine) {
  return accord_blas_has_handle(routine->form);
}

static bool is_fortran(const Routine *routine) {
  return routine->form >= BLAS_FORTRAN;
}

static bool takes(const Routine *routine, BlasParameter parameter) {
  return has_handle(routine) || accord_blas_is_classic(routine->family, parameter);
}

static bool is_input(const Routine *routine, BlasParameter parameter) {
  if (parameter == B && !takes(routine, C))
    return false;
  for (const BlasArray *array = routine->family->arrays; array->parameter; array++)
    if (array->parameter == parameter)
      return array->access == BLAS_READ;
  return accord_blas_parameters[parameter].role != BLAS_RESULT;
}

static bool is_by_address(const Routine *routine, BlasParameter parameter) {
  BlasRole role = accord_blas_parameters[parameter].role;
  if (role == BLAS_OPTION)
    return is_fortran(routine) && !has_handle(routine);
  if (role == BLAS_SCALAR)
    return routine->form != BLAS_C_LEGACY;
  return role == BLAS_ARRAY || role == BLAS_RESULT;
}

static void print_name(const Routine *routine) {
  printf("%s%s", routine->form == BLAS_GENERIC ? routine->name.plain : routine->name.cublas,
         FORMS[routine->form].suffix);
}

static void print_symbol(const Routine *routine) {
  printf("%s", FORMS[routine->form].prefix);
  print_name(routine);
}

static void for_each_routine(BlasForm form, void (*print)(const Routine *routine)) {
  for (const BlasFamily *family = accord_blas_families; family->pattern; family++)
    for (int precision = 0; precision < BLAS_PRECISIONS; precision++)
      if (accord_blas_has_precision(family, precision))
        print(&(Routine){family, precision, form, accord_blas_name(family, precision),
                         accord_blas_has_handle(form) ? NO_PARAMETER : accord_blas_result(family)});
}

// ---- C ----

static void print_c_parameter(const Routine *routine, BlasParameter parameter) {
  const BlasParameterKind *kind = &accord_blas_parameters[parameter];
  const char *type = C_TYPES[type_of(routine, parameter)];
  bool is_address = is_by_address(routine, parameter);
  if (kind->role == BLAS_OPTION)
    type = has_handle(routine) ? kind->c_type : "char";
  printf("%s%s %s%s", is_address && is_input(routine, parameter) ? "const " : "", type,
         is_address ? "*" : "", kind->name);
}

static void print_c_heading(const Routine *routine) {
  const char *separator = has_handle(routine) ? ", " : "";
  printf("%s ", has_handle(routine) ? "cublasStatus_t"
                : routine->returned ? C_TYPES[type_of(routine, routine->returned)]
                                    : "void");
  print_symbol(routine);
  printf("(%s", has_handle(routine) ? "cublasHandle_t handle" : "");
  FOR_EACH_PARAMETER (parameter, routine->family) {
    if (!takes(routine, *parameter))
      continue;
    printf("%s", separator);
    print_c_parameter(routine, *parameter);
    separator = ", ";
  }
  printf(")");
}

static void print_prototype(const Routine *routine) {
  print_c_heading(routine);
  printf(";\n");
  if (routine->form == BLAS_C)
    printf("#define %s %s_v2\n", routine->name.cublas, routine->name.cublas);
}

static void print_header(BlasForm form) {
  printf("#ifdef __cplusplus\nextern \"C\" {\n#endif\n#pragma GCC visibility push(default)\n");
  for_each_routine(form, print_prototype);
  printf("#pragma GCC visibility pop\n#ifdef __cplusplus\n}\n#endif\n");
}

static void print_word(const Routine *routine, BlasParameter parameter) {
  if (!takes(routine, parameter) && parameter != routine->returned)
    parameter = parameter == C ? B : LDB;
  BlasRole role = accord_blas_parameters[parameter].role;
  bool is_address = is_by_address(routine, parameter);
  bool is_local = parameter == routine->returned || (role == BLAS_SCALAR && !is_address);
  printf("(intptr_t)%s%s, ",
         is_local                            ? "&"
         : role == BLAS_OPTION && is_address ? "*"
                                             : "",
         accord_blas_parameters[parameter].name);
}

static void print_entry(const Routine *routine) {
  print_c_heading(routine);
  printf(" {\n  static BlasEntry entry = {{.text = \"");
  print_name(routine);
  printf("\", .kind = ACCORD_SITE_HOST_DATA, .is_fortran = %d},\n", is_fortran(routine));
  printf("    &accord_blas_families[%td], %d, %d, NULL, NULL};\n",
         routine->family - accord_blas_families, routine->precision, routine->form);
  if (routine->returned)
    printf("  %s res = {0};\n", C_TYPES[type_of(routine, routine->returned)]);
  printf("  %saccord_blas_enter(&entry, __builtin_return_address(0), %s, (intptr_t[]){",
         has_handle(routine) ? "return " : "", has_handle(routine) ? "handle" : "NULL");
  FOR_EACH_PARAMETER (parameter, routine->family)
    print_word(routine, *parameter);
  printf("});\n%s}\n", routine->returned ? "  return res;\n" : "");
}

static void print_entries(BlasForm first) {
  printf("#include \"blas/call.h\"\n#include \"blas/include/cublas_api.h\"\n"
         "#pragma GCC visibility push(default)\n");
  for (BlasForm form = first; form < BLAS_FORMS; form++)
    for_each_routine(form, print_entry);
}

// ---- Fortran ----

static void print_dummy(const Routine *routine, BlasParameter parameter) {
  const BlasParameterKind *kind = &accord_blas_parameters[parameter];
  bool is_address = is_by_address(routine, parameter);
  printf("  %s%s :: %s%s\n",
         kind->role == BLAS_OPTION && is_address ? "character"
                                                 : FORTRAN_TYPES[type_of(routine, parameter)],
         !is_address                    ? ", value"
         : is_input(routine, parameter) ? ", intent(in)"
                                        : "",
         kind->name, kind->role == BLAS_ARRAY ? "(*)" : "");
  if (kind->role == BLAS_ARRAY)
    printf("  !dir$ ignore_tkr(r) %s\n", kind->name);
}

static void print_fortran_heading(const Routine *routine) {
  const char *separator = has_handle(routine) ? "," : "";
  if (has_handle(routine) || routine->returned)
    printf("%s function ", FORTRAN_TYPES[type_of(routine, routine->returned ?: INDEX_RESULT)]);
  else
    printf("subroutine ");
  print_name(routine);
  printf("(%s", has_handle(routine) ? "h" : "");
  FOR_EACH_PARAMETER (parameter, routine->family) {
    if (takes(routine, *parameter))
      printf("%s%s", separator, accord_blas_parameters[*parameter].name);
    separator = ",";
  }
  printf(") &\n    bind(c, name='");
  print_symbol(routine);
  printf("')\n");
}

static void print_interface(const Routine *routine) {
  print_fortran_heading(routine);
  if (has_handle(routine))
    printf("  import :: cublasHandle\n  type(cublasHandle), value :: h\n");
  FOR_EACH_PARAMETER (parameter, routine->family)
    if (takes(routine, *parameter))
      print_dummy(routine, *parameter);
  printf("end\n");
}

static void print_interfaces(BlasForm first) {
  for (BlasForm form = first; form < BLAS_FORMS; form++)
    for_each_routine(form, print_interface);
}

static void print_constants(BlasForm form) {
  (void)form;
#define X(name, value, text) "integer(4), parameter :: " #name " = " #value "\n"
  printf(ACCORD_CUBLAS_STATUSES(X) ACCORD_CUBLAS_OPERATIONS(X) ACCORD_CUBLAS_FILL_MODES(X));
  printf(ACCORD_CUBLAS_DIAGONALS(X) ACCORD_CUBLAS_SIDES(X));
  printf(ACCORD_CUBLAS_POINTER_MODES(X) ACCORD_CUBLAS_MATH_MODES(X));
#undef X
}

static void print_rename(const Routine *routine) {
  const char *name = routine->name.cublas;
  printf("use cublas, %s_legacy => %s, %s => %s_v2, %s_v2 => %s_v2\n", name, name, name, name, name,
         name);
}

static void print_renames(BlasForm form) {
  for_each_routine(form, print_rename);
}

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    void (*print)(BlasForm form);
    BlasForm form;
  } files[] = {{"cublas_v2_routines.h", print_header, BLAS_C},
               {"cublas_routines.h", print_header, BLAS_C_LEGACY},
               {"entries.c", print_entries, BLAS_C},
               {"constants.inc", print_constants, BLAS_FORTRAN},
               {"interfaces.inc", print_interfaces, BLAS_FORTRAN},
               {"renames.inc", print_renames, BLAS_FORTRAN}};
  for (size_t i = 0; count == 3 && i < sizeof files / sizeof *files; i++) {
    if (strcmp(arguments[1], files[i].name) != 0 || !freopen(arguments[2], "w", stdout))
      continue;
    printf(files[i].form >= BLAS_FORTRAN ? "! %s\n" : "/* %s */\n",
           "Written from Accord's table of BLAS routines.");
    files[i].print(files[i].form);
    return fclose(stdout) != 0;
  }
  fprintf(stderr, "usage: generate NAME PATH, where PATH can be written\n");
  return 1;
}
