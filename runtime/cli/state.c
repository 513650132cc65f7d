// Lua makes and drops small blocks by the million. After a collection of a large heap, malloc takes
// several cache misses for each. Here a page holds blocks of one size, and is used up before the
// next. Lua gives the size of a block that it frees, so blocks need no header.
#include "state.h"

#include <lauxlib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  GRAIN = 16,
  SIZES = 16, ///< of small blocks, in grains
  PAGE_BYTES = 8192,
  BYTES_AT_ONCE = 64 * PAGE_BYTES,
};

/// At the start of a page, which is aligned to its size.
typedef struct page {
  _Alignas(GRAIN) void *free_blocks; ///< each holds the address of the next
  size_t used;
  struct page *next, *previous;
} page;

static page *open_pages[SIZES + 1]; ///< by grains, those that have a free block
static page *empty_pages;
static char *fresh_pages;
static size_t fresh_bytes;

static void open_page(page *own, size_t grains) {
  own->previous = NULL;
  own->next = open_pages[grains];
  if (own->next) {
    own->next->previous = own;
  }
  open_pages[grains] = own;
}

static void close_page(const page *own, size_t grains) {
  *(own->previous ? &own->previous->next : &open_pages[grains]) = own->next;
  if (own->next) {
    own->next->previous = own->previous;
  }
}

static page *take_page(void) {
  page *own = empty_pages;
  if (own) {
    empty_pages = own->next;
    return own;
  }
  if (fresh_bytes == 0) {
    fresh_pages = aligned_alloc(PAGE_BYTES, BYTES_AT_ONCE);
    if (!fresh_pages) {
      return NULL;
    }
    fresh_bytes = BYTES_AT_ONCE;
  }
  fresh_bytes -= PAGE_BYTES;
  return (page *)(fresh_pages + fresh_bytes);
}

static void push_block(page *own, void *block) {
  *(void **)block = own->free_blocks;
  own->free_blocks = block;
}

static void *take_block(size_t grains) {
  page *own = open_pages[grains];
  if (!own) {
    if (!(own = take_page())) {
      return NULL;
    }
    *own = (page){0};
    size_t size = grains * GRAIN, count = (PAGE_BYTES - sizeof *own) / size;
    do {
      push_block(own, (char *)(own + 1) + --count * size);
    } while (count > 0);
    open_page(own, grains);
  }
  void *block = own->free_blocks;
  own->free_blocks = *(void **)block;
  own->used++;
  __builtin_prefetch(own->free_blocks);
  if (!own->free_blocks) {
    close_page(own, grains);
  }
  return block;
}

static void give_back(void *block, size_t grains) {
  page *own = (page *)((char *)block - (uintptr_t)block % PAGE_BYTES);
  if (!own->free_blocks) {
    open_page(own, grains);
  }
  push_block(own, block);
  if (--own->used == 0 && (own->next || own->previous)) { // the last page of a size stays
    close_page(own, grains);
    own->next = empty_pages;
    empty_pages = own;
  }
}

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
  (void)context;
  size_t old_grains = block ? (old_size + GRAIN - 1) / GRAIN : 0;
  size_t grains = size / GRAIN + (size % GRAIN > 0);
  if (old_grains > SIZES && grains > SIZES) {
    return realloc(block, size);
  }
  if (grains == old_grains) {
    return block;
  }
  void *moved = grains > SIZES ? malloc(size) : grains > 0 ? take_block(grains) : NULL;
  if (!block || (size > 0 && !moved)) {
    return moved;
  }
  if (moved) {
    memcpy(moved, block, size < old_size ? size : old_size);
  }
  if (old_grains > SIZES) {
    free(block);
  } else {
    give_back(block, old_grains);
  }
  return moved;
}

/// As that of luaL_newstate, which can't be had without its allocator.
static void print_warning(void *context, const char *text, int goes_on) {
  static bool is_on, has_begun;
  (void)context;
  if (!has_begun && !goes_on && text[0] == '@') {
    is_on = strcmp(text, "@on") == 0 || (is_on && strcmp(text, "@off") != 0);
  } else if (is_on) {
    (void)fprintf(stderr, "%s%s%s", has_begun ? "" : "Lua warning: ", text, goes_on ? "" : "\n");
  }
  has_begun = goes_on;
}

lua_State *gz_new_state(void) {
#ifdef __SANITIZE_ADDRESS__
  const bool is_watched = true; // the sanitizer must see each block
#else
  const bool is_watched = false;
#endif
  lua_State *L = is_watched ? luaL_newstate() : lua_newstate(allocate, NULL);
  if (L) {
    lua_setwarnf(L, print_warning, NULL);
  }
  return L;
}
