// Stanford PLY: text, or binary in either byte order. Only positions, faces and triangle strips are
// kept; every other element and property is skipped.
#include <string.h>

#include "mesh/formats/builder.h"

typedef enum number_kind {
  SIGNED,
  UNSIGNED,
  REAL
} number_kind;

typedef struct scalar_type {
  const char *name, *alias;
  int size;
  number_kind kind;
} scalar_type;

typedef enum role {
  X,
  Y,
  Z,
  CORNERS,
  SKIPPED
} role;

typedef struct property {
  const scalar_type *type, *length_type; ///< the second only for a list
  role role;
} property;

typedef enum element_kind {
  OTHER,
  VERTEX,
  FACE,
  STRIPS
} element_kind;

typedef struct element {
  element_kind kind;
  uint64_t count;
  size_t first_property, property_count;
  unsigned roles; ///< a bit for each role that a property has
} element;

typedef struct ply_reader {
  gz_source *source;
  gz_builder *builder;
  bool has_format, binary, big_endian;
  uint64_t vertex_count;
  GZ_ARRAY(element) elements;
  GZ_ARRAY(property) properties;
} ply_reader;

static graze_status find_type(gz_source *source, gz_word word, const scalar_type **type) {
  static const scalar_type types[] = {
      {"char", "int8", 1, SIGNED},   {"uchar", "uint8", 1, UNSIGNED},
      {"short", "int16", 2, SIGNED}, {"ushort", "uint16", 2, UNSIGNED},
      {"int", "int32", 4, SIGNED},   {"uint", "uint32", 4, UNSIGNED},
      {"long", "int64", 8, SIGNED},  {"ulong", "uint64", 8, UNSIGNED},
      {"float", "float32", 4, REAL}, {"double", "float64", 8, REAL}};
  for (size_t i = 0; i < GZ_COUNT_OF(types); i++) {
    if (gz_word_is(word, types[i].name) || gz_word_is(word, types[i].alias)) {
      *type = &types[i];
      return GRAZE_OK;
    }
  }
  return gz_unexpected(source, word, "a type such as float or int");
}

static graze_status read_format(ply_reader *reader) {
  gz_word format = gz_take_word(reader->source);
  reader->has_format = true;
  reader->big_endian = gz_word_is(format, "binary_big_endian");
  reader->binary = reader->big_endian || gz_word_is(format, "binary_little_endian");
  if (!reader->binary && !gz_word_is(format, "ascii")) {
    return gz_unexpected(reader->source, format,
                         "ascii, binary_little_endian or binary_big_endian");
  }
  return GRAZE_OK;
}

static graze_status declare_element(ply_reader *reader) {
  gz_word name = gz_take_word(reader->source);
  element added = {.first_property = reader->properties.count};
  GZ_TRY(gz_take_count(reader->source, "the element's count", &added.count));
  if (gz_word_is(name, "vertex")) {
    added.kind = VERTEX;
    reader->vertex_count += added.count;
    GZ_TRY(gz_check_claim(reader->vertex_count, 0));
  } else if (gz_word_is(name, "face") || gz_word_is(name, "tristrips")) {
    added.kind = gz_word_is(name, "face") ? FACE : STRIPS;
    GZ_TRY(gz_check_claim(0, added.count));
  }
  return GZ_PUSH(&reader->elements, added);
}

static role role_of(element_kind kind, bool is_list, gz_word name) {
  if (kind == VERTEX && !is_list) {
    return gz_word_is(name, "x")   ? X
           : gz_word_is(name, "y") ? Y
           : gz_word_is(name, "z") ? Z
                                   : SKIPPED;
  }
  bool is_corners = gz_word_is(name, "vertex_indices") || gz_word_is(name, "vertex_index");
  return kind >= FACE && is_list && is_corners ? CORNERS : SKIPPED;
}

static graze_status declare_property(ply_reader *reader) {
  gz_source *source = reader->source;
  if (reader->elements.count == 0) {
    return graze_fail(GRAZE_ERROR_FORMAT, "a property comes before any element");
  }
  element *owner = &reader->elements.items[reader->elements.count - 1];
  property added = {0};
  gz_word word = gz_take_word(source);
  if (gz_word_is(word, "list")) {
    GZ_TRY(find_type(source, gz_take_word(source), &added.length_type));
    word = gz_take_word(source);
  }
  GZ_TRY(find_type(source, word, &added.type));
  added.role = role_of(owner->kind, added.length_type != NULL, gz_take_word(source));
  if (added.role != SKIPPED && (owner->roles >> added.role & 1)) {
    return graze_fail(GRAZE_ERROR_FORMAT, "this property is declared twice");
  }
  owner->roles |= 1u << added.role;
  owner->property_count++;
  return GZ_PUSH(&reader->properties, added);
}

static graze_status check_header(const ply_reader *reader) {
  if (!reader->has_format) {
    return graze_fail(GRAZE_ERROR_FORMAT, "the header has no format line");
  }
  for (size_t i = 0; i < reader->elements.count; i++) {
    const element *e = &reader->elements.items[i];
    unsigned needed = e->kind == VERTEX ? 1u << X | 1u << Y | 1u << Z : 1u << CORNERS;
    if (e->kind != OTHER && e->count > 0 && (e->roles & needed) != needed) {
      return graze_fail(GRAZE_ERROR_FORMAT, "the header gives %s",
                        e->kind == VERTEX ? "vertices no x, y and z"
                                          : "faces no list called vertex_indices");
    }
  }
  return GRAZE_OK;
}

static graze_status read_header(ply_reader *reader) {
  gz_source *source = reader->source;
  gz_find_word(source);
  gz_word word = gz_take_word(source);
  if (!gz_word_is(word, "ply")) {
    return gz_unexpected(source, word, "'ply'");
  }
  gz_take_line(source);
  bool lone_returns = gz_source_left(source) > 1 && source->at[0] == '\r' && source->at[1] != '\n';

  // Any other line is a comment: old versions of Blender leave out that word.
  while (!gz_word_is(word, "end_header")) {
    if (!gz_find_word(source)) {
      return gz_unexpected(source, gz_take_word(source), "end_header");
    }
    word = gz_take_word(source);
    if (gz_word_is(word, "format")) {
      GZ_TRY(read_format(reader));
    } else if (gz_word_is(word, "element")) {
      GZ_TRY(declare_element(reader));
    } else if (gz_word_is(word, "property")) {
      GZ_TRY(declare_property(reader));
    }
    gz_take_line(source);
  }
  GZ_TRY(check_header(reader));

  // Binary data may itself start with a line feed.
  source->at += source->at < source->end && *source->at == '\r';
  source->at += source->at < source->end && *source->at == '\n' && !lone_returns;
  source->binary = reader->binary;
  return GRAZE_OK;
}

static graze_status read_value(ply_reader *reader, const scalar_type *type, bool wanted,
                               double *value) {
  gz_source *source = reader->source;
  if (reader->binary ? gz_source_left(source) < (size_t)type->size : !gz_find_word(source)) {
    return graze_fail(GRAZE_ERROR_FORMAT,
                      "the file is cut off: it ends before all that its header counts");
  }
  if (!reader->binary) {
    if (wanted) {
      return gz_take_number(source, value);
    }
    gz_take_word(source);
    return GRAZE_OK;
  }
  uint64_t bits = gz_decode_unsigned(source->at, type->size, reader->big_endian);
  source->at += type->size;
  if (type->kind != REAL) {
    uint64_t sign = type->kind == SIGNED ? bits & UINT64_C(1) << (8 * type->size - 1) : 0;
    *value = (double)(bits - sign) - (double)sign;
  } else if (type->size == sizeof(float)) {
    *value = gz_float_of_bits(bits);
  } else {
    memcpy(value, &bits, sizeof *value);
  }
  return GRAZE_OK;
}

static graze_status read_whole(ply_reader *reader, const scalar_type *type, int64_t least,
                               int64_t *whole) {
  double value = 0;
  GZ_TRY(read_value(reader, type, true, &value));
  if (!(value >= (double)least && value <= UINT32_MAX) || value != (double)(int64_t)value) {
    return graze_fail(GRAZE_ERROR_FORMAT, "expected a count or a vertex number, but found %g",
                      value);
  }
  *whole = (int64_t)value;
  return GRAZE_OK;
}

/// Each vertex makes a triangle with the two before it, and -1 starts a new strip.
static graze_status read_strips(ply_reader *reader, const scalar_type *type, int64_t length) {
  int64_t corners[3] = {0}, run = 0;
  for (int64_t i = 0; i < length; i++) {
    corners[run % 2] = corners[2];
    GZ_TRY(read_whole(reader, type, -1, &corners[2]));
    run = corners[2] < 0 ? 0 : run + 1;
    if (run >= 3 && corners[0] != corners[1] && corners[0] != corners[2] &&
        corners[1] != corners[2]) {
      GZ_TRY(gz_add_corner(reader->builder, corners[1], reader->vertex_count));
      GZ_TRY(gz_add_corner(reader->builder, corners[0], reader->vertex_count));
      GZ_TRY(gz_add_corner(reader->builder, corners[2], reader->vertex_count));
      GZ_TRY(gz_end_face(reader->builder));
    }
  }
  return GRAZE_OK;
}

static graze_status read_list(ply_reader *reader, element_kind kind, const property *list) {
  int64_t length = 0;
  GZ_TRY(read_whole(reader, list->length_type, 0, &length));
  if (list->role == SKIPPED) {
    for (double ignored; length > 0; length--) {
      GZ_TRY(read_value(reader, list->type, false, &ignored));
    }
    return GRAZE_OK;
  }
  if (kind == STRIPS) {
    return read_strips(reader, list->type, length);
  }
  for (int64_t vertex = 0; length > 0; length--) {
    GZ_TRY(read_whole(reader, list->type, 0, &vertex));
    GZ_TRY(gz_add_corner(reader->builder, vertex, reader->vertex_count));
  }
  return gz_end_face_or_line(reader->builder);
}

static graze_status read_item(ply_reader *reader, const element *e) {
  double values[SKIPPED + 1] = {0};
  for (size_t i = 0; i < e->property_count; i++) {
    const property *p = &reader->properties.items[e->first_property + i];
    GZ_TRY(p->length_type ? read_list(reader, e->kind, p)
                          : read_value(reader, p->type, p->role != SKIPPED, &values[p->role]));
  }
  if (!reader->binary && !gz_at_line_end(reader->source)) {
    return graze_fail(GRAZE_ERROR_FORMAT,
                      "this line has more values than the header says, or the one before too few");
  }
  return e->kind == VERTEX
             ? gz_add_vertex(reader->builder, (graze_vec3){values[X], values[Y], values[Z]})
             : GRAZE_OK;
}

static graze_status read_all(ply_reader *reader) {
  GZ_TRY(gz_source_decode(reader->source));
  GZ_TRY(read_header(reader));
  for (size_t i = 0; i < reader->elements.count; i++) {
    const element *e = &reader->elements.items[i];
    for (uint64_t item = 0; item < e->count && e->property_count > 0; item++) {
      GZ_TRY(read_item(reader, e));
    }
  }
  if (gz_find_word(reader->source)) {
    return graze_fail(GRAZE_ERROR_FORMAT, "more follows all that the header counts");
  }
  return GRAZE_OK;
}

graze_status gz_read_ply(gz_source *source, gz_builder *builder) {
  ply_reader reader = {.source = source, .builder = builder};
  graze_status status = read_all(&reader);
  gz_free(reader.elements.items);
  gz_free(reader.properties.items);
  return status;
}
