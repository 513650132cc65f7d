// Wavefront OBJ. Objects are named by `o` lines or, in a file without any, by `g` lines.
#include <inttypes.h>

#include "mesh/formats/builder.h"

typedef struct obj_reader {
  gz_source *source;
  gz_builder *builder;
  bool has_objects;
  bool starts_object;     ///< an `o` line has come since the last face
  size_t vertices_before; ///< how many there were at that face
  /// A face may come before its vertices, so the highest one used is checked at the end.
  int64_t highest;
  const char *highest_at;
} obj_reader;

/// Statements that add no surface: those of the specification, then exporters' own.
static bool is_harmless(gz_word keyword) {
  static const char *const keywords[] = {
      "vn",       "vt",     "s",     "usemtl", "mtllib", "l",      "p",          "vp",
      "mg",       "cstype", "deg",   "bmat",   "step",   "curv",   "curv2",      "parm",
      "trim",     "hole",   "scrv",  "sp",     "end",    "con",    "bevel",      "c_interp",
      "d_interp", "lod",    "ctech", "stech",  "maplib", "usemap", "shadow_obj", "trace_obj",
      "csh",      "vc",     "vw",    "t",      "e",      "ny",     "ff",         "vx"};
  for (size_t i = 0; i < GZ_COUNT_OF(keywords); i++) {
    if (gz_word_is(keyword, keywords[i])) {
      return true;
    }
  }
  return false;
}

static graze_status read_vertex(obj_reader *reader) {
  graze_vec3 point;
  GZ_TRY(gz_take_point(reader->source, &point));
  // A weight or a colour may follow. A word here would be a statement that lost its line end.
  while (!gz_at_line_end(reader->source)) {
    double ignored;
    GZ_TRY(gz_take_number(reader->source, &ignored));
  }
  return gz_add_vertex(reader->builder, point);
}

static graze_status read_face(obj_reader *reader) {
  gz_source *source = reader->source;
  int64_t known = (int64_t)reader->builder->vertices.count;
  // A repeated name is another object if it brings vertices of its own, as in joined files.
  if (reader->starts_object && reader->builder->vertices.count > reader->vertices_before) {
    gz_separate_object(reader->builder);
  }
  reader->starts_object = false;
  reader->vertices_before = reader->builder->vertices.count;
  while (!gz_at_line_end(source)) {
    int64_t number = 0;
    GZ_TRY(gz_take_integer(source, "a vertex number", &number));
    if (number == 0 || number < -known || number > GRAZE_MAX_VERTICES) {
      return graze_fail(GRAZE_ERROR_FORMAT,
                        "a face uses vertex %" PRId64 ", but there are %" PRId64
                        " so far, counted from 1",
                        number, known);
    }
    if (number > reader->highest) {
      reader->highest = number;
      reader->highest_at = source->at;
    }
    GZ_TRY(gz_add_corner(reader->builder, number < 0 ? known + number : number - 1, UINT32_MAX));
    if (source->at < source->end && *source->at == '/') {
      gz_take_word(source);
    }
  }
  // A point or a line is dropped, but for one without a line end: that file was cut off.
  return source->at == source->end ? gz_end_face(reader->builder)
                                   : gz_end_face_or_line(reader->builder);
}

static graze_status read_name(obj_reader *reader, bool is_object) {
  gz_word name = gz_take_line(reader->source);
  reader->starts_object |= is_object;
  if (is_object && !reader->has_objects) {
    reader->has_objects = true;
    reader->builder->runs.count = 0;
  }
  return is_object == reader->has_objects ? gz_begin_object(reader->builder, name) : GRAZE_OK;
}

static graze_status read_statement(obj_reader *reader) {
  gz_word keyword = gz_take_word(reader->source);
  if (gz_word_is(keyword, "v")) {
    return read_vertex(reader);
  }
  if (gz_word_is(keyword, "f") || gz_word_is(keyword, "fo")) {
    return read_face(reader);
  }
  if (gz_word_is(keyword, "o") || gz_word_is(keyword, "g")) {
    return read_name(reader, gz_word_is(keyword, "o"));
  }
  if (is_harmless(keyword)) {
    while (!gz_at_line_end(reader->source)) {
      gz_take_word(reader->source);
    }
    return GRAZE_OK;
  }
  if (gz_word_is(keyword, "surf")) {
    return graze_fail(GRAZE_ERROR_FORMAT,
                      "free-form (NURBS) surfaces can't be read: export them as polygons");
  }
  return gz_unexpected(reader->source, keyword, "an OBJ statement such as 'v' or 'f'");
}

graze_status gz_read_obj(gz_source *source, gz_builder *builder) {
  GZ_TRY(gz_source_decode(source));
  source->comments = true;
  obj_reader reader = {.source = source, .builder = builder};
  while (gz_find_word(source)) {
    GZ_TRY(read_statement(&reader));
  }
  if (reader.highest > (int64_t)builder->vertices.count) {
    source->at = reader.highest_at;
    return graze_fail(GRAZE_ERROR_FORMAT, "a face uses vertex %" PRId64 ", but there are only %zu",
                      reader.highest, builder->vertices.count);
  }
  return GRAZE_OK;
}
