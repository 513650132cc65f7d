// Text: decoding a file's bytes, globs and decimal numbers. graze.system is built with these too.
#ifndef GZ_BASE_TEXT_H
#define GZ_BASE_TEXT_H

#include <stddef.h>

#include "graze/core.h"

typedef struct gz_text {
  const char *start;
  size_t size;
} gz_text;

/// Gives `size` bytes that the caller owns, or NULL.
typedef void *gz_text_allocator(void *context, size_t size);

/// Turns `text` into UTF-8 with no byte order mark, from the encoding that its mark or else its XML
/// declaration names. Nothing is guessed: other text is left as it is. Allocates at most once.
graze_status gz_decode_text(gz_text *text, gz_text_allocator *allocate, void *context);

/// `*` matches any characters but a slash, and `**` any at all.
bool gz_glob_matches(const char *pattern, const char *text);

/// Reads the number that starts at `at`, and gives its end, or NULL if none starts there. Its
/// decimal mark may be a point or, between digits, a comma. One too large becomes infinity.
const char *gz_parse_number(const char *at, const char *end, double *number);

enum {
  GZ_NUMBER_SIZE = 32
};

// These write no zero byte, and give the length. A double must be finite; -0 is written as 0.
size_t gz_format_integer(int64_t number, char text[GZ_NUMBER_SIZE]);
/// As printf's %.*g in the C locale, for a `count` from 1 to 17.
size_t gz_format_digits(double number, int count, char text[GZ_NUMBER_SIZE]);
/// The same with the fewest digits that read back as `number`.
size_t gz_format_number(double number, char text[GZ_NUMBER_SIZE]);

#endif
