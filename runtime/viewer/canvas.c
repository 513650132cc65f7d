#include "viewer/canvas.h"

#define FAINT 0.35f

typedef struct vertex {
  gz_pixel place;
  float local[2]; ///< pixels from the box's middle, or a glyph's texel
  float shape[3]; ///< the box's half sizes, and the radius of its corners
  uint8_t color[4];
} vertex;

/// Consecutive triangles that are drawn alike.
typedef struct draw_call {
  gz_paint paint;
  gz_behind behind;
  size_t first, count; ///< indices
} draw_call;

static const char vertex_shader[] =
    "layout(location = 0) in vec3 place;\n"
    "layout(location = 1) in vec2 corner;\n"
    "layout(location = 2) in vec3 size;\n"
    "layout(location = 3) in vec4 tint;\n"
    "uniform vec2 picture;\n"
    "uniform float opacity;\n"
    "noperspective out vec2 local;\n"
    "noperspective out vec4 color;\n"
    "flat out vec3 shape;\n"
    "void main() {\n"
    "  gl_Position = vec4((2 * place.xy / picture - 1) * vec2(1, -1), place.z, 1);\n"
    "  local = corner;\n"
    "  shape = size;\n"
    "  color = vec4(tint.rgb, tint.a * opacity);\n"
    "}\n";

static const char fragment_shader[] =
    "noperspective in vec2 local;\n"
    "noperspective in vec4 color;\n"
    "flat in vec3 shape;\n"
    "uniform sampler2D glyphs;\n"
    "out vec4 result;\n"
    "float rounded() {\n"
    "  vec2 beyond = abs(local) - shape.xy + shape.z;\n"
    "  return clamp(0.5 + shape.z - length(max(beyond, 0)), 0, 1);\n"
    "}\n"
    "void main() { result = vec4(color.rgb, color.a * COVERAGE); }\n";

graze_status gz_canvas_start(gz_canvas *canvas) {
  static const char *const coverages[GZ_PAINT_COUNT] = {
      "#define COVERAGE 1\n", "#define COVERAGE 1\n", "#define COVERAGE rounded()\n",
      "#define COVERAGE texelFetch(glyphs, ivec2(local), 0).r\n"};
  for (int i = 0; i < GZ_PAINT_COUNT; i++) {
    GZ_TRY(gz_gl_program(coverages[i], vertex_shader, fragment_shader, &canvas->programs[i]));
  }
  glGenVertexArrays(1, &canvas->array);
  glGenBuffers(2, canvas->buffers);
  glBindVertexArray(canvas->array);
  glBindBuffer(GL_ARRAY_BUFFER, canvas->buffers[0]);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, canvas->buffers[1]);
  gz_gl_attribute(0, 3, GL_FLOAT, sizeof(vertex), offsetof(vertex, place));
  gz_gl_attribute(1, 2, GL_FLOAT, sizeof(vertex), offsetof(vertex, local));
  gz_gl_attribute(2, 3, GL_FLOAT, sizeof(vertex), offsetof(vertex, shape));
  gz_gl_attribute(3, 4, GL_UNSIGNED_BYTE, sizeof(vertex), offsetof(vertex, color));
  return gz_fonts_start(&canvas->fonts);
}

void gz_canvas_free(gz_canvas *canvas) {
  gz_fonts_free(&canvas->fonts);
  gz_free(canvas->vertices.items);
  gz_free(canvas->indices.items);
  gz_free(canvas->calls.items);
}

static graze_status push_fan(gz_canvas *canvas, gz_paint kind, const vertex *corners, int count) {
  GZ_TRY(GZ_RESERVE(&canvas->vertices, canvas->vertices.count + count));
  GZ_TRY(GZ_RESERVE(&canvas->indices, canvas->indices.count + 3 * (size_t)count));
  const draw_call *last =
      canvas->calls.count ? &canvas->calls.items[canvas->calls.count - 1] : NULL;
  if (!last || last->paint != kind || last->behind != canvas->behind) {
    GZ_TRY(GZ_PUSH(&canvas->calls, (draw_call){kind, canvas->behind, canvas->indices.count, 0}));
  }
  uint32_t first = (uint32_t)canvas->vertices.count;
  for (int i = 0; i < count; i++) {
    canvas->vertices.items[canvas->vertices.count++] = corners[i];
  }
  for (int i = 2; i < count; i++) {
    canvas->indices.items[canvas->indices.count++] = first;
    canvas->indices.items[canvas->indices.count++] = first + i - 1;
    canvas->indices.items[canvas->indices.count++] = first + i;
    canvas->calls.items[canvas->calls.count - 1].count += 3;
  }
  return GRAZE_OK;
}

static void add_fan(gz_canvas *canvas, gz_paint kind, const vertex *corners, int count) {
  canvas->out_of_memory |= push_fan(canvas, kind, corners, count) != GRAZE_OK;
}

static vertex colored(gz_pixel place, gz_color color) {
  return (vertex){.place = place,
                  .color = {color >> 24, color >> 16 & 0xff, color >> 8 & 0xff, color & 0xff}};
}

static const float corner_signs[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};

/// A box whose sides are `breadth` from the line between two vertices, and whose ends are `reach`
/// beyond them. Half a pixel all round leaves room to smooth its edge.
static void add_rounded(gz_canvas *canvas, const vertex ends[2], float reach, float breadth,
                        float radius) {
  vec2 along = {ends[1].place.x - ends[0].place.x, ends[1].place.y - ends[0].place.y};
  float length = glm_vec2_norm(along);
  glm_vec2_copy(length > 1e-6f ? (vec2){along[0] / length, along[1] / length} : (vec2){1, 0},
                along);
  vertex corners[4];
  for (int i = 0; i < 4; i++) {
    float out = corner_signs[i][0] * (reach + 0.5f), side = corner_signs[i][1] * (breadth + 0.5f);
    corners[i] = ends[out > 0];
    corners[i].place.x += out * along[0] - side * along[1];
    corners[i].place.y += out * along[1] + side * along[0];
    glm_vec2_copy((vec2){corner_signs[i][0] * length / 2 + out, side}, corners[i].local);
    glm_vec3_copy((vec3){length / 2 + reach, breadth, radius}, corners[i].shape);
  }
  add_fan(canvas, GZ_PAINT_ROUNDED, corners, 4);
}

void gz_canvas_box(gz_canvas *canvas, float x, float y, float width, float height, float radius,
                   gz_color color) {
  if (radius <= 0) {
    gz_pixel corners[] = {
        {x, y, 0}, {x + width, y, 0}, {x + width, y + height, 0}, {x, y + height, 0}};
    gz_canvas_polygon(canvas, corners, 4, color);
    return;
  }
  vertex middle = colored((gz_pixel){x + width / 2, y + height / 2, 0}, color);
  radius = glm_min(radius, glm_min(width, height) / 2);
  add_rounded(canvas, (vertex[]){middle, middle}, width / 2, height / 2, radius);
}

void gz_canvas_line(gz_canvas *canvas, gz_pixel from, gz_pixel to, float width, gz_color from_color,
                    gz_color to_color) {
  vertex ends[] = {colored(from, from_color), colored(to, to_color)};
  add_rounded(canvas, ends, width / 2, width / 2, width / 2);
}

void gz_canvas_polygon(gz_canvas *canvas, const gz_pixel *corners, int count, gz_color color) {
  for (int i = 2; i < count; i++) {
    vertex triangle[] = {colored(corners[0], color), colored(corners[i - 1], color),
                         colored(corners[i], color)};
    add_fan(canvas, (color & 0xff) == 0xff ? GZ_PAINT_OPAQUE : GZ_PAINT_FLAT, triangle, 3);
  }
}

void gz_canvas_text(gz_canvas *canvas, int font, int x, int y, const char *text, gz_color color) {
  while (*text && x < UINT16_MAX) {
    gz_glyph glyph = gz_fonts_next(&canvas->fonts, font, &text);
    vertex corners[4];
    for (int i = 0; i < 4; i++) {
      int right = corner_signs[i][0] > 0 ? glyph.cell.width : 0;
      int down = corner_signs[i][1] > 0 ? glyph.cell.height : 0;
      corners[i] = colored((gz_pixel){x + glyph.left + right, y + down, 0}, color);
      glm_vec2_copy((vec2){glyph.cell.x + right, glyph.cell.y + down}, corners[i].local);
    }
    add_fan(canvas, GZ_PAINT_GLYPH, corners, 4);
    x += glyph.advance;
  }
}

static void draw_run(GLuint program, const draw_call *shapes, GLenum depth_test, float opacity) {
  glDepthFunc(depth_test);
  glUniform1f(glGetUniformLocation(program, "opacity"), opacity);
  glDrawElements(GL_TRIANGLES, (GLsizei)shapes->count, GL_UNSIGNED_INT,
                 (const void *)(shapes->first * sizeof(uint32_t)));
}

graze_status gz_canvas_flush(gz_canvas *canvas, int width, int height) {
  glViewport(0, 0, width, height);
  glDepthMask(GL_FALSE);
  glBindTexture(GL_TEXTURE_2D, canvas->fonts.texture);
  glBindVertexArray(canvas->array);
  glBindBuffer(GL_ARRAY_BUFFER, canvas->buffers[0]);
  glBufferData(GL_ARRAY_BUFFER, canvas->vertices.count * sizeof(vertex), canvas->vertices.items,
               GL_STREAM_DRAW);
  glBufferData(GL_ELEMENT_ARRAY_BUFFER, canvas->indices.count * sizeof(uint32_t),
               canvas->indices.items, GL_STREAM_DRAW);
  for (size_t i = 0; i < canvas->calls.count; i++) {
    const draw_call *shapes = &canvas->calls.items[i];
    GLuint program = canvas->programs[shapes->paint];
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "picture"), width, height);
    (shapes->paint == GZ_PAINT_OPAQUE ? glDisable : glEnable)(GL_BLEND);
    (shapes->behind == GZ_BEHIND_SHOWN ? glDisable : glEnable)(GL_DEPTH_TEST);
    if (shapes->behind == GZ_BEHIND_FAINT) {
      draw_run(program, shapes, GL_GREATER, FAINT);
    }
    draw_run(program, shapes, GL_LEQUAL, 1);
  }
  bool lost_shapes = canvas->out_of_memory;
  canvas->vertices.count = canvas->indices.count = canvas->calls.count = 0;
  canvas->behind = GZ_BEHIND_SHOWN;
  canvas->out_of_memory = false;
  gz_fonts_tidy(&canvas->fonts);
  return lost_shapes ? gz_out_of_memory() : GRAZE_OK;
}
