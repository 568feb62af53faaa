// Finds the sections of an ELF file. Whatever lies outside the file is taken to be absent.
#include "driver/elf_file.h"

#include "support/list.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static Bytes part_of(Bytes whole, uint64_t offset, uint64_t count) {
  if (!whole.start || offset > whole.count || count > whole.count - offset)
    return (Bytes){0};
  return (Bytes){whole.start + offset, count};
}

static bool read_at(Bytes whole, uint64_t offset, void *record, size_t bytes) {
  Bytes part = part_of(whole, offset, bytes);
  if (part.start)
    memcpy(record, part.start, bytes);
  return part.start;
}

static const char *string_at(Bytes strings, uint64_t offset) {
  if (offset >= strings.count || strings.start[strings.count - 1])
    return "";
  return strings.start + offset;
}

Bytes elf_open(const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return (Bytes){0};
  struct stat status;
  char *start = MAP_FAILED;
  if (fstat(descriptor, &status) == 0 && status.st_size >= EI_NIDENT)
    start = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (start == MAP_FAILED || memcmp(start, ELFMAG, SELFMAG) != 0 || start[EI_CLASS] != ELFCLASS64)
    return (Bytes){0};
  return (Bytes){start, status.st_size};
}

static Bytes contents_of(Bytes file, Elf64_Shdr section) {
  return section.sh_type == SHT_NOBITS ? (Bytes){0}
                                       : part_of(file, section.sh_offset, section.sh_size);
}

Bytes elf_section(Bytes file, const char *name) {
  Elf64_Ehdr header;
  Elf64_Shdr names, section;
  if (!read_at(file, 0, &header, sizeof header))
    return (Bytes){0};
  Bytes table = part_of(file, header.e_shoff, header.e_shnum * sizeof section);
  if (!read_at(table, header.e_shstrndx * sizeof names, &names, sizeof names))
    return (Bytes){0};
  for (size_t at = 0; read_at(table, at, &section, sizeof section); at += sizeof section)
    if (text_equals(string_at(contents_of(file, names), section.sh_name), name))
      return contents_of(file, section);
  return (Bytes){0};
}

Words elf_needed(Bytes file) {
  Bytes entries = elf_section(file, ".dynamic"), strings = elf_section(file, ".dynstr");
  Words names = NULL;
  Elf64_Dyn entry;
  for (size_t at = 0; read_at(entries, at, &entry, sizeof entry); at += sizeof entry)
    if (entry.d_tag == DT_NEEDED)
      arrput(names, string_at(strings, entry.d_un.d_val));
  return names;
}
