// The programs that light bodies, and the shadow map that they read.
#include "viewer/bodies.h"

#include <stdio.h>

/// The shadow map covers this far from the camera's target, by the height of the view there.
#define SHADOW_REACH 1.15f
#define SHADOW_DEPTH 4

static const int shadow_sides[GZ_SHADOWS_COUNT] = {1, 1024, 2048};

static const char vertex_shader[] =
    "layout(location = 0) in vec3 position;\n"
    "layout(location = 1) in vec3 direction;\n"
    "layout(location = 2) in mat3x4 rows;\n"
    "layout(location = 5) in vec4 tint;\n"
    "layout(location = 6) in vec2 finish;\n"
    "invariant gl_Position;\n"
    "uniform mat4 clip_from_stage, light_from_stage;\n"
    "uniform vec3 sun;\n"
    "uniform float texel;\n"
    "uniform vec4 section;\n"
    "flat out vec4 color;\n"
    "flat out float stripes, faded;\n"
    "out vec3 normal, shadow_place;\n"
    "void main() {\n"
    "#if PASS == GROUND\n"
    "  normal = vec3(2 * ivec2(gl_VertexID & 1, gl_VertexID >> 1) - 1, 0);\n"
    "  vec3 place = vec4(normal, 1) * rows, lift = vec3(0);\n"
    "#else\n"
    "  vec3 turned = vec4(direction, 0) * rows;\n"
    "  normal = normalize(turned / max(dot(abs(turned), vec3(1)), 1e-37) + 1e-9);\n"
    "  vec3 place = vec4(position, 1) * rows;\n"
    "  // Off the surface on its sunny side, so that it does not shadow itself.\n"
    "  vec3 lift = (normal * sign(dot(normal, sun)) * 2 + sun) * texel;\n"
    "#endif\n"
    "  gl_ClipDistance[0] = PASS == GROUND ? 1 : section.w - dot(section.xyz, place);\n"
    "  stripes = finish.x;\n"
    "  faded = finish.y;\n"
    "  color = PASS == LIT ? vec4(tint.rgb * tint.rgb, tint.a) : tint;\n"
    "  shadow_place = (light_from_stage * vec4(place + lift, 1)).xyz / 2 + 0.5;\n"
    "  gl_Position = (PASS == DEPTH ? light_from_stage : clip_from_stage) * vec4(place, 1);\n"
    "}\n";

static const char fragment_shader[] =
    "#if PASS == DEPTH\n"
    "void main() {}\n"
    "#else\n"
    "uniform vec3 sun, back, halfway, backdrop;\n"
    "uniform vec4 section;\n"
    "uniform sampler2DShadow shadow_map;\n"
    "flat in vec4 color;\n"
    "flat in float stripes, faded;\n"
    "in vec3 normal, shadow_place;\n"
    "out vec4 result;\n"
    "#define TAP(x, y) textureOffset(shadow_map, shadow_place, ivec2(x, y))\n"
    "float sunlight() {\n"
    "#if SHADOWS == NONE\n"
    "  return 1.0;\n"
    "#else\n"
    "  float lit = SHADOWS == SOFT ? (TAP(1, 0) + TAP(0, 1) + TAP(-1, 0) + TAP(0, -1)) / 4\n"
    "                              : TAP(0, 0);\n"
    "  vec3 off_middle = abs(shadow_place - 0.5);\n"
    "  float edge = max(max(off_middle.x, off_middle.y), off_middle.z);\n"
    "  return max(lit, clamp(edge * 12 - 5, 0, 1));\n"
    "#endif\n"
    "}\n"
    "void main() {\n"
    "#if PASS == LIT\n"
    "  vec3 n = normal * inversesqrt(dot(normal, normal)) * (gl_FrontFacing ? 1 : -1);\n"
    "  float key = max(dot(n, sun), 0) * sunlight();\n"
    "  float gloss = max(dot(n, halfway), 0);\n"
    "  gloss *= gloss; gloss *= gloss; gloss *= gloss; gloss *= gloss; gloss *= gloss;\n"
    "  vec3 light = vec3(0.15, 0.17, 0.21) * (1 + 0.5 * n.z) + vec3(0.70, 0.66, 0.59) * key\n"
    "             + 0.26 * max(dot(n, back), 0);\n"
    "  float band = abs(fract((gl_FragCoord.x - gl_FragCoord.y) / 12) - 0.5);\n"
    "  light *= 1 - stripes * clamp(band * 9 - 2.2, 0, 1);\n"
    "  // The inside of a cut body is flat and hatched, so that it reads as the face of the cut.\n"
    "  if (!gl_FrontFacing && section.xyz != vec3(0)) {\n"
    "    light = vec3(fract((gl_FragCoord.x + gl_FragCoord.y) / 8) < 0.2 ? 0.5 : 0.9);\n"
    "    key = 0;\n"
    "  }\n"
    "  result = vec4(sqrt(color.rgb * light + 0.12 * gloss * key), color.a);\n"
    "  result = faded > 0 ? vec4(mix(backdrop, result.rgb, color.a), 1) : result;\n"
    "#elif PASS == GROUND\n"
    "  float glow = max(1 - dot(normal.xy, normal.xy), 0);\n"
    "  result = vec4(color.rgb * (0.6 + 0.4 * sunlight()), color.a * glow * glow);\n"
    "#else\n"
    "  result = color;\n"
    "#endif\n"
    "}\n"
    "#endif\n";

void gz_shading_bind_shadow_map(gz_shading *shading, gz_shadows shadows) {
  int side = shadow_sides[shadows];
  GLuint *map = &shading->shadow_maps[shadows], *framebuffer = &shading->framebuffers[shadows];
  if (!*map) {
    glGenTextures(1, map);
    glBindTexture(GL_TEXTURE_2D, *map);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT16, side, side, 0, GL_DEPTH_COMPONENT,
                 GL_FLOAT, NULL);
    GLint filter = shadows == GZ_SHADOWS_SOFT ? GL_LINEAR : GL_NEAREST;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glGenFramebuffers(1, framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, *framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, *map, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
  }
  glBindFramebuffer(GL_FRAMEBUFFER, *framebuffer);
  glViewport(0, 0, side, side);
  glClear(GL_DEPTH_BUFFER_BIT);
}

static graze_status compile(gz_pass pass, gz_shadows shadows, GLuint *program) {
  char prelude[256];
  (void)snprintf(prelude, sizeof prelude,
                 "#define PASS %d\n#define DEPTH %d\n#define LIT %d\n#define GROUND %d\n"
                 "#define SHADOWS %d\n#define NONE %d\n#define SOFT %d\n",
                 pass, GZ_PASS_DEPTH, GZ_PASS_LIT, GZ_PASS_GROUND, shadows, GZ_SHADOWS_NONE,
                 GZ_SHADOWS_SOFT);
  return gz_gl_program(prelude, vertex_shader, fragment_shader, program);
}

static void set_direction(GLuint program, const char *name, graze_vec3 direction) {
  vec3 floats;
  gz_to_floats(gz_normalize(direction), floats);
  glUniform3fv(glGetUniformLocation(program, name), 1, floats);
}

/// High over the viewer's left shoulder, so that whatever side is seen is lit.
static graze_vec3 sun_for(const gz_camera *camera) {
  graze_vec3 behind = gz_cross(camera->right, gz_vec(0, 0, 1));
  graze_vec3 level = gz_add(gz_scale(camera->right, -0.55), gz_scale(behind, 0.3));
  return gz_normalize(gz_add(level, gz_vec(0, 0, 1)));
}

graze_status gz_shading_use(gz_shading *shading, gz_pass pass, gz_shadows shadows,
                            const gz_camera *camera) {
  if (!shading->programs[shadows][pass]) {
    GZ_TRY(compile(pass, shadows, &shading->programs[shadows][pass]));
  }
  GLuint program = shading->programs[shadows][pass];
  glUseProgram(program);
  glBindTexture(GL_TEXTURE_2D, pass == GZ_PASS_DEPTH ? 0 : shading->shadow_maps[shadows]);

  vec4 backdrop;
  glGetFloatv(GL_COLOR_CLEAR_VALUE, backdrop);
  glUniform3fv(glGetUniformLocation(program, "backdrop"), 1, backdrop);
  graze_vec3 cut = camera->section_normal;
  glUniform4f(glGetUniformLocation(program, "section"), (float)cut.x, (float)cut.y, (float)cut.z,
              (float)((camera->section_offset - gz_dot(cut, camera->target)) / camera->distance));

  graze_vec3 sun = sun_for(camera);
  set_direction(program, "sun", sun);
  set_direction(program, "back", gz_scale(camera->forward, -1));
  set_direction(program, "halfway", gz_sub(sun, camera->forward));

  float reach = SHADOW_REACH * 2 * camera->slope, depth = SHADOW_DEPTH * reach;
  glUniform1f(glGetUniformLocation(program, "texel"), 2 * reach / shadow_sides[shadows]);
  vec3 along;
  gz_to_floats(gz_scale(sun, -1), along);
  mat4 view, matrix;
  glm_look(GLM_VEC3_ZERO, along, GLM_ZUP, view);
  glm_ortho(-reach, reach, -reach, reach, -depth, depth, matrix);
  glm_mat4_mul(matrix, view, matrix);
  glUniformMatrix4fv(glGetUniformLocation(program, "light_from_stage"), 1, GL_FALSE, matrix[0]);
  gz_camera_matrix(camera, matrix);
  glUniformMatrix4fv(glGetUniformLocation(program, "clip_from_stage"), 1, GL_FALSE, matrix[0]);
  return GRAZE_OK;
}
