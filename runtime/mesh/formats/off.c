// Geomview's OFF, as text: an optional keyword, the counts, a vertex a line, then a face a line.
// Colours, normals and texture coordinates at the ends of lines are skipped.
#include <inttypes.h>

#include "mesh/formats/builder.h"

typedef struct off_header {
  bool homogeneous;
  uint64_t vertex_count, face_count, edge_count;
} off_header;

/// Reads [ST][C][N][4][n]OFF. The counts may follow with no space between, as in ModelNet.
static graze_status read_keyword(gz_source *source, off_header *header) {
  gz_word word = gz_take_word(source);
  size_t prefix = 0;
  while (prefix + 3 <= word.length && !gz_word_is((gz_word){word.start + prefix, 3}, "off")) {
    prefix++;
  }
  if (prefix + 3 > word.length) {
    source->at = word.start;
    bool is_count = word.length > 0 && *word.start >= '0' && *word.start <= '9';
    return is_count ? GRAZE_OK : gz_unexpected(source, word, "'OFF'");
  }
  source->at = word.start + prefix + 3;
  gz_source ahead = *source;
  if (gz_word_is(gz_take_word(&ahead), "binary")) {
    return graze_fail(GRAZE_ERROR_FORMAT, "binary OFF can't be read: save it as text");
  }
  if (prefix > 0 && word.start[prefix - 1] == 'n') {
    prefix--;
    gz_find_word(source);
    gz_word dimension = gz_take_word(source);
    if (!gz_word_is(dimension, "3")) {
      return gz_unexpected(source, dimension, "the dimension 3");
    }
  }
  header->homogeneous = prefix > 0 && word.start[prefix - 1] == '4';
  return GRAZE_OK;
}

static graze_status read_header(gz_source *source, off_header *header) {
  gz_find_word(source);
  GZ_TRY(read_keyword(source, header));
  gz_find_word(source);
  GZ_TRY(gz_take_count(source, "the number of vertices", &header->vertex_count));
  GZ_TRY(gz_take_count(source, "the number of faces", &header->face_count));
  if (!gz_at_line_end(source)) {
    GZ_TRY(gz_take_count(source, "the number of edges", &header->edge_count));
  }
  return gz_check_claim(header->vertex_count, header->face_count);
}

static graze_status find_item(gz_source *source, const char *items, uint64_t done, uint64_t count) {
  if (!gz_find_word(source)) {
    return graze_fail(GRAZE_ERROR_FORMAT,
                      "the file is cut off: it ends after %" PRIu64 " of its %" PRIu64 " %s", done,
                      count, items);
  }
  return GRAZE_OK;
}

static graze_status read_vertex(gz_source *source, gz_builder *builder, bool homogeneous) {
  graze_vec3 point;
  GZ_TRY(gz_take_point(source, &point));
  if (homogeneous) {
    double w;
    GZ_TRY(gz_take_number(source, &w));
    point = (graze_vec3){point.x / w, point.y / w, point.z / w};
  }
  gz_take_line(source);
  return gz_add_vertex(builder, point);
}

static graze_status read_face(gz_source *source, gz_builder *builder) {
  uint64_t corner_count = 0;
  GZ_TRY(gz_take_count(source, "a face's number of corners", &corner_count));
  for (uint64_t i = 0; i < corner_count; i++) {
    uint64_t vertex = 0;
    GZ_TRY(gz_take_count(source, "a vertex number", &vertex));
    GZ_TRY(gz_add_corner(builder, (int64_t)vertex, builder->vertices.count));
  }
  gz_take_line(source);
  return gz_end_face_or_line(builder);
}

/// After the faces, some writers list the edges. Anything else would be geometry that the header
/// doesn't count.
static graze_status read_rest(gz_source *source, const off_header *header) {
  for (uint64_t edge = 0; gz_find_word(source); edge++) {
    gz_take_word(source);
    gz_take_word(source);
    if (edge == header->edge_count || !gz_at_line_end(source)) {
      return graze_fail(GRAZE_ERROR_FORMAT,
                        "more follows the %" PRIu64 " faces that the header counts",
                        header->face_count);
    }
  }
  return GRAZE_OK;
}

graze_status gz_read_off(gz_source *source, gz_builder *builder) {
  GZ_TRY(gz_source_decode(source));
  source->comments = true;
  off_header header = {0};
  GZ_TRY(read_header(source, &header));
  for (uint64_t i = 0; i < header.vertex_count; i++) {
    GZ_TRY(find_item(source, "vertices", i, header.vertex_count));
    GZ_TRY(read_vertex(source, builder, header.homogeneous));
  }
  for (uint64_t i = 0; i < header.face_count; i++) {
    GZ_TRY(find_item(source, "faces", i, header.face_count));
    GZ_TRY(read_face(source, builder));
  }
  return read_rest(source, &header);
}
