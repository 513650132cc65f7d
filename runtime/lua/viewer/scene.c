// The window's methods that draw in the world. Each uses the camera that was last set.
#include "lua/viewer/viewer.h"

#include "lua/support/regions.h"
#include "viewer/marks.h"

#define ORIGIN ((graze_vec3){0, 0, 0})

static uint32_t word_option(lua_State *L, int index, const char *name) {
  return (uint32_t)gz_lua_integer_option(L, index, name, 0, UINT32_MAX, 0);
}

/// (window, camera, width, height, scale): the picture's top left part is the viewport.
static int set_camera(lua_State *L) {
  gz_lua_window *self = gz_lua_check_window(L);
  luaL_checktype(L, 2, LUA_TTABLE);
  self->camera = (gz_camera){
      .target = gz_lua_vec3_option(L, 2, "target", ORIGIN),
      .right = gz_lua_vec3_option(L, 2, "right", ORIGIN),
      .up = gz_lua_vec3_option(L, 2, "up", ORIGIN),
      .forward = gz_lua_vec3_option(L, 2, "forward", ORIGIN),
      .distance = gz_lua_number_option(L, 2, "distance", 1),
      .slope = gz_lua_number_option(L, 2, "slope", 1),
      .width = (int)gz_lua_check_integer(L, 3, "the width", 1, INT16_MAX),
      .height = (int)gz_lua_check_integer(L, 4, "the height", 1, INT16_MAX),
      .section_normal = gz_lua_vec3_option(L, 2, "section_normal", ORIGIN),
      .section_offset = gz_lua_number_option(L, 2, "section_offset", 0),
  };
  self->pen.scale = (float)luaL_checknumber(L, 5);
  return 0;
}

static int project(lua_State *L) {
  graze_vec3 point = gz_lua_check_vec3(L, 2, "the point");
  gz_pixel pixels[GZ_MOST_CLIPPED_CORNERS];
  if (gz_camera_project(&gz_lua_check_window(L)->camera, &point, 1, pixels) == 0) {
    return 0;
  }
  lua_pushnumber(L, pixels[0].x);
  lua_pushnumber(L, pixels[0].y);
  return 2;
}

static int pick(lua_State *L) {
  gz_lua_window *self = gz_lua_check_window(L);
  graze_vec3 ray = gz_camera_ray(&self->camera, luaL_checknumber(L, 3), luaL_checknumber(L, 4));
  uint32_t id;
  graze_tree_hit hit;
  // What a section has cut away is not there to be picked.
  graze_vec3 from = gz_camera_eye(&self->camera), cut = self->camera.section_normal;
  double height = gz_dot(cut, from) - self->camera.section_offset;
  if (height > 0 && gz_dot(cut, ray) >= 0) {
    return 0;
  }
  from = height > 0 ? gz_sub(from, gz_scale(ray, height / gz_dot(cut, ray))) : from;
  gz_lua_check_status(
      L, gz_models_pick(&self->models, gz_lua_check_frame(L, 2), from, ray, &id, &hit));
  if (hit.distance == INFINITY ||
      (height <= 0 && gz_dot(cut, hit.point) > self->camera.section_offset)) {
    return 0;
  }
  lua_pushinteger(L, id);
  gz_lua_push_vec3(L, hit.point);
  return 2;
}

static void read_palette(lua_State *L, int index, gz_body_style *style) {
  gz_lua_require_option(L, index, "the style", "palette");
  style->palette_count = lua_rawlen(L, -1);
  luaL_argcheck(L, style->palette_count - 1 < GZ_MOST_PALETTE_COLORS, index, "bad palette");
  for (size_t i = 0; i < style->palette_count; i++) {
    lua_rawgeti(L, -1, (lua_Integer)i + 1);
    style->palette[i] = gz_lua_check_packed_color(L, -1);
    lua_pop(L, 1);
  }
}

/// The style's option of that name is nil, or { id, color, regions, region }.
static gz_isolated read_isolated(lua_State *L, const gz_frame *frame, const char *name) {
  gz_isolated part = {0};
  if (gz_lua_get_option(L, 3, name)) {
    int index = lua_gettop(L);
    part = (gz_isolated){word_option(L, index, "id"), word_option(L, index, "color"),
                         .region = word_option(L, index, "region")};
    const gz_frame_body *body = gz_frame_find(frame, part.id);
    if (body && body->look->mesh && gz_lua_get_option(L, index, "regions")) {
      part.regions = gz_lua_check_regions(L, -1, body->look->mesh);
    }
  }
  return part;
}

static int bodies(lua_State *L) {
  static const char *const shadows[] = {"none", "hard", "soft", NULL};
  gz_lua_window *self = gz_lua_check_window(L);
  luaL_checktype(L, 3, LUA_TTABLE);
  gz_body_style style = {
      .isolated = {read_isolated(L, gz_lua_check_frame(L, 2), "first"),
                   read_isolated(L, gz_lua_check_frame(L, 2), "second")},
      .faded = word_option(L, 3, "faded"),
      .floor = word_option(L, 3, "floor"),
      .touching = word_option(L, 3, "touching"),
      .touched = word_option(L, 3, "touched"),
      .near = word_option(L, 3, "near"),
      .selected = word_option(L, 3, "selected"),
      .wire = word_option(L, 3, "wire"),
      .ground = word_option(L, 3, "ground"),
      .ground_height = gz_lua_number_option(L, 3, "ground_height", 0),
      .selected_id = word_option(L, 3, "selected_id"),
      .see_through = gz_lua_boolean_option(L, 3, "see_through", false),
      .cull = gz_lua_boolean_option(L, 3, "cull", false),
      .shadows = gz_lua_choice_option(L, 3, "shadows", shadows, GZ_SHADOWS_NONE),
      .most_shadowed_triangles = word_option(L, 3, "most_shadowed_triangles"),
  };
  read_palette(L, 3, &style);
  gz_lua_check_status(L, gz_draw_bodies(&self->bodies, &self->models, gz_lua_check_frame(L, 2),
                                        &self->camera, &style, self->height));
  return 0;
}

/// (window, height, spacing, color, x_color, y_color)
static int ground_grid(lua_State *L) {
  gz_color axes[] = {gz_lua_check_packed_color(L, 5), gz_lua_check_packed_color(L, 6)};
  gz_draw_ground_grid(&gz_lua_check_window(L)->pen, luaL_checknumber(L, 2),
                      gz_lua_check_positive(L, 3, "the spacing"), gz_lua_check_packed_color(L, 4),
                      axes);
  return 0;
}

static int contacts(lua_State *L) {
  luaL_checktype(L, 3, LUA_TTABLE);
  gz_contact_style style = {
      .triangles = word_option(L, 3, "triangles"),
      .segments = word_option(L, 3, "segments"),
      .normals = word_option(L, 3, "normals"),
      .clearances = word_option(L, 3, "clearances"),
      .halo = word_option(L, 3, "halo"),
      .most_pairs = (size_t)gz_lua_integer_option(L, 3, "most_pairs", 1, INT32_MAX, 1),
  };
  const gz_pen *pen = &gz_lua_check_window(L)->pen;
  gz_lua_check_status(L, gz_draw_contacts(pen, gz_lua_check_frame(L, 2), &style));
  return 0;
}

/// (window, from, to, width, color, whether it shows in full behind a body)
static int world_line(lua_State *L) {
  const gz_pen *pen = &gz_lua_check_window(L)->pen;
  graze_vec3 from = gz_lua_check_vec3(L, 2, "from"), to = gz_lua_check_vec3(L, 3, "to");
  float width = (float)luaL_checknumber(L, 4);
  gz_color color = gz_lua_check_packed_color(L, 5);
  pen->canvas->behind = lua_toboolean(L, 6) ? GZ_BEHIND_SHOWN : GZ_BEHIND_FAINT;
  gz_pen_line(pen, from, to, width, color);
  pen->canvas->behind = GZ_BEHIND_SHOWN;
  return 0;
}

/// (window, frame, body, color)
static int outline(lua_State *L) {
  const gz_pen *pen = &gz_lua_check_window(L)->pen;
  const gz_frame_body *body = gz_frame_find(gz_lua_check_frame(L, 2), luaL_checkinteger(L, 3));
  gz_color color = gz_lua_check_packed_color(L, 4);
  if (body && body->look->mesh) {
    gz_transform transform = gz_transform_of(body->pose);
    gz_wire_box box =
        gz_wire_box_placed(gz_wire_box_of_bounds(gz_frame_body_local_bounds(body)), &transform);
    pen->canvas->behind = GZ_BEHIND_FAINT;
    gz_pen_box(pen, box, gz_pen_brackets, 1.8f, color);
    pen->canvas->behind = GZ_BEHIND_SHOWN;
  }
  return 0;
}

/// (window, frame, stage, { first =, second =, selected =, depth = }, world): gives the counts.
static int overlay(lua_State *L) {
  static const char *const stages[] = {"grid", "tree", "tasks", NULL};
  gz_lua_window *self = gz_lua_check_window(L);
  const gz_frame *frame = gz_lua_check_frame(L, 2);
  int stage = gz_lua_check_choice(L, 3, "the stage", stages);
  luaL_checktype(L, 4, LUA_TTABLE);
  gz_overlay drawn = {.colors = {word_option(L, 4, "first"), word_option(L, 4, "second")},
                      .selected = word_option(L, 4, "selected"),
                      .depth = word_option(L, 4, "depth")};
  const graze_world *world = gz_lua_check_world(L, 5)->world;
  drawn.detail = gz_lua_check_world(L, 5)->detail;
  const gz_pen *pen = &self->pen;
  pen->canvas->behind = GZ_BEHIND_FAINT;
  graze_status status = stage == 0   ? gz_draw_cells(pen, frame, &drawn)
                        : stage == 1 ? gz_draw_trees(pen, &self->models, frame, &drawn)
                                     : gz_draw_tasks(pen, &self->models, world, frame, &drawn);
  pen->canvas->behind = GZ_BEHIND_SHOWN;
  gz_lua_check_status(L, status);
  lua_newtable(L);
  gz_lua_set_integer(L, "first", (lua_Integer)drawn.counts[0]);
  gz_lua_set_integer(L, "second", (lua_Integer)drawn.counts[1]);
  gz_lua_set_boolean(L, "cut", drawn.left_out > 0);
  gz_lua_set_integer(L, "levels", drawn.levels);
  gz_lua_set_integer(L, "bodies", (lua_Integer)drawn.bodies);
  gz_lua_set_integer(L, "box_tests", (lua_Integer)drawn.box_tests);
  gz_lua_set_integer(L, "triangle_tests", (lua_Integer)drawn.triangle_tests);
  return 1;
}

static size_t longest_snake(const graze_refit_result *result) {
  size_t longest = 0;
  for (size_t i = 1; i < result->snake_count; i++) {
    if (result->snakes[i].iteration_count > result->snakes[longest].iteration_count) {
      longest = i;
    }
  }
  return longest;
}

/// (window, frame, previous or nil, body, { index =, first =, second = }): draws a patch's box
/// before and after one of the step's Snakes, by default the longest, and gives its trace.
static int snake(lua_State *L) {
  gz_lua_window *self = gz_lua_check_window(L);
  const gz_frame *previous = lua_isnil(L, 3) ? NULL : gz_lua_check_frame(L, 3);
  const gz_frame_body *body = gz_frame_find(gz_lua_check_frame(L, 2), luaL_checkinteger(L, 4));
  luaL_checktype(L, 5, LUA_TTABLE);
  gz_color colors[] = {word_option(L, 5, "first"), word_option(L, 5, "second")};
  size_t index = word_option(L, 5, "index");
  graze_refit_result result = {0};
  if (body && body->shape) {
    const gz_frame_body *before = gz_frame_find(previous, body->id);
    gz_lua_check_status(L, gz_trace_snakes(&self->models, before, body, &result));
  }
  if (result.snake_count == 0) {
    return 0;
  }
  index = index ? (index - 1) % result.snake_count : longest_snake(&result);
  const graze_snake *chosen = &result.snakes[index];
  gz_transform transform = gz_transform_of(body->pose);
  for (int after = 0; after < 2; after++) {
    gz_wire_box box = gz_wire_box_of_bounds(after ? chosen->after : chosen->before);
    gz_pen_box(&self->pen, gz_wire_box_placed(box, &transform), after ? gz_pen_line : gz_pen_dashes,
               1.4f, colors[after]);
  }
  gz_lua_push_snake(L, chosen);
  gz_lua_set_integer(L, "index", (lua_Integer)index + 1);
  gz_lua_set_integer(L, "count", (lua_Integer)result.snake_count);
  return 1;
}

void gz_lua_open_scene(lua_State *L) {
  static const luaL_Reg methods[] = {{"set_camera", set_camera},
                                     {"project", project},
                                     {"pick", pick},
                                     {"bodies", bodies},
                                     {"ground_grid", ground_grid},
                                     {"contacts", contacts},
                                     {"world_line", world_line},
                                     {"outline", outline},
                                     {"overlay", overlay},
                                     {"snake", snake},
                                     {NULL, NULL}};
  gz_lua_add_methods(L, GZ_LUA_WINDOW, methods);
}
