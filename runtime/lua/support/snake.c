// A traced Snake as plain data, for graze.core and the viewer.
#include "lua/support/bulk.h"

static void set_box(lua_State *L, const char *name, graze_bounds box) {
  lua_createtable(L, 0, 2);
  gz_lua_set_vec3(L, "min", box.min);
  gz_lua_set_vec3(L, "max", box.max);
  lua_setfield(L, -2, name);
}

static void push_image(lua_State *L, const graze_snake *snake) {
  const uint8_t *pixel = snake->image;
  lua_createtable(L, snake->resolution, 0);
  for (int y = 1; y <= snake->resolution; y++) {
    lua_createtable(L, snake->resolution, 0);
    for (int x = 1; x <= snake->resolution; x++) {
      lua_pushinteger(L, *pixel++);
      lua_rawseti(L, -2, x);
    }
    lua_rawseti(L, -2, y);
  }
}

static void push_contour(lua_State *L, const graze_snake_point *points, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_createtable(L, 0, 6);
    gz_lua_set_integer(L, "x", points[i].x + 1);
    gz_lua_set_integer(L, "y", points[i].y + 1);
    gz_lua_set_number(L, "internal", points[i].internal);
    gz_lua_set_number(L, "image", points[i].image);
    // Summed again in doubles, so that the three agree exactly.
    gz_lua_set_number(L, "total", (double)points[i].internal + points[i].image);
    gz_lua_set_number(L, "pressure", points[i].pressure);
    lua_rawseti(L, -2, i + 1);
  }
}

void gz_lua_push_snake(lua_State *L, const graze_snake *snake) {
  lua_createtable(L, 0, 7);
  gz_lua_set_integer(L, "node", (lua_Integer)snake->node + 1);
  gz_lua_set_integer(L, "resolution", snake->resolution);
  gz_lua_push_indices(L, (uint32_t[]){(uint32_t)snake->axes[0], (uint32_t)snake->axes[1]}, 2,
                      false);
  lua_setfield(L, -2, "axes");
  set_box(L, "before", snake->before);
  set_box(L, "after", snake->after);
  push_image(L, snake);
  lua_setfield(L, -2, "image");
  lua_createtable(L, snake->iteration_count, 0);
  for (int i = 0; i < snake->iteration_count; i++) {
    push_contour(L, &snake->points[i * snake->point_count], snake->point_count);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "iterations");
}
