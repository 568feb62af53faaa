// A program that the build runs. It writes one of the files that list every routine in C or in
// Fortran: generate NAME PATH.
#include "abi/deferral.h"
#include "blas/call.h"
#include "blas/include/cublas_api.h"

#include <assert.h>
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
  if (accord_blas_parameters[parameter].type == BLAS_INTEGER)
    return BLAS_PRECISIONS;
  return accord_blas_precision_of(parameter, routine->precision);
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
  if (!is_address)
    printf("%s %s", type, kind->name);
  else if (is_input(routine, parameter))
    printf("const %s *%s", type, kind->name);
  else
    printf("%s *%s", type, kind->name);
}

static const char *c_result_type(const Routine *routine) {
  if (has_handle(routine))
    return "cublasStatus_t";
  if (routine->returned)
    return C_TYPES[type_of(routine, routine->returned)];
  return "void";
}

// Opens the list of parameters, and gives what goes before the next one.
static const char *open_list(const Routine *routine, const char *handle, const char *comma) {
  printf("(");
  if (!has_handle(routine))
    return "";
  printf("%s", handle);
  return comma;
}

static void print_c_heading(const Routine *routine) {
  printf("%s ", c_result_type(routine));
  print_symbol(routine);
  const char *separator = open_list(routine, "cublasHandle_t handle", ", ");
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

// What turns the parameter, as the entry point has it, into the word that a call takes.
static const char *word_operator(const Routine *routine, BlasParameter parameter) {
  BlasRole role = accord_blas_parameters[parameter].role;
  bool is_address = is_by_address(routine, parameter);
  if (parameter == routine->returned || (role == BLAS_SCALAR && !is_address))
    return "&";
  if (role == BLAS_OPTION && is_address)
    return "*";
  return "";
}

// A form that works in place passes B and its stride for C and its own.
static void print_word(const Routine *routine, BlasParameter parameter) {
  if (!takes(routine, parameter) && parameter != routine->returned) {
    assert(parameter == C || parameter == LDC);
    parameter = parameter == C ? B : LDB;
  }
  printf("(intptr_t)%s%s, ", word_operator(routine, parameter),
         accord_blas_parameters[parameter].name);
}

static void print_entry(const Routine *routine) {
  if (!is_fortran(routine))
    printf("__attribute__((section(\"" ACCORD_VIGILANT_SECTION "\")))\n");
  print_c_heading(routine);
  printf(" {\n  static BlasEntry entry = {{.text = \"");
  print_name(routine);
  printf("\", .kind = ACCORD_SITE_HOST_DATA, .is_fortran = %d},\n", is_fortran(routine));
  printf("    &accord_blas_families[%td], %d, %d, ", routine->family - accord_blas_families,
         routine->precision, routine->form);
  print_symbol(routine);
  printf(", NULL, NULL};\n");
  if (routine->returned)
    printf("  %s res = {0};\n", c_result_type(routine));
  if (has_handle(routine))
    printf("  return accord_blas_enter(&entry, __builtin_return_address(0), handle, (intptr_t[]){");
  else
    printf("  accord_blas_enter(&entry, __builtin_return_address(0), NULL, (intptr_t[]){");
  FOR_EACH_PARAMETER (parameter, routine->family)
    print_word(routine, *parameter);
  printf("});\n");
  if (routine->returned)
    printf("  return res;\n");
  printf("}\n");
}

static void print_entries(BlasForm first) {
  printf("#include \"blas/call.h\"\n#include \"blas/include/cublas_api.h\"\n"
         "#pragma GCC visibility push(default)\n");
  for (BlasForm form = first; form < BLAS_FORMS; form++)
    for_each_routine(form, print_entry);
}

// ---- Fortran ----

static const char *dummy_attribute(const Routine *routine, BlasParameter parameter) {
  if (!is_by_address(routine, parameter))
    return ", value";
  if (is_input(routine, parameter))
    return ", intent(in)";
  return "";
}

static void print_dummy(const Routine *routine, BlasParameter parameter) {
  const BlasParameterKind *kind = &accord_blas_parameters[parameter];
  const char *type = FORTRAN_TYPES[type_of(routine, parameter)];
  if (kind->role == BLAS_OPTION && is_by_address(routine, parameter))
    type = "character";
  printf("  %s%s :: %s", type, dummy_attribute(routine, parameter), kind->name);
  if (kind->role == BLAS_ARRAY)
    printf("(*)\n  !dir$ ignore_tkr(r) %s", kind->name);
  printf("\n");
}

static void print_fortran_heading(const Routine *routine) {
  if (has_handle(routine))
    printf("integer(4) function ");
  else if (routine->returned)
    printf("%s function ", FORTRAN_TYPES[type_of(routine, routine->returned)]);
  else
    printf("subroutine ");
  print_name(routine);
  const char *separator = open_list(routine, "h", ",");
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
