// Makes the PTX that LLVM writes say the same to ptxas.
#include "back/targets/ptx_text.h"

#include "support/text.h"
#include "llvm/ir.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// ---- Symbols ----

static void spell_symbol(Value symbol) {
  const char *name = ir_name(symbol);
  if (LLVMGetIntrinsicID(symbol) || LLVMGetLinkage(symbol) == LLVMAppendingLinkage)
    return;
  // LLVM itself respells the dots in a name that other files cannot see.
  LLVMLinkage linkage = LLVMGetLinkage(symbol);
  bool keeps_dots = linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
  Text spelled = {0};
  for (const char *next = name; *next; next++)
    if (isalnum((unsigned char)*next) || strchr("_$", *next) || (keeps_dots && *next == '.'))
      text_add(&spelled, next, 1);
    else
      text_format(&spelled, "_$%02x", (unsigned char)*next);
  ir_rename(symbol, text_finish(&spelled));
}

void ptx_text_spell_symbols(void) {
  for (Value next = LLVMGetFirstFunction(ir_module); next; next = LLVMGetNextFunction(next))
    spell_symbol(next);
  FOR_EACH_OF (global, ir_globals())
    spell_symbol(global);
}

// ---- Lines ----

// ptxas ends a string at a quote, even after a backslash.
static void write_file_directive(Text *output, const char *line) {
  for (bool is_escaped = false; *line; line++) {
    if (is_escaped && *line == '"')
      text_add_string(output, "042");
    else
      text_add(output, line, 1);
    is_escaped = !is_escaped && *line == '\\';
  }
}

static long bits_of_register(const char *name) {
  if (starts_with(name, "%rd"))
    return 64;
  if (starts_with(name, "%rs"))
    return 16;
  return starts_with(name, "%r") ? 32 : 0;
}

// ptxas converts the value, where it should truncate it, if a store is narrower than a register
// that last held a real number. Each such register is first truncated into one of the store's
// width.
static void write_store(Text *output, const char *line) {
  const char *type = line + strcspn(line, " ");
  while (is_digit(type[-1]))
    type--;
  long bits = strtol(type, NULL, 10);
  Text store = {0};
  int count = 0;
  for (const char *source = strchr(line, ']'); (source = strchr(source, '%')); source++) {
    long register_bits = bits_of_register(source);
    if (register_bits <= bits)
      continue;
    int length = (int)strcspn(source, ",};");
    if (!count)
      text_add_string(output, "\t{ ");
    text_format(output, ".reg .b%ld %%narrow%d; cvt.u%ld.u%ld %%narrow%d, %.*s; ", bits, count,
                bits, register_bits, count, length, source);
    text_format(&store, "%.*s%%narrow%d", (int)(source - line), line, count++);
    line = source + length;
  }
  text_format(output, "%s%s", text_finish(&store), line);
  if (count)
    text_add_string(output, " }");
}

const char *ptx_text_mend(char *ptx) {
  Text output = {0};
  char *rest = NULL;
  for (char *line = strtok_r(ptx, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    if (starts_with(line, "\tst."))
      write_store(&output, line);
    else if (starts_with(line, "\t.file\t"))
      write_file_directive(&output, line);
    else
      text_add_string(&output, line);
    text_add_string(&output, "\n");
  }
  return text_finish(&output);
}
