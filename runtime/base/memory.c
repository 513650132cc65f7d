#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static void *libc_allocator(void *context, void *block, size_t size) {
  (void)context;
  if (size == 0) {
    free(block);
    return NULL;
  }
  return realloc(block, size);
}

static graze_allocator *current_allocator = libc_allocator;
static void *current_context;

void graze_set_allocator(graze_allocator *allocator, void *context) {
  current_allocator = allocator ? allocator : libc_allocator;
  current_context = context;
}

void *gz_realloc(void *block, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) {
    return NULL;
  }
  return current_allocator(current_context, block, bytes ? bytes : 1);
}

void *gz_alloc(size_t count, size_t size) {
  return gz_realloc(NULL, count, size);
}

void *gz_alloc_zeroed(size_t count, size_t size) {
  void *block = gz_alloc(count, size);
  return block ? memset(block, 0, count * size) : NULL;
}

void gz_free(void *block) {
  if (block) {
    current_allocator(current_context, block, 0);
  }
}

// The byte before an aligned block says how far back its allocation starts.
void *gz_alloc_aligned(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) {
    return NULL;
  }
  unsigned char *start = gz_alloc(bytes + GZ_CACHE_LINE, 1);
  if (!start) {
    return NULL;
  }
  size_t offset = GZ_CACHE_LINE - (uintptr_t)start % GZ_CACHE_LINE;
  start[offset - 1] = (unsigned char)offset;
  return start + offset;
}

void *gz_alloc_aligned_zeroed(size_t count, size_t size) {
  void *block = gz_alloc_aligned(count, size);
  return block ? memset(block, 0, count * size) : NULL;
}

void gz_free_aligned(void *block) {
  if (block) {
    unsigned char *bytes = block;
    gz_free(bytes - bytes[-1]);
  }
}

graze_status gz_array_grow(void *items_address, size_t *capacity, size_t total, size_t item_size) {
  size_t doubled = *capacity < 8 ? 8 : 2 * *capacity;
  size_t grown = total > doubled ? total : doubled;
  void *items;
  memcpy(&items, items_address, sizeof items);
  items = gz_realloc(items, grown, item_size);
  if (!items) {
    return gz_out_of_memory();
  }
  memcpy(items_address, &items, sizeof items);
  *capacity = grown;
  return GRAZE_OK;
}
