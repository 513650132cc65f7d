#include <ctype.h>
#include <string.h>

#include "fuzz.h"

enum {
  LONGEST_PIECE = 400
};

typedef struct span {
  size_t start, end;
} span;

typedef struct input {
  uint8_t *data;
  size_t size, capacity;
  uint64_t *state;
} input;

uint64_t fuzz_random(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static size_t below(const input *in, size_t limit) {
  return (size_t)(fuzz_random(in->state) % limit);
}

static int is_numeric(int c) {
  return isdigit(c) || c == '.' || c == '-';
}

static int is_wordlike(int c) {
  return isalnum(c) || c == '_';
}

static int is_in_line(int c) {
  return c != '\n';
}

/// The first run of such bytes from some place on.
static span pick(const input *in, int (*belongs)(int)) {
  size_t start = below(in, in->size + 1);
  while (start < in->size && !belongs(in->data[start])) {
    start++;
  }
  size_t end = start;
  while (end < in->size && belongs(in->data[end])) {
    end++;
  }
  while (start > 0 && start < in->size && belongs(in->data[start - 1])) {
    start--;
  }
  return (span){start, end};
}

static size_t replace(const input *in, span old, const void *bytes, size_t length) {
  uint8_t piece[LONGEST_PIECE];
  length = length < sizeof piece ? length : sizeof piece;
  size_t size = in->size - (old.end - old.start) + length;
  if (size > in->capacity) {
    return in->size;
  }
  memcpy(piece, bytes, length);
  memmove(in->data + old.start + length, in->data + old.end, in->size - old.end);
  memcpy(in->data + old.start, piece, length);
  return size;
}

static size_t replace_with_one_of(const input *in, span old, const char *const *words,
                                  size_t count) {
  const char *word = words[below(in, count)];
  return replace(in, old, word, strlen(word));
}

static size_t copy_over(const input *in, int (*belongs)(int)) {
  span from = pick(in, belongs);
  return replace(in, pick(in, belongs), in->data + from.start, from.end - from.start);
}

static size_t change_bytes(const input *in) {
  static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
  size_t start = below(in, in->size + 1), end = start + 1 + below(in, 4);
  uint64_t noise = fuzz_random(in->state);
  if (noise % 2) {
    memset(&noise, edges[below(in, sizeof edges)], sizeof noise);
  }
  return replace(in, (span){start, end < in->size ? end : in->size}, &noise, end - start);
}

size_t fuzz_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t *state) {
  static const char *const numbers[] = {"0",    "1",      "2",          "3",
                                        "4",    "-1",     "0.5",        "7",
                                        "255",  "65536",  "1e-9",       "1e-320",
                                        "1e29", "-1e308", "2147483647", "4000000000",
                                        "nan",  "1e999",  "",           "9223372036854775807"};
  static const char *const marks[] = {"\"", ",",  ";",  "\t",   "\n",   "\r", " ", "#",
                                      "/",  "[]", "{}", "null", "true", "\\", "%", "&#1;"};
  input in = {data, size, capacity, state};
  span line = pick(&in, is_in_line);
  line.end += line.end < size;
  size_t place = below(&in, size + 1);
  switch (below(&in, 12)) {
  case 0:
    return copy_over(&in, is_wordlike);
  case 1:
    return copy_over(&in, is_in_line);
  case 2:
    return replace(&in, line, "", 0);
  case 3:
    return replace(&in, (span){line.start, line.start}, data + line.start, line.end - line.start);
  case 4:
    return replace_with_one_of(&in, pick(&in, is_wordlike), marks, sizeof marks / sizeof *marks);
  case 5:
    return below(&in, 4)
               ? replace_with_one_of(&in, (span){place, place}, marks, sizeof marks / sizeof *marks)
               : place;
  case 6:
  case 7:
    return change_bytes(&in);
  default:
    return replace_with_one_of(&in, pick(&in, is_numeric), numbers,
                               sizeof numbers / sizeof *numbers);
  }
}
