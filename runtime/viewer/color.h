// Colours, as 0xRRGGBBAA in sRGB.
#ifndef GZ_VIEWER_COLOR_H
#define GZ_VIEWER_COLOR_H

#include <stdint.h>

typedef uint32_t gz_color;

/// From 0 to 1. Channel 0 is red, and 3 is alpha.
static inline float gz_color_channel(gz_color color, int channel) {
  return (float)(color >> (24 - 8 * channel) & 0xff) / 255;
}

/// The same colour with its alpha multiplied by `factor`, which is from 0 to 1.
static inline gz_color gz_color_fade(gz_color color, double factor) {
  return (color & 0xffffff00) | (uint8_t)((color & 0xff) * factor);
}

#endif
