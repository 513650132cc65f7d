// The OBJ, STL, PLY and OFF readers.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "mesh/mesh.h"
#include "support/check.h"

#define FILES GRAZE_FIXTURES "/files/"
#define POINTS "0 0 0\n2 0 0\n2 1.5 0\n0 1.5 0\n"
#define OBJ_POINTS "v 0 0 0\nv 2 0 0\nv 2 1.5 0\nv 0 1.5 0\n"
#define PLY_VERTEX "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACE "element face 1\nproperty list uchar int vertex_indices\n"
#define PLY_HEADER "ply\nformat ascii 1.0\n" PLY_VERTEX PLY_FACE "end_header\n"
#define FACETS                                                                                     \
  "facet normal nan 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 2 1.5 0\nendloop\n"        \
  "endfacet\nFACET OUTER LOOP VERTEX -0 0 0 VERTEX 2 1.5 0 VERTEX 0 1.5E+000 0 ENDLOOP ENDFACET\n"

typedef struct sample {
  const char *name, *text;
} sample;

/// All are the same rectangle.
static const sample rectangles[] = {
    {"a.obj", OBJ_POINTS "f 1 2 3 4"},
    {"a.OBJ",
     "# é\nmtllib a b.mtl\no x\n" OBJ_POINTS "vt 0 0\nl 1 2\nf -4/1 -3//1 -2/1/1 -1 # q\n"},
    {"a.obj", "f 1 2 \\\n 3\nf\t1 3 4\nv 0 0 0 1\nv +2. 0 0 1 1 1\nv 2 1,5 0\nv .0 15e-1 0\n"},
    {"a.off", "OFF\n4 1 0\n" POINTS "4 0 1 2 3\n"},
    {"a.off", "# c\nCOFF4 3 1\n\n" POINTS "3 0 1 2 255 0 0\n2 0 1\n3 0 2 3\n0 1\n"},
    {"a.off", "4nOFF 3\n4 1\n0 0 0 1\n4 0 0 2\n4 3 0 2\n0 1.5 0 1\n4 0 1 2 3\n"},
    {"a.ply", PLY_HEADER POINTS "4 0 1 2 3\n"},
    {"a.ply", "ply\nformat ascii 1.0\ncomment x\nelement face 1\nproperty list int float uv\n"
              "property list uint8 uint32 vertex_index\nproperty float quality\n" PLY_VERTEX
              "element edge 1\nproperty int a\nend_header\n1 .5 4 0 1 2 3 nan\n" POINTS "1\n"},
    {"a.ply", "ply\nformat ascii 1.0\n" PLY_VERTEX "element tristrips 1\n"
              "property list int int vertex_indices\nend_header\n" POINTS "7 0 1 2 -1 0 2 3\n"},
    {"a.stl", "solid my part\n" FACETS "endsolid my part\nsolid\nendsolid"},
};

static graze_mesh *parsed(const char *name, const void *bytes, size_t size) {
  graze_mesh *mesh = NULL;
  assert_ok(graze_mesh_parse(name, bytes, size, NULL, &mesh));
  return mesh;
}

static void check_rectangle(const char *name, const void *bytes, size_t size) {
  graze_mesh *mesh = parsed(name, bytes, size);
  assert_int_equal(mesh->vertex_count, 4);
  assert_int_equal(mesh->triangle_count, 2);
  assert_memory_equal(mesh->vertices, ((double[]){0, 0, 0, 2, 0, 0, 2, 1.5, 0, 0, 1.5, 0}), 96);
  assert_memory_equal(mesh->indices, ((uint32_t[]){0, 1, 2, 0, 2, 3}), 24);
  // Logs hold this hash, so it may never change.
  assert_int_equal(graze_mesh_hash(mesh), 0x9a0e20eb9df2c654);
  graze_mesh_release(mesh);
}

static double area_of(const graze_mesh *mesh) {
  double sum = 0;
  for (size_t t = 0; t < mesh->triangle_count; t++) {
    const uint32_t *corners = &mesh->indices[3 * t];
    graze_vec3 a = mesh->vertices[corners[0]];
    sum += gz_length(
        gz_cross(gz_sub(mesh->vertices[corners[1]], a), gz_sub(mesh->vertices[corners[2]], a)));
  }
  return sum / 2;
}

typedef struct buffer {
  char bytes[2048];
  size_t size;
} buffer;

static void put(buffer *out, uint64_t value, int size, bool big_endian) {
  for (int i = 0; i < size; i++) {
    out->bytes[out->size++] = (char)(value >> 8 * (big_endian ? size - 1 - i : i));
  }
}

static void put_text(buffer *out, const char *text, const char *line_end, int width, bool big) {
  for (; *text; text++) {
    const char *piece = *text == '\n' ? line_end : text;
    for (size_t i = 0; i < (*text == '\n' ? strlen(line_end) : 1); i++) {
      put(out, (unsigned char)piece[i], width, big);
    }
  }
}

static void put_float(buffer *out, double value, int size, bool big_endian) {
  float narrow = (float)value;
  uint64_t bits = 0;
  memcpy(&bits, size == 4 ? (void *)&narrow : (void *)&value, (size_t)size);
  put(out, bits, size, big_endian);
}

static buffer binary_stl(void) {
  buffer out = {.bytes = "solid binary", .size = 80};
  const double numbers[2][12] = {{0, 0, NAN, 0, 0, 0, 2, 0, 0, 2, 1.5, 0},
                                 {0, 0, 1, 0, 0, 0, 2, 1.5, 0, 0, 1.5, 0}};
  put(&out, 2, 4, false);
  for (int t = 0; t < 2; t++) {
    for (int i = 0; i < 12; i++) {
      put_float(&out, numbers[t][i], 4, false);
    }
    put(&out, 0x7fff, 2, false);
  }
  return out;
}

static buffer binary_ply(bool big_endian, const char *line_end) {
  buffer out = {0};
  put_text(&out, big_endian ? "ply\nformat binary_big_endian" : "ply\nformat binary_little_endian",
           line_end, 1, false);
  put_text(&out,
           " 1.0\nelement vertex 4\nproperty uchar red\nproperty double y\nproperty short x\n"
           "property float z\n" PLY_FACE "end_header\n",
           line_end, 1, false);
  for (int v = 0; v < 4; v++) {
    put(&out, '\n', 1, big_endian);
    put_float(&out, v < 2 ? 0 : 1.5, 8, big_endian);
    put(&out, v == 1 || v == 2 ? 2 : 0, 2, big_endian);
    put_float(&out, 0, 4, big_endian);
  }
  put(&out, 4, 1, big_endian);
  for (uint64_t v = 0; v < 4; v++) {
    put(&out, v, 4, big_endian);
  }
  return out;
}

static const char *const line_ends[] = {"\n", "\r\n", "\r"};

TEST(text_reads_alike_with_any_line_end_and_encoding) {
  for (size_t i = 0; i < GZ_COUNT_OF(rectangles); i++) {
    for (int form = 0; form < 18; form++) {
      int width = form % 3 ? 2 : 1;
      bool big_endian = form % 3 == 2;
      buffer out = {0};
      if (form >= 9) {
        put(&out, width == 2 ? 0xfeff : 0xbfbbef, width == 2 ? 2 : 3, big_endian);
      }
      put_text(&out, rectangles[i].text, line_ends[form / 3 % 3], width, big_endian);
      if (form >= 9 || width == 1) {
        check_rectangle(rectangles[i].name, out.bytes, out.size);
      } else { // UTF-16 without its mark is not guessed at
        graze_mesh *mesh = NULL;
        assert_int_not_equal(graze_mesh_parse(rectangles[i].name, out.bytes, out.size, NULL, &mesh),
                             GRAZE_OK);
        assert_true(strstr(rectangles[i].name, "stl") || strstr(graze_last_error(), "order mark"));
      }
    }
  }
}

TEST(binary_files_read_like_text) {
  buffer stl = binary_stl();
  check_rectangle("a.STL", stl.bytes, stl.size);
  check_rectangle("padded.stl", stl.bytes, stl.size + 200);
  for (int form = 0; form < 6; form++) {
    buffer ply = binary_ply(form % 2, line_ends[form / 2]);
    check_rectangle("no-extension", ply.bytes, ply.size);
  }
}

TEST(numbers_round_as_the_c_library_does) {
  rng random = rng_seeded();
  char text[1200];
  for (int round = 0; round < 60000; round++) {
    int reach = round % 8 ? 40 : 1080;
    double value = ldexp(rng_real(&random, -1, 1), rng_int(&random, -reach, reach - 60));
    // Exact halfway points, and their neighbours, are the hardest.
    long double halfway = ((long double)value + nextafter(value, INFINITY)) / 2;
    int digits = round % 100 ? rng_int(&random, 1, 22) : 1000;
    int length = snprintf(text, sizeof text, "%.*Lg", digits, halfway);
    double number = 0;
    assert_ptr_equal(gz_parse_number(text, text + length, &number), text + length);
    if (number != strtod(text, NULL)) {
      fail_msg("%s gave %a", text, number);
    }
  }
}

TEST(malformed_files_are_refused_with_their_line) {
  static const struct {
    sample file;
    const char *message;
  } cases[] = {
      {{"a.obj", OBJ_POINTS "f 1 2 5\nf 1 2 3\n"}, "a.obj:5: a face uses vertex 5"},
      {{"a.obj", OBJ_POINTS "f 1 2 -5\n"}, "a.obj:5: a face uses vertex -5"},
      {{"a.obj", OBJ_POINTS "f 1 2 3\nf 1 2"}, "a.obj:6: a face needs at least 3"},
      {{"a.obj", OBJ_POINTS "f 1 2 3.5\n"}, "a.obj:5: expected a vertex number"},
      {{"a.obj", OBJ_POINTS "f 1 2 99999999999999999999999\n"}, "a.obj:5: expected a vertex"},
      {{"a.obj", OBJ_POINTS "f 1 2 3\nsurf 0 1\n"}, "a.obj:6: free-form"},
      {{"a.obj", OBJ_POINTS}, "point cloud"},
      {{"a.obj", "\r\n\rv 0 0\n"}, "a.obj:3: expected a number, but the line ends"},
      {{"a.obj", "v 0 nan 0\n"}, "a.obj:1: expected a number, but found 'nan'"},
      {{"a.obj", "v 0 1e999 0\n"}, "not finite"},
      {{"a.obj", "<html>\n"}, "a.obj:1: expected an OBJ statement"},
      {{"a.obj", ""}, "a.obj: the file is empty"},
      {{"a.stl", "version https://git-lfs.github.com/spec/v1\n"}, "git lfs pull"},
      {{"a.step", "ISO"}, "doesn't end in"},
      {{"a.stl", "solid\n" FACETS}, "a.stl:9: expected facet or endsolid, but the file ends"},
      {{"a.off", "OFF\n4 2 0\n" POINTS "3 0 1 2\n"}, "after 1 of its 2 faces"},
      {{"a.off", "OFF\n4 1 0\n" POINTS "3 0 1 2\n3 0 2 3\n"}, "a.off:8: more follows"},
      {{"a.off", "OFF\n4 1 0\n" POINTS "3 0 1 4\n"}, "a.off:7: a face uses vertex 4"},
      {{"a.ply", PLY_HEADER POINTS "4 0 1 2"}, "a.ply:14: the file is cut off"},
      {{"a.ply", PLY_HEADER POINTS "3 0 1 2 3\n"}, "a.ply:14: this line has more values"},
      {{"a.ply", PLY_HEADER POINTS "3 0 1 2\n3 0 2 3\n"}, "a.ply:15: more follows"},
      {{"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nend_header\n"}, "no x, y and z"},
  };
  for (size_t i = 0; i < GZ_COUNT_OF(cases); i++) {
    graze_mesh *mesh = NULL;
    sample file = cases[i].file;
    assert_fails(graze_mesh_parse(file.name, file.text, strlen(file.text), NULL, &mesh),
                 GRAZE_ERROR_FORMAT, cases[i].message);
    assert_null(mesh);
  }
}

/// Parses an exact copy, so that the address sanitizer sees any read past the end.
static graze_status parse_copy(const char *name, const char *bytes, size_t size) {
  char *copy = memcpy(malloc(size), bytes, size);
  graze_mesh *mesh = NULL;
  graze_status status = graze_mesh_parse(name, copy, size, NULL, &mesh);
  assert_true(status == GRAZE_OK || strstr(graze_last_error(), name));
  graze_mesh_release(mesh);
  free(copy);
  return status;
}

TEST(a_binary_file_cut_anywhere_is_refused) {
  buffer stl = binary_stl(), ply = binary_ply(true, "\n");
  for (size_t size = 1; size < stl.size; size++) {
    assert_int_equal(parse_copy("a.stl", stl.bytes, size), GRAZE_ERROR_FORMAT);
  }
  assert_non_null(strstr(graze_last_error(), "a.stl: at byte 183: the file is cut off"));
  for (size_t size = 1; size < ply.size; size++) {
    assert_int_equal(parse_copy("a.ply", ply.bytes, size), GRAZE_ERROR_FORMAT);
  }
  stl.bytes[80] = 1;
  assert_int_equal(parse_copy("a.stl", stl.bytes, stl.size), GRAZE_ERROR_FORMAT);
}

TEST(damaged_text_loads_or_names_its_file) {
  rng random = rng_seeded();
  for (size_t round = 0; round < 20000; round++) {
    const sample *file = &rectangles[round % GZ_COUNT_OF(rectangles)];
    buffer out = {0};
    put_text(&out, file->text, "\n", 1, false);
    static const char bytes[] = "0159-+e.,/\\# \n\r\xff";
    for (int i = rng_int(&random, 0, 3); i > 0; i--) {
      out.bytes[rng_next(&random) % out.size] = bytes[rng_next(&random) % sizeof bytes];
    }
    parse_copy(file->name, out.bytes, round % 3 ? out.size : 1 + rng_next(&random) % out.size);
  }
}

/// Fails once the count that `context` points to has run out.
static void *rationed(void *context, void *block, size_t size) {
  if (size == 0) {
    free(block);
    return NULL;
  }
  return --*(int *)context < 0 || size > 100000 ? NULL : realloc(block, size);
}

TEST(a_huge_header_allocates_nothing_for_its_claim) {
  int allowed = 3;
  graze_set_allocator(rationed, &allowed);
  buffer stl = binary_stl();
  memset(&stl.bytes[80], 0xff, 4);
  assert_int_equal(parse_copy("a.stl", stl.bytes, stl.size), GRAZE_ERROR_FORMAT);
  assert_int_equal(parse_copy("a.off", "OFF 3 4000000000 0", 18), GRAZE_ERROR_LIMIT);
  assert_int_equal(parse_copy("a.off", "OFF 90000000 90000000 0", 23), GRAZE_ERROR_FORMAT);
  assert_int_equal(parse_copy("a.ply", "ply\nelement face 4000000000", 27), GRAZE_ERROR_LIMIT);
  assert_int_equal(allowed, 3);
  graze_set_allocator(NULL, NULL);
}

TEST(each_allocation_may_fail) {
  for (size_t i = 0; i < GZ_COUNT_OF(rectangles); i++) {
    graze_status status = GRAZE_ERROR_MEMORY;
    for (int ration = 0; status == GRAZE_ERROR_MEMORY; ration++) {
      int allowed = ration;
      graze_set_allocator(rationed, &allowed);
      graze_mesh *mesh = NULL;
      bool closed = false;
      const sample *file = &rectangles[i];
      status = graze_mesh_parse(file->name, file->text, strlen(file->text), NULL, &mesh);
      status = status == GRAZE_OK ? graze_mesh_is_closed(mesh, &closed) : status;
      graze_mesh_release(mesh);
      graze_set_allocator(NULL, NULL);
    }
    assert_ok(status);
  }
}

TEST(objects_keep_their_names) {
  const char *text = OBJ_POINTS "f 1 2 3\ng left arm\nf 2 3 4\ng unused\ng b\nf 1 2 4\n"
                                "g left arm\nf 4 3 2\n";
  graze_mesh *mesh = parsed("a.obj", text, strlen(text)), *arm = NULL;
  assert_int_equal(graze_mesh_object_count(mesh), 3);
  assert_string_equal(graze_mesh_object_name(mesh, 0), "");
  assert_string_equal(graze_mesh_object_name(mesh, 1), "left arm");
  assert_string_equal(graze_mesh_object_name(mesh, 2), "b");
  assert_null(graze_mesh_object_name(mesh, 3));
  assert_ok(graze_mesh_object(mesh, 1, &arm));
  assert_int_equal(arm->vertex_count, 3);
  assert_memory_equal(arm->indices, ((uint32_t[]){0, 1, 2, 2, 1, 0}), 24);
  assert_vec_near(arm->vertices[0], gz_vec(2, 0, 0), 0);
  graze_mesh_release(arm);
  graze_mesh_release(mesh);
}

TEST(files_that_other_tools_misread) {
  graze_mesh *mesh = NULL;
  assert_ok(graze_mesh_load(FILES "solid_header.stl", NULL, &mesh));
  assert_int_equal(mesh->triangle_count, 1);
  assert_near(area_of(mesh), 3, 0);
  graze_mesh_release(mesh);
  assert_ok(graze_mesh_load(FILES "notch.obj", NULL, &mesh));
  assert_near(area_of(mesh), 18, 0);
  graze_mesh_release(mesh);
  assert_ok(graze_mesh_load(FILES "two_parts.obj", NULL, &mesh));
  assert_near(mesh->bounds.max.x, 11, 0);
  assert_string_equal(graze_mesh_object_name(mesh, 1), "far");
  graze_mesh_release(mesh);
  assert_fails(graze_mesh_load(FILES "absent.obj", NULL, &mesh), GRAZE_ERROR_FILE, "absent.obj: ");
  assert_fails(graze_mesh_load(FILES, NULL, &mesh), GRAZE_ERROR_FILE, "not a regular file");
}

TEST(a_file_is_turned_and_then_scaled) {
  graze_mesh *mesh = NULL;
  assert_ok(graze_mesh_load(FILES "notch.obj", &(graze_load_def){GRAZE_UP_Y, {1, 5, 2}}, &mesh));
  assert_vec_near(mesh->bounds.max, gz_vec(6, 0, 8), 0);
  graze_mesh_release(mesh);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_reads_alike_with_any_line_end_and_encoding),
      cmocka_unit_test(binary_files_read_like_text),
      cmocka_unit_test(numbers_round_as_the_c_library_does),
      cmocka_unit_test(malformed_files_are_refused_with_their_line),
      cmocka_unit_test(a_binary_file_cut_anywhere_is_refused),
      cmocka_unit_test(damaged_text_loads_or_names_its_file),
      cmocka_unit_test(a_huge_header_allocates_nothing_for_its_claim),
      cmocka_unit_test(each_allocation_may_fail),
      cmocka_unit_test(objects_keep_their_names),
      cmocka_unit_test(files_that_other_tools_misread),
      cmocka_unit_test(a_file_is_turned_and_then_scaled),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
