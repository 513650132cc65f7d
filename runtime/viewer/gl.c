#include "viewer/gl.h"

static void attach_shader(GLuint program, GLenum stage, const char *prelude, const char *source) {
  const char *sources[] = {"#version 330 core\n", prelude, source};
  GLuint shader = glCreateShader(stage);
  glShaderSource(shader, GZ_COUNT_OF(sources), sources, NULL);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);
}

graze_status gz_gl_program(const char *prelude, const char *vertex, const char *fragment,
                           GLuint *program) {
  GLuint made = glCreateProgram();
  attach_shader(made, GL_VERTEX_SHADER, prelude, vertex);
  attach_shader(made, GL_FRAGMENT_SHADER, prelude, fragment);
  glLinkProgram(made);
  GLint linked = 0;
  glGetProgramiv(made, GL_LINK_STATUS, &linked);
  if (!linked) {
    char reason[512] = "";
    glGetProgramInfoLog(made, sizeof reason, NULL, reason);
    glDeleteProgram(made);
    return graze_fail(GRAZE_ERROR_LIMIT, "the graphics driver refused a shader: %s", reason);
  }
  *program = made;
  return GRAZE_OK;
}

void gz_gl_attribute(GLuint location, int size, GLenum type, size_t stride, size_t offset) {
  glEnableVertexAttribArray(location);
  glVertexAttribPointer(location, size, type, type == GL_UNSIGNED_BYTE, (GLsizei)stride,
                        (const void *)offset);
}

graze_status gz_target_bind(gz_target *target, int width, int height, int samples) {
  if (!target->framebuffer) {
    glGenFramebuffers(1, &target->framebuffer);
    glGenRenderbuffers(2, target->buffers);
  }
  glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
  if (target->width == width && target->height == height) {
    return GRAZE_OK;
  }
  static const GLenum formats[] = {GL_RGBA8, GL_DEPTH_COMPONENT24};
  static const GLenum attachments[] = {GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT};
  for (int i = 0; i < 2; i++) {
    glBindRenderbuffer(GL_RENDERBUFFER, target->buffers[i]);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, formats[i], width, height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER, target->buffers[i]);
  }
  target->width = target->height = 0;
  if (glGetError() || glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    return graze_fail(GRAZE_ERROR_LIMIT, "the graphics driver cannot draw a picture of %dx%d",
                      width, height);
  }
  target->width = width;
  target->height = height;
  return GRAZE_OK;
}

void gz_target_copy(const gz_target *target, GLuint framebuffer) {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, target->framebuffer);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
  glBlitFramebuffer(0, 0, target->width, target->height, 0, 0, target->width, target->height,
                    GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

graze_status gz_gl_check(void) {
  GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) {
    return graze_fail(GRAZE_ERROR_MEMORY, "the graphics driver is out of memory");
  }
  return error ? graze_fail(GRAZE_ERROR_LIMIT, "OpenGL gave error 0x%x", error) : GRAZE_OK;
}
