// Glyphs, drawn by SDL_ttf on first use and kept in one texture.
#ifndef GZ_VIEWER_FONTS_H
#define GZ_VIEWER_FONTS_H

#include "viewer/gl.h"

typedef struct gz_rect {
  int x, y, width, height;
} gz_rect;

typedef struct gz_glyph {
  uint32_t code;
  gz_rect cell; ///< in the texture
  int left;     ///< of the cell, from the pen
  int advance;
} gz_glyph;

/// All zeros is one that is not started.
typedef struct gz_fonts {
  GZ_ARRAY(struct font_cache) caches;
  GLuint texture; ///< its red channel is the coverage
  gz_rect shelf;  ///< the part of the texture's last row that is taken
  bool full;
} gz_fonts;

graze_status gz_fonts_start(gz_fonts *fonts);
void gz_fonts_free(gz_fonts *fonts);

/// Opens a font, `pixels` to the em. Fonts are numbered from 0.
graze_status gz_fonts_add(gz_fonts *fonts, const char *path, int pixels, int *font);
int gz_fonts_height(const gz_fonts *fonts, int font);

/// The glyph at *text, which it moves past. A byte that is not UTF-8 gives U+FFFD, and a glyph that
/// cannot be drawn is blank.
gz_glyph gz_fonts_next(gz_fonts *fonts, int font, const char **text);

/// In pixels.
int gz_fonts_measure(gz_fonts *fonts, int font, const char *text);

/// Makes room if the texture is full. No glyph may be waiting to be drawn.
void gz_fonts_tidy(gz_fonts *fonts);

#endif
