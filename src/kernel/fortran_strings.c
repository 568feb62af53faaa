// The intrinsics on default characters that flang leaves to its runtime, in device code.
#include "descriptor.h"

int accord_compare_characters(const unsigned char *first, const unsigned char *second,
                              size_t first_length, size_t second_length) {
  for (size_t i = 0; i < first_length || i < second_length; i++) {
    int a = i < first_length ? first[i] : ' ', b = i < second_length ? second[i] : ' ';
    if (a != b)
      return a < b ? -1 : 1;
  }
  return 0;
}

PROVIDE(int, _FortranACharacterCompareScalar1, const unsigned char *first,
        const unsigned char *second, size_t first_length, size_t second_length) {
  return accord_compare_characters(first, second, first_length, second_length);
}

PROVIDE(size_t, _FortranAIndex1, const unsigned char *string, size_t length,
        const unsigned char *part, size_t part_length, bool back) {
  for (size_t i = 0; i + part_length <= length; i++) {
    size_t start = back ? length - part_length - i : i;
    if (!accord_compare_characters(string + start, part, part_length, part_length))
      return start + 1;
  }
  return 0;
}

// The position of the first or last character that is, or is not, in the set; or 0.
static size_t find_member(const char *string, size_t length, const char *set, size_t set_length,
                          bool back, bool is_member) {
  for (size_t i = 0; i < length; i++) {
    size_t position = back ? length - 1 - i : i, member = 0;
    while (member < set_length && set[member] != string[position])
      member++;
    if ((member < set_length) == is_member)
      return position + 1;
  }
  return 0;
}

PROVIDE(size_t, _FortranAScan1, const char *string, size_t length, const char *set,
        size_t set_length, bool back) {
  return find_member(string, length, set, set_length, back, true);
}

PROVIDE(size_t, _FortranAVerify1, const char *string, size_t length, const char *set,
        size_t set_length, bool back) {
  return find_member(string, length, set, set_length, back, false);
}

static int64_t find_nonblank(const char *string, int64_t length, bool back) {
  return (int64_t)find_member(string, length, " ", 1, back, false);
}

static void allocate_strings(Descriptor *result, const Descriptor *model, int64_t length,
                             const char *file, int line) {
  if (model->type != ACCORD_TYPE_CHARACTER)
    accord_refuse(file, line, "device code has this intrinsic only for default characters");
  for (int i = 0; i < model->rank; i++)
    set_extent(result, i, model->dimensions[i].extent);
  result->element_bytes = length;
  allocate_contiguous(result, file);
}

PROVIDE(void, _FortranATrim, Descriptor *result, const Descriptor *string, PLACE) {
  int64_t length = find_nonblank(string->base, string->element_bytes, true);
  allocate_strings(result, string, length, file, line);
  __builtin_memcpy(result->base, string->base, length);
}

PROVIDE(void, _FortranARepeat, Descriptor *result, const Descriptor *string, int64_t copies,
        PLACE) {
  if (copies < 0)
    accord_refuse(file, line, "`repeat` is given a negative count");
  allocate_strings(result, string, copies * string->element_bytes, file, line);
  for (int64_t i = 0; i < result->element_bytes; i++)
    result->base[i] = string->base[i % string->element_bytes];
}

// Blanks that leave at one end come back at the other.
static void adjust(Descriptor *result, const Descriptor *strings, bool to_right, const char *file,
                   int line) {
  int64_t length = strings->element_bytes;
  allocate_strings(result, strings, length, file, line);
  for (int64_t i = 0; i < accord_element_count(strings); i++) {
    const char *from = accord_element_at(strings, i);
    int64_t start = find_nonblank(from, length, to_right) + (to_right ? 0 : length - 1);
    for (int64_t j = 0; j < length; j++)
      result->base[i * length + j] = from[(start + j) % length];
  }
}

PROVIDE(void, _FortranAAdjustl, Descriptor *result, const Descriptor *strings, PLACE) {
  adjust(result, strings, false, file, line);
}

PROVIDE(void, _FortranAAdjustr, Descriptor *result, const Descriptor *strings, PLACE) {
  adjust(result, strings, true, file, line);
}
