// A file's bytes, and a cursor that reads them as words or as binary values.
// A reader fails with just the cause; gz_source_blame adds the name and the cursor's place.
#ifndef GZ_MESH_FORMATS_SOURCE_H
#define GZ_MESH_FORMATS_SOURCE_H

#include "base/status.h"

typedef struct gz_source {
  const char *start, *end;
  const char *at; ///< NULL when a failure concerns the whole file
  bool binary;    ///< places are byte offsets, not lines
  bool comments;  ///< # ends a line, and a backslash before a line end continues it
  char *decoded;  ///< owns `start`, once another encoding has been turned into UTF-8
} gz_source;

typedef struct gz_word {
  const char *start;
  size_t length; ///< 0 at the end of a line or of the file
} gz_word;

/// Decodes the rest of the bytes with gz_decode_text.
graze_status gz_source_decode(gz_source *source);

/// Puts "name:line: " or "name: at byte N: " before the last error, and returns `status`.
graze_status gz_source_blame(const gz_source *source, const char *name, graze_status status);

static inline size_t gz_source_left(const gz_source *source) {
  return (size_t)(source->end - source->at);
}

/// Skips blanks, and tells whether the line has no more words.
bool gz_at_line_end(gz_source *source);
/// Moves to the next word, on whatever line. False if there is none.
bool gz_find_word(gz_source *source);
/// Takes the next word of this line.
gz_word gz_take_word(gz_source *source);
/// Takes the rest of this line, comment and all, without the blanks around it.
gz_word gz_take_line(gz_source *source);

/// Compares without regard to case. `keyword` is in lower case.
bool gz_word_is(gz_word word, const char *keyword);
/// Fails, saying that `word` is not the `expected` thing.
graze_status gz_unexpected(gz_source *source, gz_word word, const char *expected);

// Each of these takes the next word of this line.
graze_status gz_take_number(gz_source *source, double *number);
/// `what` names it in a message. It may end at a slash.
graze_status gz_take_integer(gz_source *source, const char *what, int64_t *integer);
graze_status gz_take_count(gz_source *source, const char *what, uint64_t *count);

/// The unsigned value of `size` bytes.
static inline uint64_t gz_decode_unsigned(const char *bytes, int size, bool big_endian) {
  uint64_t value = 0;
  for (int i = 0; i < size; i++) {
    value |= (uint64_t)(unsigned char)bytes[i] << 8 * (big_endian ? size - 1 - i : i);
  }
  return value;
}

static inline double gz_float_of_bits(uint64_t bits) {
  return (union {
           uint32_t bits;
           float value;
         }){(uint32_t)bits}
      .value;
}

#endif
