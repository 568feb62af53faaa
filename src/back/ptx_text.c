#include "back/ptx_text.h"

#include "back/lowering.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ---- Symbols ----

static void spell_symbol(Value symbol) {
  const char *name = ir_name(symbol), *done = "", *rest = name;
  if (starts_with(name, "llvm."))
    return;
  // LLVM itself respells the dots in a name that other files cannot see.
  LLVMLinkage linkage = LLVMGetLinkage(symbol);
  const char *signs =
      linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage ? "_$." : "_$";
  for (const char *next = name; *next; next++)
    if (!isalnum((unsigned char)*next) && !strchr(signs, *next)) {
      done = arena_format("%s%.*s_$%02x", done, (int)(next - rest), rest, (unsigned char)*next);
      rest = next + 1;
    }
  if (rest != name)
    ir_rename(symbol, arena_format("%s%s", done, rest));
}

void ptx_text_spell_symbols(void) {
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    spell_symbol(next);
  FOR_EACH_OF (global, ir_globals())
    spell_symbol(global);
}

// ---- Lines ----

// ptxas ends a string at a quote, even after a backslash.
static void write_file_directive(FILE *output, const char *line) {
  for (bool is_escaped = false; *line; line++) {
    if (is_escaped && *line == '"')
      fputs("042", output);
    else
      fputc(*line, output);
    is_escaped = !is_escaped && *line == '\\';
  }
  fputc('\n', output);
}

static long bits_of_register(const char *name) {
  return !starts_with(name, "%r") ? 0 : name[2] == 'd' ? 64 : name[2] == 's' ? 16 : 32;
}

// ptxas converts the value, where it should truncate it, if a store is narrower than a register
// that last held a real number. Each such register is first truncated into one of the store's
// width.
static void write_store(FILE *output, const char *line) {
  const char *rest = strchr(line, ']'), *type = line + strcspn(line, " ");
  while (isdigit((unsigned char)type[-1]))
    type--;
  long bits = strtol(type, NULL, 10);
  const char *store = arena_copy(line, (size_t)(rest - line));
  int count = 0;
  for (const char *source; (source = strchr(rest, '%'));) {
    int length = (int)strcspn(source, ",};");
    const char *stored = arena_copy(source, (size_t)length);
    if (bits_of_register(source) > bits) {
      stored = arena_format("%%narrow%d", count);
      fprintf(output, "%s.reg .b%ld %s; cvt.u%ld.u%ld %s, %.*s; ", count++ ? "" : "\t{ ", bits,
              stored, bits, bits_of_register(source), stored, length, source);
    }
    store = arena_format("%s%.*s%s", store, (int)(source - rest), rest, stored);
    rest = source + length;
  }
  fprintf(output, "%s%s%s\n", store, rest, count ? " }" : "");
}

const char *ptx_text_mend(char *ptx) {
  char *text = NULL, *rest = NULL;
  size_t length = 0;
  FILE *output = open_memstream(&text, &length);
  for (char *line = strtok_r(ptx, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    if (starts_with(line, "\tst."))
      write_store(output, line);
    else if (starts_with(line, "\t.file\t"))
      write_file_directive(output, line);
    else
      fprintf(output, "%s\n", line);
  fclose(output);
  const char *mended = arena_copy(text, length);
  free(text);
  return mended;
}
