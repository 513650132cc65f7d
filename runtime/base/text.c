#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
  LONGEST_NAME = 40,         ///< of a character set, by IANA's rule
  LONGEST_DECLARATION = 128, ///< room for a version, such a name, and spaces
  MOST_GROWTH = 3,           ///< one byte, such as windows-1252's euro sign, becomes three
};

static bool starts_with(gz_text text, const char *bytes, size_t size) {
  return text.size >= size && memcmp(text.start, bytes, size) == 0;
}

/// Leaves `name` empty if the text names no encoding.
static void find_encoding(gz_text text, char name[LONGEST_NAME + 1]) {
  if (starts_with(text, "\xff\xfe\0\0", 4) || starts_with(text, "\0\0\xfe\xff", 4)) {
    memcpy(name, "UTF-32", sizeof "UTF-32");
  } else if (starts_with(text, "\xff\xfe", 2) || starts_with(text, "\xfe\xff", 2)) {
    memcpy(name, "UTF-16", sizeof "UTF-16");
  } else if (starts_with(text, "<?xml", 5)) {
    char head[LONGEST_DECLARATION + 1] = {0};
    memcpy(head, text.start, text.size < LONGEST_DECLARATION ? text.size : LONGEST_DECLARATION);
    head[strcspn(head, ">")] = 0;
    const char *attribute = strstr(head, "encoding");
    if (attribute) {
      (void)sscanf(attribute, "encoding = %*1['\"]%40[-A-Za-z0-9._]", name);
    }
    // A declaration that reads as ASCII is not in UTF-16, though .NET's StringWriter says so.
    if (strncasecmp(name, "UTF-", 4) == 0) {
      name[0] = 0;
    }
  }
}

static graze_status convert(gz_text *text, const char *encoding, char *buffer) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1) {
    return graze_fail(GRAZE_ERROR_FORMAT, "the encoding \"%s\" is unknown", encoding);
  }
  char *in = (char *)(uintptr_t)text->start, *out = buffer; // NOLINT: iconv only reads `in`
  size_t left = text->size, room = MOST_GROWTH * text->size;
  // The second call gives a character that was held back for an accent that might follow.
  bool failed = iconv(converter, &in, &left, &out, &room) == (size_t)-1 ||
                iconv(converter, NULL, NULL, &out, &room) == (size_t)-1;
  bool cut_off = failed && errno == EINVAL;
  iconv_close(converter);
  if (failed) {
    return graze_fail(GRAZE_ERROR_FORMAT, "at byte %td: the %s text %s", in - text->start, encoding,
                      cut_off ? "is cut off within a character" : "holds an invalid character");
  }
  *text = (gz_text){buffer, (size_t)(out - buffer)};
  return GRAZE_OK;
}

graze_status gz_decode_text(gz_text *text, gz_text_allocator *allocate, void *context) {
  char encoding[LONGEST_NAME + 1] = "";
  find_encoding(*text, encoding);
  graze_status status = GRAZE_OK;
  if (encoding[0]) {
    char *buffer = allocate(context, MOST_GROWTH * text->size);
    status =
        buffer ? convert(text, encoding, buffer) : graze_fail(GRAZE_ERROR_MEMORY, "out of memory");
  } else if (text->size >= 2 && !text->start[0] != !text->start[1]) {
    status = graze_fail(GRAZE_ERROR_FORMAT, "not text, or UTF-16 without a byte order mark");
  }
  while (starts_with(*text, "\xef\xbb\xbf", 3)) {
    *text = (gz_text){text->start + 3, text->size - 3};
  }
  return status;
}

// On a mismatch the last `*` takes one more character; when it meets a slash, the last `**` does.
// Earlier stars never need to, so the time is polynomial and there is no recursion.
bool gz_glob_matches(const char *pattern, const char *text) {
  const char *star_pattern = NULL, *star_text = NULL, *any_pattern = NULL, *any_text = NULL;
  while (*pattern || *text) {
    if (*pattern == '*') {
      size_t stars = strspn(pattern, "*");
      pattern += stars;
      star_pattern = stars == 1 ? pattern : NULL;
      star_text = text;
      if (stars > 1) {
        any_pattern = pattern;
        any_text = text;
      }
    } else if (*pattern == *text) {
      pattern++;
      text++;
    } else if (star_pattern && *star_text && *star_text != '/') {
      pattern = star_pattern;
      text = ++star_text;
    } else if (any_pattern && *any_text) {
      pattern = any_pattern;
      text = ++any_text;
      star_pattern = NULL;
    } else {
      return false;
    }
  }
  return true;
}
