// Decimal numbers, correctly rounded, whatever the locale.
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  WORD_DIGITS = 19,      ///< so many always fit in 64 bits
  EXACT_POWERS = 22,     ///< of ten, as doubles
  WORD_POWERS = 27,      ///< of five, in 63 bits
  DECIDING_DIGITS = 780, ///< no halfway point between doubles has more than 767
};

#define HUGE_EXPONENT INT64_C(1000000000000)

/// The number is its digits, read as one integer, times ten to the `exponent`.
typedef struct decimal {
  const char *first, *end; ///< the digits, with the mark among them
  uint64_t word;           ///< their value, if `significant` is at most WORD_DIGITS
  int64_t significant, exponent;
} decimal;

static bool is_digit(const char *at, const char *end) {
  return at < end && *at >= '0' && *at <= '9';
}

static const char *read_digits(const char *at, const char *end, decimal *d) {
  for (; is_digit(at, end); at++) {
    d->significant += d->significant > 0 || *at != '0';
    d->word = 10 * d->word + (uint64_t)(*at - '0');
  }
  return at;
}

static const char *read_exponent(const char *at, const char *end, decimal *d) {
  if (at == end || (*at != 'e' && *at != 'E')) {
    return at;
  }
  const char *digit = at + 1;
  bool negative = digit < end && *digit == '-';
  digit += digit < end && (*digit == '-' || *digit == '+');
  int64_t value = 0;
  for (; is_digit(digit, end); at = ++digit) {
    value = value < HUGE_EXPONENT ? 10 * value + (*digit - '0') : value;
  }
  d->exponent += negative ? -value : value;
  return at;
}

/// Written without a decimal mark, a number means the same to strtod in every locale.
static double convert_slowly(const decimal *d) {
  char text[DECIDING_DIGITS + 32];
  int length = 0;
  bool more = false;
  for (const char *at = d->first; at < d->end; at++) {
    if (is_digit(at, d->end) && (length > 0 || *at != '0')) {
      if (length < DECIDING_DIGITS) {
        text[length++] = *at;
      } else {
        more = more || *at != '0';
      }
    }
  }
  text[length++] = more ? '1' : '0';
  snprintf(text + length, sizeof text - (size_t)length, "e%" PRId64,
           d->exponent + d->significant - length);
  return strtod(text, NULL);
}

/// word / 10^power. The quotient has over 64 bits, the lowest of which stands in for the remainder,
/// so its conversion is the only rounding.
static double divide_exactly(uint64_t word, int power) {
  uint64_t divisor = 1;
  for (int i = 0; i < power; i++) {
    divisor *= 5;
  }
  int shift = 64 + __builtin_clzll(word);
  __uint128_t dividend = (__uint128_t)word << shift, quotient = dividend / divisor;
  return ldexp((double)(quotient | (quotient * divisor != dividend)), -shift - power);
}

static double convert(const decimal *d) {
  static const double powers[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (d->significant == 0) {
    return 0;
  }
  if (d->significant <= WORD_DIGITS) {
    // Both operands are exact, so the one operation rounds correctly.
    if (d->word <= UINT64_C(1) << 53 && llabs(d->exponent) <= EXACT_POWERS) {
      return d->exponent < 0 ? (double)d->word / powers[-d->exponent]
                             : (double)d->word * powers[d->exponent];
    }
    if (d->exponent <= 0 && d->exponent >= -WORD_POWERS) {
      return divide_exactly(d->word, (int)-d->exponent);
    }
  }
  return convert_slowly(d);
}

const char *gz_parse_number(const char *at, const char *end, double *number) {
  bool negative = at < end && *at == '-';
  at += at < end && (*at == '-' || *at == '+');
  decimal d = {.first = at};
  at = read_digits(at, end, &d);
  bool has_whole = at > d.first;
  if (at < end && (*at == '.' || (*at == ',' && has_whole && is_digit(at + 1, end)))) {
    const char *fraction = at + 1;
    at = read_digits(fraction, end, &d);
    d.exponent = fraction - at;
  }
  if (!has_whole && d.exponent == 0) {
    return NULL;
  }
  d.end = at;
  at = read_exponent(at, end, &d);
  *number = negative ? -convert(&d) : convert(&d);
  return at;
}
