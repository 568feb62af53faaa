// Writes and reads the records of stored units. One list of fields serves both.
#include "back/stored_units.h"

#include "abi/abi.h"
#include "support/list.h"

#include <string.h>

typedef struct Stream {
  bool is_reading;
  Text written;
  Bytes unread;
  bool is_broken; // it ended too soon, and has given zeroes since
} Stream;

static const char *take(Stream *stream, size_t count) {
  stream->is_broken |= count > stream->unread.count;
  if (stream->is_broken)
    return NULL;
  stream->unread.count -= count;
  stream->unread.start += count;
  return stream->unread.start - count;
}

static void carry(Stream *stream, void *field, size_t bytes) {
  if (!stream->is_reading) {
    text_add(&stream->written, field, bytes);
    return;
  }
  const char *stored = take(stream, bytes);
  if (stored)
    memcpy(field, stored, bytes);
  else
    memset(field, 0, bytes);
}

#define CARRY(stream, field) carry(stream, &(field), sizeof(field))

static void carry_bytes(Stream *stream, Bytes *bytes) {
  CARRY(stream, bytes->count);
  if (stream->is_reading)
    bytes->start = take(stream, bytes->count);
  else if (bytes->count)
    text_add(&stream->written, bytes->start, bytes->count);
}

static void carry_text(Stream *stream, const char **text) {
  Bytes bytes = {*text, *text ? strlen(*text) + 1 : 0};
  carry_bytes(stream, &bytes);
  stream->is_broken |= bytes.start && bytes.count && bytes.start[bytes.count - 1];
  *text = bytes.count ? bytes.start : NULL;
}

// An element takes a byte at least.
static size_t carry_length(Stream *stream, size_t length) {
  CARRY(stream, length);
  stream->is_broken |= stream->is_reading && length > stream->unread.count;
  return stream->is_broken ? 0 : length;
}

static void carry_texts(Stream *stream, const char ***list) {
  size_t length = carry_length(stream, arrlenu(*list));
  for (size_t i = 0; i < length; i++) {
    if (stream->is_reading)
      arrput(*list, NULL);
    carry_text(stream, &(*list)[i]);
  }
}

#define CARRY_NUMBERS(stream, list)                                                                \
  for (size_t i = 0, length = carry_length(stream, arrlenu(list)); i < length; i++) {              \
    if ((stream)->is_reading)                                                                      \
      arrput(list, 0);                                                                             \
    CARRY(stream, (list)[i]);                                                                      \
  }

static void carry_unit(Stream *stream, StoredUnit *unit) {
  CARRY(stream, unit->identity);
  carry_text(stream, &unit->source);
  carry_text(stream, &unit->tag);
  carry_texts(stream, &unit->exports);
  carry_texts(stream, &unit->kernel_imports);
  carry_texts(stream, &unit->routine_imports);
  CARRY(stream, unit->needs_link);
  CARRY(stream, unit->compute_capability);
  CARRY(stream, unit->max_registers);
  CARRY_NUMBERS(stream, unit->machine_code_for)
  CARRY(stream, unit->fast_math);
  CARRY(stream, unit->fast_functions);
  CARRY(stream, unit->line_info);
  carry_bytes(stream, &unit->bitcode);
  CARRY_NUMBERS(stream, unit->made_from)
}

// Every release starts a record with these.
static void carry_record(Stream *stream, uint32_t *version, Bytes *fields) {
  CARRY(stream, *version);
  carry_bytes(stream, fields);
}

static Bytes written_by(Stream *stream) {
  size_t count = text_length(&stream->written);
  return (Bytes){text_finish(&stream->written), count};
}

Bytes stored_unit_encode(StoredUnit unit) {
  Stream inner = {0}, outer = {0};
  carry_unit(&inner, &unit);
  Bytes fields = written_by(&inner);
  carry_record(&outer, &(uint32_t){ACCORD_ABI_VERSION}, &fields);
  return written_by(&outer);
}

StoredUnit *stored_units_decode(Bytes section) {
  StoredUnit *units = NULL;
  for (Stream outer = {.is_reading = true, .unread = section};;) {
    uint32_t version = 0;
    Stream inner = {.is_reading = true};
    carry_record(&outer, &version, &inner.unread);
    if (outer.is_broken)
      return units;
    if (version != ACCORD_ABI_VERSION)
      continue;
    StoredUnit unit = {0};
    carry_unit(&inner, &unit);
    if (!inner.is_broken && !inner.unread.count)
      arrput(units, unit);
  }
}
