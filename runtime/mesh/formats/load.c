// From a path or bytes to a mesh: choosing the reader, and applying the options.
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "geometry/vec.h"
#include "mesh/formats/builder.h"

typedef struct format {
  const char *extension, *first_word;
  graze_status (*read)(gz_source *source, gz_builder *builder);
} format;

static const format formats[] = {{".obj", NULL, gz_read_obj},
                                 {".stl", "solid", gz_read_stl},
                                 {".ply", "ply", gz_read_ply},
                                 {".off", "off", gz_read_off}};

/// By the extension, or failing that by the first word.
static const format *format_of(const char *name, gz_source source) {
  const char *dot = strrchr(name, '.');
  for (size_t i = 0; dot && i < GZ_COUNT_OF(formats); i++) {
    if (gz_word_is((gz_word){dot, strlen(dot)}, formats[i].extension)) {
      return &formats[i];
    }
  }
  gz_word first = gz_take_word(&source);
  for (size_t i = 0; i < GZ_COUNT_OF(formats); i++) {
    if (formats[i].first_word && gz_word_is(first, formats[i].first_word)) {
      return &formats[i];
    }
  }
  return NULL;
}

static graze_status check_def(const graze_load_def *def) {
  if ((unsigned)def->up > GRAZE_UP_Z) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "up is not a graze_up");
  }
  return gz_check_scale(def->scale);
}

static void apply_def(graze_mesh *draft, const graze_load_def *def) {
  bool turned = def->up == GRAZE_UP_X || def->up == GRAZE_UP_Y;
  for (uint32_t i = 0; turned && i < draft->vertex_count; i++) {
    graze_vec3 v = draft->vertices[i];
    draft->vertices[i] = def->up == GRAZE_UP_Y ? gz_vec(v.x, -v.z, v.y) : gz_vec(-v.y, -v.z, v.x);
  }
  gz_mesh_scale_draft(draft, def->scale);
}

static graze_status parse(const char *name, gz_source *source, gz_builder *builder,
                          const graze_load_def *def, graze_mesh **mesh) {
  static const char pointer[] = "version https://git-lfs";
  const format *chosen = format_of(name, *source);
  size_t size = gz_source_left(source);
  bool is_pointer = size >= strlen(pointer) && memcmp(source->at, pointer, strlen(pointer)) == 0;
  if (!chosen || size == 0 || is_pointer) {
    source->at = NULL;
    return graze_fail(GRAZE_ERROR_FORMAT, "%s",
                      is_pointer  ? "this is a Git LFS pointer, not the mesh: run git lfs pull"
                      : size == 0 ? "the file is empty"
                                  : "the name doesn't end in .obj, .stl, .ply or .off");
  }
  GZ_TRY(chosen->read(source, builder));
  source->at = builder->indices.count == 0 ? source->end : NULL;
  graze_mesh *draft = NULL;
  GZ_TRY(gz_builder_finish(builder, &draft));
  apply_def(draft, def);
  return gz_mesh_finish(draft, mesh);
}

graze_load_def graze_load_def_default(void) {
  return (graze_load_def){GRAZE_UP_DEFAULT, {1, 1, 1}};
}

graze_status graze_mesh_parse(const char *name, const void *bytes, size_t size,
                              const graze_load_def *def, graze_mesh **mesh) {
  graze_load_def chosen = def ? *def : graze_load_def_default();
  GZ_TRY(check_def(&chosen));
  const char *start = size > 0 ? bytes : "";
  gz_source source = {.start = start, .at = start, .end = start + size};
  gz_builder builder = {0};
  graze_status status = parse(name, &source, &builder, &chosen, mesh);
  if (status != GRAZE_OK) {
    gz_source_blame(&source, name, status);
  }
  gz_builder_free(&builder);
  gz_free(source.decoded);
  return status;
}

static graze_status file_error(const char *path) {
  char buffer[128];
  return graze_fail(GRAZE_ERROR_FILE, "%s: %s", path, strerror_r(errno, buffer, sizeof buffer));
}

/// Copies, because a mapped file that shrinks would kill the process. The caller frees `bytes`.
static graze_status read_file(const char *path, int file, char **bytes, size_t *size) {
  struct stat info;
  if (fstat(file, &info) != 0) {
    return file_error(path);
  }
  if (!S_ISREG(info.st_mode)) {
    return graze_fail(GRAZE_ERROR_FILE, "%s: not a regular file", path);
  }
  if ((uint64_t)info.st_size > GRAZE_MAX_FILE_BYTES) {
    return graze_fail(GRAZE_ERROR_LIMIT, "%s: the file is larger than the limit of 8 GB", path);
  }
  *size = (size_t)info.st_size;
  *bytes = gz_alloc(*size, 1);
  if (!*bytes) {
    return gz_out_of_memory();
  }
  for (size_t done = 0; done < *size;) {
    ssize_t count = read(file, *bytes + done, *size - done);
    if (count < 0 && errno != EINTR) {
      return file_error(path);
    }
    if (count == 0) {
      return graze_fail(GRAZE_ERROR_FILE, "%s: the file shrank while it was read", path);
    }
    done += count > 0 ? (size_t)count : 0;
  }
  return GRAZE_OK;
}

graze_status graze_mesh_load(const char *path, const graze_load_def *def, graze_mesh **mesh) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) {
    return file_error(path);
  }
  char *bytes = NULL;
  size_t size = 0;
  graze_status status = read_file(path, file, &bytes, &size);
  close(file);
  if (status == GRAZE_OK) {
    status = graze_mesh_parse(path, bytes, size, def, mesh);
  }
  gz_free(bytes);
  return status;
}
