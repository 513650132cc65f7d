// Numbers as text, whatever the locale. printf would take a microsecond or two for each.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
  MOST_FIVES = 32 ///< 2⁵³ times five to this power fits in 128 bits
};

/// digits[0].digits[1]... times ten to the `exponent`.
typedef struct scientific {
  char digits[GZ_NUMBER_SIZE];
  int exponent;
} scientific;

size_t gz_format_integer(int64_t number, char text[GZ_NUMBER_SIZE]) {
  char *start = text + GZ_NUMBER_SIZE;
  uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
  do {
    *--start = (char)('0' + rest % 10);
  } while ((rest /= 10) > 0);
  if (number < 0) {
    *--start = '-';
  }
  size_t length = (size_t)(text + GZ_NUMBER_SIZE - start);
  memmove(text, start, length);
  return length;
}

/// size · 10^power, rounded to a whole number with ties to even; or 0 if 128 bits won't do.
static uint64_t scaled_exactly(double size, int power) {
  int binary;
  __uint128_t product = (uint64_t)(frexp(size, &binary) * 0x1p53);
  int shift = 53 - binary - power;
  if (power < 0 || power > MOST_FIVES || shift < 1 || shift > 127) {
    return 0;
  }
  for (int i = 0; i < power; i++) {
    product *= 5;
  }
  __uint128_t whole = product >> shift, rest = product - (whole << shift);
  return (uint64_t)whole + (rest + (whole & 1) > (__uint128_t)1 << (shift - 1));
}

/// Rounds a positive number to `count` digits, as printf does.
static scientific rounded(double size, int count) {
  // log₁₀ 2 times the binary exponent gives the decimal one, or one less.
  scientific result = {.exponent = (int)floor(ilogb(size) * 0.30102999566398120)};
  for (uint64_t whole; (whole = scaled_exactly(size, count - 1 - result.exponent));
       result.exponent++) {
    if (gz_format_integer((int64_t)whole, result.digits) == (size_t)count) {
      return result;
    }
  }
  char text[2 * GZ_NUMBER_SIZE];
  (void)snprintf(text, sizeof text, "%.*e", count - 1, size);
  const char *mark = strrchr(text, 'e');
  result.digits[0] = text[0];
  memcpy(result.digits + 1, mark - (count - 1), (size_t)count - 1);
  result.exponent = (int)strtol(mark + 1, NULL, 10);
  return result;
}

size_t gz_format_digits(double number, int count, char text[GZ_NUMBER_SIZE]) {
  scientific form = number == 0 ? (scientific){"0", 0} : rounded(fabs(number), count);
  int kept = number == 0 ? 1 : count;
  while (kept > 1 && form.digits[kept - 1] == '0') {
    kept--;
  }
  bool has_exponent = form.exponent < -4 || form.exponent >= count;
  int units = has_exponent ? 0 : form.exponent; // the digit before the point
  char *at = text;
  if (number < 0) {
    *at++ = '-';
  }
  for (int i = units < 0 ? units : 0; i < kept || i <= units; i++) {
    if (i == units + 1) {
      *at++ = '.';
    }
    *at++ = (char)(i >= 0 && i < kept ? form.digits[i] : '0');
  }
  return (size_t)(at - text) +
         (size_t)(has_exponent ? snprintf(at, 6, "e%+03d", form.exponent) : 0);
}

size_t gz_format_number(double number, char text[GZ_NUMBER_SIZE]) {
  // Trailing zeros are dropped, and up to DBL_DIG digits survive any normal double.
  for (int count = fabs(number) < DBL_MIN ? 1 : DBL_DIG;; count++) {
    size_t length = gz_format_digits(number, count, text);
    double read = 0;
    if (count == DBL_DECIMAL_DIG ||
        (gz_parse_number(text, text + length, &read) && read == number)) {
      return length;
    }
  }
}
