// What every user of OpenGL here needs: colours, programs, framebuffers and errors.
#ifndef GZ_VIEWER_GL_H
#define GZ_VIEWER_GL_H

#include <epoxy/gl.h>

#include "base/memory.h"

/// 0xRRGGBBAA, in sRGB.
typedef uint32_t gz_color;

/// From 0 to 1. Channel 0 is red, and 3 is alpha.
static inline float gz_color_channel(gz_color color, int channel) {
  return (float)(color >> (24 - 8 * channel) & 0xff) / 255;
}

/// The same colour with its alpha multiplied by `factor`, which is from 0 to 1.
static inline gz_color gz_color_fade(gz_color color, double factor) {
  return (color & 0xffffff00) | (uint8_t)((color & 0xff) * factor);
}

/// Both stages start with the version and then `prelude`.
graze_status gz_gl_program(const char *prelude, const char *vertex, const char *fragment,
                           GLuint *program);

/// Reads attribute `location` from the bound array buffer. Bytes are scaled to run from 0 to 1.
void gz_gl_attribute(GLuint location, int size, GLenum type, size_t stride, size_t offset);

/// Colour and depth to draw into. All zeros is none yet.
typedef struct gz_target {
  GLuint framebuffer, buffers[2];
  int width, height;
} gz_target;

/// Gives the target this size, and binds it. With 0 `samples` it is not multisampled.
graze_status gz_target_bind(gz_target *target, int width, int height, int samples);

/// Copies its colours to another framebuffer of the same size.
void gz_target_copy(const gz_target *target, GLuint framebuffer);

/// Fails if OpenGL has met an error since the last call.
graze_status gz_gl_check(void);

#endif
