#include "mesh/formats/source.h"

#include "base/memory.h"
#include "base/text.h"

enum {
  SHOWN_BYTES = 40,
  CONTROL_Z = 0x1a,
};

#define HUGE_INTEGER INT64_C(100000000000000000)

static void *allocate_decoded(void *context, size_t size) {
  gz_source *source = context;
  source->decoded = gz_alloc(size, 1);
  return source->decoded;
}

graze_status gz_source_decode(gz_source *source) {
  gz_text text = {source->at, gz_source_left(source)};
  source->at = NULL; // a failure names its own place
  GZ_TRY(gz_decode_text(&text, allocate_decoded, source));
  source->start = source->decoded ? source->decoded : source->start;
  source->at = text.start;
  source->end = text.start + text.size;
  return GRAZE_OK;
}

static size_t line_of(const gz_source *source) {
  size_t line = 1;
  // The end of the file belongs to its last line.
  const char *place = source->at < source->end ? source->at : source->end - 1;
  for (const char *at = source->start; at < place; at++) {
    line += *at == '\n' || (*at == '\r' && at[1] != '\n');
  }
  return line;
}

graze_status gz_source_blame(const gz_source *source, const char *name, graze_status status) {
  if (!source->at || source->start == source->end || status == GRAZE_ERROR_MEMORY) {
    return graze_fail(status, "%s: %s", name, graze_last_error());
  }
  if (source->binary) {
    return graze_fail(status, "%s: at byte %td: %s", name, source->at - source->start,
                      graze_last_error());
  }
  return graze_fail(status, "%s:%zu: %s", name, line_of(source), graze_last_error());
}

static bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

static bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == CONTROL_Z;
}

/// The length of the backslash and line end at `at`, or 0.
static int continuation_at(const gz_source *source, const char *at) {
  if (*at != '\\' || !source->comments) {
    return 0;
  }
  const char *next = at + 1;
  while (next < source->end && next - at < SHOWN_BYTES && is_blank(*next)) {
    next++;
  }
  if (next == source->end || !is_line_end(*next)) {
    return 0;
  }
  return (int)(next - at) + (*next == '\r' && next + 1 < source->end && next[1] == '\n' ? 2 : 1);
}

static bool ends_word(const gz_source *source, const char *at) {
  return at == source->end || is_blank(*at) || is_line_end(*at) ||
         (*at == '#' && source->comments) || continuation_at(source, at);
}

bool gz_at_line_end(gz_source *source) {
  const char *at = source->at;
  while (at < source->end) {
    int skipped = is_blank(*at) ? 1 : continuation_at(source, at);
    if (!skipped) {
      break;
    }
    at += skipped;
  }
  source->at = at;
  return at == source->end || is_line_end(*at) || (*at == '#' && source->comments);
}

bool gz_find_word(gz_source *source) {
  while (gz_at_line_end(source)) {
    gz_take_line(source);
    if (source->at == source->end) {
      return false;
    }
    source->at++;
  }
  return true;
}

gz_word gz_take_word(gz_source *source) {
  gz_at_line_end(source);
  const char *start = source->at, *at = start;
  while (!ends_word(source, at)) {
    at++;
  }
  source->at = at;
  return (gz_word){start, (size_t)(at - start)};
}

gz_word gz_take_line(gz_source *source) {
  gz_at_line_end(source);
  const char *start = source->at, *at = start;
  while (at < source->end && !is_line_end(*at)) {
    at++;
  }
  source->at = at;
  while (at > start && is_blank(at[-1])) {
    at--;
  }
  return (gz_word){start, (size_t)(at - start)};
}

bool gz_word_is(gz_word word, const char *keyword) {
  for (size_t i = 0; i < word.length; i++) {
    char c = word.start[i];
    if (!keyword[i] || (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != keyword[i]) {
      return false;
    }
  }
  return !keyword[word.length];
}

graze_status gz_unexpected(gz_source *source, gz_word word, const char *expected) {
  if (word.length == 0) {
    return graze_fail(GRAZE_ERROR_FORMAT, "expected %s, but the %s", expected,
                      source->at == source->end ? "file ends: it may be cut off" : "line ends");
  }
  char shown[SHOWN_BYTES + 1] = {0};
  for (size_t i = 0; i < word.length && i < SHOWN_BYTES; i++) {
    shown[i] = (char)(word.start[i] >= ' ' && word.start[i] <= '~' ? word.start[i] : '?');
  }
  source->at = word.start;
  return graze_fail(GRAZE_ERROR_FORMAT, "expected %s, but found '%s%s'", expected, shown,
                    word.length > SHOWN_BYTES ? "..." : "");
}

graze_status gz_take_number(gz_source *source, double *number) {
  gz_at_line_end(source);
  const char *end = gz_parse_number(source->at, source->end, number);
  if (!end || !ends_word(source, end)) {
    return gz_unexpected(source, gz_take_word(source), "a number");
  }
  source->at = end;
  return GRAZE_OK;
}

graze_status gz_take_integer(gz_source *source, const char *what, int64_t *integer) {
  gz_at_line_end(source);
  const char *at = source->at, *end = source->end;
  bool negative = at < end && *at == '-';
  at += at < end && (*at == '-' || *at == '+');
  const char *first = at;
  int64_t value = 0;
  for (; at < end && *at >= '0' && *at <= '9' && value < HUGE_INTEGER; at++) {
    value = 10 * value + (*at - '0');
  }
  if (at == first || !(ends_word(source, at) || *at == '/')) {
    return gz_unexpected(source, gz_take_word(source), what);
  }
  source->at = at;
  *integer = negative ? -value : value;
  return GRAZE_OK;
}

graze_status gz_take_count(gz_source *source, const char *what, uint64_t *count) {
  const char *start = source->at;
  int64_t integer = 0;
  GZ_TRY(gz_take_integer(source, what, &integer));
  if (integer < 0 || !ends_word(source, source->at)) {
    source->at = start;
    return gz_unexpected(source, gz_take_word(source), what);
  }
  *count = (uint64_t)integer;
  return GRAZE_OK;
}
