// STL, binary or text. Normals are skipped: exporters often leave them zero or NaN.
#include <inttypes.h>

#include "mesh/formats/builder.h"

enum {
  COUNT_OFFSET = 80,
  HEADER_SIZE = 84,
  RECORD_SIZE = 50,
  NORMAL_SIZE = 12,
  PROBED_BYTES = HEADER_SIZE + 4 * RECORD_SIZE,
};

static uint64_t claimed_count(const gz_source *source) {
  return gz_decode_unsigned(source->start + COUNT_OFFSET, 4, false);
}

static double float_at(const char *bytes) {
  return gz_float_of_bits(gz_decode_unsigned(bytes, 4, false));
}

/// Padding is fine, but a further record would be a triangle that the header doesn't count.
static graze_status check_size(gz_source *source, uint64_t count) {
  size_t size = gz_source_left(source);
  uint64_t held = (size - HEADER_SIZE) / RECORD_SIZE;
  if (held < count) {
    source->at = source->end;
    return graze_fail(GRAZE_ERROR_FORMAT,
                      "the file is cut off, or not an STL: its header counts %" PRIu64
                      " triangles, but it holds %" PRIu64,
                      count, held);
  }
  source->at += HEADER_SIZE + count * RECORD_SIZE;
  for (const char *at = source->at; held > count && at < source->end; at++) {
    if (*at != 0 && *at != ' ') {
      return graze_fail(GRAZE_ERROR_FORMAT,
                        "the header counts %" PRIu64 " triangles, but there is room for %" PRIu64,
                        count, held);
    }
  }
  source->at = source->start + COUNT_OFFSET;
  return gz_check_claim(0, count);
}

static graze_status add_corner(gz_builder *builder, graze_vec3 point) {
  GZ_TRY(gz_add_vertex(builder, point));
  return gz_add_corner(builder, (int64_t)builder->vertices.count - 1, builder->vertices.count);
}

static graze_status read_binary(gz_source *source, gz_builder *builder) {
  source->binary = true;
  if (gz_source_left(source) < HEADER_SIZE) {
    source->at = source->end;
    return graze_fail(GRAZE_ERROR_FORMAT,
                      "the file is cut off, or not an STL: it ends within the header");
  }
  uint64_t count = claimed_count(source);
  GZ_TRY(check_size(source, count));
  GZ_TRY(GZ_RESERVE(&builder->vertices, 3 * count));
  GZ_TRY(GZ_RESERVE(&builder->indices, 3 * count));
  for (uint64_t t = 0; t < count; t++) {
    source->at = source->start + HEADER_SIZE + t * RECORD_SIZE + NORMAL_SIZE;
    for (int corner = 0; corner < 3; corner++, source->at += 3 * sizeof(float)) {
      const char *at = source->at;
      GZ_TRY(add_corner(builder, (graze_vec3){float_at(at), float_at(at + 4), float_at(at + 8)}));
    }
    GZ_TRY(gz_end_face(builder));
  }
  return GRAZE_OK;
}

static gz_word next_word(gz_source *source) {
  gz_find_word(source);
  return gz_take_word(source);
}

static graze_status expect(gz_source *source, gz_word word, const char *keyword) {
  return gz_word_is(word, keyword) ? GRAZE_OK : gz_unexpected(source, word, keyword);
}

static graze_status read_facet(gz_source *source, gz_builder *builder) {
  gz_word word = next_word(source);
  if (gz_word_is(word, "normal")) {
    for (int i = 0; i < 4 && !gz_word_is(word, "outer"); i++) {
      word = next_word(source);
    }
  }
  GZ_TRY(expect(source, word, "outer"));
  GZ_TRY(expect(source, next_word(source), "loop"));
  for (word = next_word(source); gz_word_is(word, "vertex"); word = next_word(source)) {
    graze_vec3 point;
    GZ_TRY(gz_take_point(source, &point));
    GZ_TRY(add_corner(builder, point));
  }
  if (!gz_word_is(word, "endloop")) {
    return gz_unexpected(source, word, "vertex or endloop");
  }
  GZ_TRY(gz_end_face(builder));
  return expect(source, next_word(source), "endfacet");
}

static graze_status read_solid(gz_source *source, gz_builder *builder) {
  GZ_TRY(expect(source, gz_take_word(source), "solid"));
  GZ_TRY(gz_begin_object(builder, gz_take_line(source)));
  gz_separate_object(builder);
  for (gz_word word = next_word(source); !gz_word_is(word, "endsolid"); word = next_word(source)) {
    if (gz_word_is(word, "facet")) {
      GZ_TRY(read_facet(source, builder));
    } else if (gz_word_is(word, "color")) {
      gz_take_line(source);
    } else {
      return gz_unexpected(source, word, "facet or endsolid");
    }
  }
  gz_take_line(source);
  return GRAZE_OK;
}

/// Many binary files start with "solid" too, but a count under the limit has a control byte.
static bool is_text(const gz_source *source) {
  size_t size = gz_source_left(source);
  for (size_t i = 0; i < size && i < PROBED_BYTES; i++) {
    if ((unsigned char)source->at[i] < '\t') {
      return false;
    }
  }
  gz_source ahead = *source;
  return gz_word_is(next_word(&ahead), "solid");
}

graze_status gz_read_stl(gz_source *source, gz_builder *builder) {
  builder->weld = true;
  gz_source raw = *source;
  size_t size = gz_source_left(source);
  if (size >= HEADER_SIZE && size == HEADER_SIZE + claimed_count(source) * RECORD_SIZE) {
    return read_binary(source, builder);
  }
  graze_status status = gz_source_decode(source);
  if (status == GRAZE_ERROR_MEMORY) {
    return status;
  }
  if (status != GRAZE_OK || !is_text(source)) {
    raw.decoded = source->decoded;
    *source = raw;
    return read_binary(source, builder);
  }
  while (gz_find_word(source)) {
    GZ_TRY(read_solid(source, builder));
  }
  return GRAZE_OK;
}
