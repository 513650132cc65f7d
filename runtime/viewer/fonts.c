#include "viewer/fonts.h"

#include <SDL_ttf.h>
#include <limits.h>

enum {
  ATLAS_SIDE = 2048,
  SLOT_COUNT = 1024,
  REPLACEMENT = 0xfffd,
};

typedef struct font_cache {
  TTF_Font *face;
  gz_glyph slots[SLOT_COUNT]; ///< by code, modulo their number
} font_cache;

graze_status gz_fonts_start(gz_fonts *fonts) {
  if (TTF_Init() != 0) {
    return graze_fail(GRAZE_ERROR_FILE, "cannot start SDL_ttf: %s", TTF_GetError());
  }
  glGenTextures(1, &fonts->texture);
  glBindTexture(GL_TEXTURE_2D, fonts->texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, ATLAS_SIDE, ATLAS_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  return GRAZE_OK;
}

void gz_fonts_free(gz_fonts *fonts) {
  for (size_t i = 0; i < fonts->caches.count; i++) {
    TTF_CloseFont(fonts->caches.items[i].face);
  }
  gz_free(fonts->caches.items);
  TTF_Quit();
}

graze_status gz_fonts_add(gz_fonts *fonts, const char *path, int pixels, int *font) {
  GZ_TRY(GZ_RESERVE(&fonts->caches, fonts->caches.count + 1));
  TTF_Font *face = TTF_OpenFont(path, pixels);
  if (!face) {
    return graze_fail(GRAZE_ERROR_FILE, "%s: not a font (%s)", path, TTF_GetError());
  }
  TTF_SetFontHinting(face, TTF_HINTING_LIGHT);
  *font = (int)fonts->caches.count++;
  fonts->caches.items[*font] = (font_cache){.face = face};
  return GRAZE_OK;
}

int gz_fonts_height(const gz_fonts *fonts, int font) {
  return TTF_FontHeight(fonts->caches.items[font].face);
}

static uint32_t next_code(const char **text) {
  const unsigned char *bytes = (const unsigned char *)(*text)++;
  if (bytes[0] < 0x80) {
    return bytes[0];
  }
  int more = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
  uint32_t code = bytes[0] & (0x3fu >> more);
  for (int i = 1; i <= more; i++) {
    if (bytes[0] < 0xc2 || (bytes[i] & 0xc0) != 0x80) {
      return REPLACEMENT;
    }
    code = code << 6 | (bytes[i] & 0x3f);
  }
  *text += more;
  return code >= 0x80 && code <= 0x10ffff ? code : REPLACEMENT;
}

/// Copies a glyph's image into the texture. The cell is empty if there is no room.
static gz_rect shelve(gz_fonts *fonts, const SDL_Surface *image) {
  gz_rect *shelf = &fonts->shelf;
  if (shelf->width + image->w > ATLAS_SIDE) {
    *shelf = (gz_rect){.y = shelf->y + shelf->height};
  }
  if (shelf->y + image->h > ATLAS_SIDE) {
    fonts->full = true;
    return (gz_rect){0};
  }
  gz_rect cell = {shelf->width, shelf->y, image->w, image->h};
  shelf->width += image->w;
  shelf->height = SDL_max(shelf->height, image->h);
  glBindTexture(GL_TEXTURE_2D, fonts->texture);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, image->pitch);
  glTexSubImage2D(GL_TEXTURE_2D, 0, cell.x, cell.y, cell.width, cell.height, GL_RED,
                  GL_UNSIGNED_BYTE, image->pixels);
  return cell;
}

static gz_glyph render(gz_fonts *fonts, TTF_Font *face, uint32_t code) {
  gz_glyph glyph = {.code = code};
  TTF_GlyphMetrics32(face, code, &glyph.left, NULL, NULL, NULL, &glyph.advance);
  glyph.left = SDL_min(glyph.left, 0);
  // In a shaded glyph's palette, the index is the coverage.
  SDL_Color white = {255, 255, 255, 255}, black = {0, 0, 0, 255};
  SDL_Surface *image = code == ' ' ? NULL : TTF_RenderGlyph32_Shaded(face, code, white, black);
  if (image) {
    glyph.cell = shelve(fonts, image);
    SDL_FreeSurface(image);
  }
  return glyph;
}

gz_glyph gz_fonts_next(gz_fonts *fonts, int font, const char **text) {
  font_cache *cache = &fonts->caches.items[font];
  uint32_t code = next_code(text);
  gz_glyph *slot = &cache->slots[code % SLOT_COUNT];
  if (slot->code != code) {
    *slot = render(fonts, cache->face, code);
  }
  return *slot;
}

int gz_fonts_measure(gz_fonts *fonts, int font, const char *text) {
  int width = 0;
  while (*text && width < INT_MAX / 2) {
    width += gz_fonts_next(fonts, font, &text).advance;
  }
  return width;
}

void gz_fonts_tidy(gz_fonts *fonts) {
  if (!fonts->full) {
    return;
  }
  for (size_t i = 0; i < fonts->caches.count; i++) {
    memset(fonts->caches.items[i].slots, 0, sizeof fonts->caches.items[i].slots);
  }
  fonts->shelf = (gz_rect){0};
  fonts->full = false;
}
