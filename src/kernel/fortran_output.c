// List-directed output and stop statements in device code. A record is printed in one piece.
#include "descriptor.h"

enum { MOST_WORDS = 30, ROOM_FOR_ITEM = 32 };

typedef struct Record {
  Message format;
  uint64_t words[MOST_WORDS];
  int word_count;
  bool after_text;
} Record;

static void flush(Record *record) {
  accord_print(record->format.text, record->words);
  record->format.length = 0;
  record->word_count = 0;
}

static void put(Record *record, const char *format) {
  if (record->format.length + ROOM_FOR_ITEM > sizeof record->format.text ||
      record->word_count == MOST_WORDS)
    flush(record);
  accord_append(&record->format, format, SIZE_MAX);
  record->after_text = false;
}

static bool put_word(Record *record, const char *format, uint64_t word) {
  put(record, format);
  record->words[record->word_count++] = word;
  return true;
}

static bool put_real(Record *record, const char *format, double value) {
  uint64_t word;
  __builtin_memcpy(&word, &value, sizeof word);
  return put_word(record, format, word);
}

PROVIDE(Record *, _FortranAioBeginExternalListOutput, int unit, const char *file, int line) {
  (void)line;
  if (unit != 6 && unit != 0)
    accord_stop(ACCORD_STOP_STATEMENT, 1, "device code can only write to standard output");
  Record *record = accord_allocate_private(sizeof *record, file);
  record->format.length = 0;
  record->word_count = 0;
  record->after_text = false;
  return record;
}

PROVIDE(int, _FortranAioEndIoStatement, Record *record) {
  put(record, "\n");
  flush(record);
  accord_free(record);
  return 0;
}

PROVIDE(bool, _FortranAioOutputAscii, Record *record, const char *text, size_t length) {
  put(record, record->after_text ? "" : " ");
  for (size_t i = 0; i < length; i++)
    put(record, (char[]){text[i], text[i] == '%' ? '%' : '\0', '\0'});
  return record->after_text = true;
}

#define OUTPUT_INTEGER(bits)                                                                       \
  PROVIDE(bool, _FortranAioOutputInteger##bits, Record *record, int##bits##_t value) {             \
    return put_word(record, " %lld", (uint64_t)(int64_t)value);                                    \
  }
OUTPUT_INTEGER(8)
OUTPUT_INTEGER(16)
OUTPUT_INTEGER(32)
OUTPUT_INTEGER(64)

PROVIDE(bool, _FortranAioOutputReal32, Record *record, float value) {
  return put_real(record, " %#.7g", value);
}

PROVIDE(bool, _FortranAioOutputReal64, Record *record, double value) {
  return put_real(record, " %#.16g", value);
}

PROVIDE(bool, _FortranAioOutputComplex32, Record *record, float real, float imaginary) {
  return put_real(record, " (%#.7g", real) && put_real(record, ",%#.7g)", imaginary);
}

PROVIDE(bool, _FortranAioOutputComplex64, Record *record, double real, double imaginary) {
  return put_real(record, " (%#.16g", real) && put_real(record, ",%#.16g)", imaginary);
}

PROVIDE(bool, _FortranAioOutputLogical, Record *record, bool value) {
  put(record, value ? " T" : " F");
  return true;
}

static bool put_element(Record *record, const Descriptor *array, const void *element) {
  const float *singles = element;
  const double *doubles = element;
  switch (array->type) {
  case ACCORD_TYPE_FLOAT:
    return device__FortranAioOutputReal32(record, singles[0]);
  case ACCORD_TYPE_DOUBLE:
    return device__FortranAioOutputReal64(record, doubles[0]);
  case ACCORD_TYPE_FLOAT_COMPLEX:
    return device__FortranAioOutputComplex32(record, singles[0], singles[1]);
  case ACCORD_TYPE_DOUBLE_COMPLEX:
    return device__FortranAioOutputComplex64(record, doubles[0], doubles[1]);
  case ACCORD_TYPE_CHARACTER:
    return device__FortranAioOutputAscii(record, element, array->element_bytes);
  default:
    if (array->type == ACCORD_TYPE_BOOL ||
        (array->type >= ACCORD_TYPE_FIRST_LOGICAL && array->type <= ACCORD_TYPE_LAST_LOGICAL))
      return device__FortranAioOutputLogical(record, integer_at(element, array->element_bytes));
    return device__FortranAioOutputInteger64(record, integer_at(element, array->element_bytes));
  }
}

PROVIDE(bool, _FortranAioOutputDescriptor, Record *record, const Descriptor *array) {
  for (int64_t i = 0; i < accord_element_count(array); i++)
    put_element(record, array, accord_element_at(array, i));
  return true;
}

static Message stop_message(bool is_error, bool quiet) {
  Message message = {0};
  const char *statement = is_error ? "Fortran ERROR STOP" : "Fortran STOP";
  accord_append(&message, quiet ? "" : statement, SIZE_MAX);
  return message;
}

__attribute__((noinline, cold)) PROVIDE(void, _FortranAStopStatement, int code, bool is_error,
                                        bool quiet) {
  Message message = stop_message(is_error, quiet);
  if (code && !quiet) {
    accord_append(&message, ": code ", SIZE_MAX);
    accord_append_number(&message, code);
  }
  accord_stop(ACCORD_STOP_STATEMENT, code, message.text);
}

__attribute__((noinline, cold)) PROVIDE(void, _FortranAStopStatementText, const char *text,
                                        size_t length, bool is_error, bool quiet) {
  Message message = stop_message(is_error, quiet);
  accord_append(&message, ": ", quiet ? 0 : 2);
  accord_append(&message, text, quiet ? 0 : length);
  accord_stop(ACCORD_STOP_STATEMENT, is_error, message.text);
}

PROVIDE(void, _FortranAExit, int status) {
  accord_stop(ACCORD_STOP_STATEMENT, status, "");
}

PROVIDE(void, _FortranAReportFatalUserError, const char *text, const char *file, int line) {
  (void)file, (void)line;
  accord_stop(ACCORD_STOP_ASSERTION, 0, text);
}
