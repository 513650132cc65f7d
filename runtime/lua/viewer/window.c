// The window itself: its input, its pictures, and flat drawing.
#include "lua/viewer/viewer.h"

gz_lua_window *gz_lua_check_window(lua_State *L) {
  gz_lua_check_handle(L, 1, GZ_LUA_WINDOW, NULL);
  return lua_touserdata(L, 1);
}

static int close_window(lua_State *L) {
  gz_lua_window *self = gz_lua_check_object(L, 1, GZ_LUA_WINDOW, NULL);
  if (self->window.handle) {
    gz_models_free(&self->models);
    gz_free(self->bodies.drawn.items);
    gz_canvas_free(&self->canvas);
    gz_window_close(&self->window);
    *self = (gz_lua_window){0};
  }
  return 0;
}

/// Gives nil and the reason if it fails.
static int open_window(lua_State *L) {
  int width = (int)gz_lua_check_integer(L, 1, "the width", 1, INT16_MAX);
  int height = (int)gz_lua_check_integer(L, 2, "the height", 1, INT16_MAX);
  bool visible = lua_toboolean(L, 3);
  lua_settop(L, 0);
  gz_lua_window *self = gz_lua_new_object(L, GZ_LUA_WINDOW, sizeof *self, 0);
  self->pen = (gz_pen){.canvas = &self->canvas, .camera = &self->camera};
  if (gz_window_open(width, height, visible, &self->window) == GRAZE_OK &&
      gz_canvas_start(&self->canvas) == GRAZE_OK) {
    return 1;
  }
  close_window(L);
  return gz_lua_push_failure(L);
}

static int size(lua_State *L) {
  int width, height;
  gz_window_size(&gz_lua_check_window(L)->window, &width, &height);
  lua_pushinteger(L, width);
  lua_pushinteger(L, height);
  return 2;
}

static int scale(lua_State *L) {
  lua_pushnumber(L, gz_window_scale(&gz_lua_check_window(L)->window));
  return 1;
}

static int renderer(lua_State *L) {
  gz_lua_check_window(L);
  lua_pushstring(L, (const char *)glGetString(GL_RENDERER));
  return 1;
}

static int set_title(lua_State *L) {
  SDL_SetWindowTitle(gz_lua_check_window(L)->window.handle, luaL_checkstring(L, 2));
  return 0;
}

static int input(lua_State *L) {
  static const char *const types[] = {"quit",  "expose",  "key",  "text",
                                      "press", "release", "move", "wheel"};
  gz_input got;
  if (!gz_window_input(&gz_lua_check_window(L)->window, luaL_checknumber(L, 2), &got)) {
    return 0;
  }
  lua_createtable(L, 0, 9);
  gz_lua_set_string(L, "type", types[got.type]);
  gz_lua_set_string(L, "text", got.text);
  gz_lua_set_string(L, "place", got.place);
  gz_lua_set_number(L, "x", got.x);
  gz_lua_set_number(L, "y", got.y);
  gz_lua_set_integer(L, "button", got.button);
  gz_lua_set_integer(L, "clicks", got.clicks);
  gz_lua_set_number(L, "turn", got.turn);
  gz_lua_set_boolean(L, "shift", got.shift);
  gz_lua_set_boolean(L, "control", got.control);
  gz_lua_set_boolean(L, "repeated", got.repeated);
  return 1;
}

static int begin(lua_State *L) {
  gz_lua_window *self = gz_lua_check_window(L);
  self->width = (int)luaL_checkinteger(L, 2);
  self->height = (int)luaL_checkinteger(L, 3);
  gz_models_age(&self->models);
  gz_lua_check_status(L, gz_window_begin(&self->window, self->width, self->height,
                                         lua_toboolean(L, 4), gz_lua_check_packed_color(L, 5)));
  return 0;
}

static int finish(lua_State *L) {
  gz_lua_window *self = gz_lua_check_window(L);
  gz_lua_check_status(L, gz_canvas_flush(self->pen.canvas, self->width, self->height));
  gz_lua_check_status(L, gz_window_end(&self->window));
  return 0;
}

static int png(lua_State *L) {
  gz_window *window = &gz_lua_check_window(L)->window;
  char *bytes = gz_lua_push_scratch(L, gz_window_png_bound(window), 1);
  size_t length = 0;
  gz_lua_check_status(L, gz_window_png(window, bytes, &length));
  lua_pushlstring(L, bytes, length);
  return 1;
}

static gz_canvas *check_canvas(lua_State *L) {
  return gz_lua_check_window(L)->pen.canvas;
}

/// Gives the font and its height, or nil and the reason.
static int add_font(lua_State *L) {
  gz_fonts *fonts = &check_canvas(L)->fonts;
  int font;
  if (gz_fonts_add(fonts, luaL_checkstring(L, 2), (int)luaL_checkinteger(L, 3), &font) !=
      GRAZE_OK) {
    return gz_lua_push_failure(L);
  }
  lua_pushinteger(L, font);
  lua_pushinteger(L, gz_fonts_height(fonts, font));
  return 2;
}

static int check_font(lua_State *L) {
  int count = (int)check_canvas(L)->fonts.caches.count;
  return (int)gz_lua_check_integer(L, 2, "the font", 0, count - 1);
}

static int measure(lua_State *L) {
  gz_fonts *fonts = &check_canvas(L)->fonts;
  lua_pushinteger(L, gz_fonts_measure(fonts, check_font(L), luaL_checkstring(L, 3)));
  return 1;
}

static gz_pixel check_pixel(lua_State *L, int index) {
  return (gz_pixel){luaL_checknumber(L, index), luaL_checknumber(L, index + 1), 0};
}

static int text(lua_State *L) {
  gz_pixel corner = check_pixel(L, 4);
  gz_canvas_text(check_canvas(L), check_font(L), (int)lroundf(corner.x), (int)lroundf(corner.y),
                 luaL_checkstring(L, 3), gz_lua_check_packed_color(L, 6));
  return 0;
}

static int box(lua_State *L) {
  gz_pixel corner = check_pixel(L, 2), extent = check_pixel(L, 4);
  gz_canvas_box(check_canvas(L), corner.x, corner.y, extent.x, extent.y, luaL_checknumber(L, 6),
                gz_lua_check_packed_color(L, 7));
  return 0;
}

static int line(lua_State *L) {
  gz_color color = gz_lua_check_packed_color(L, 7);
  gz_canvas_line(check_canvas(L), check_pixel(L, 2), check_pixel(L, 4), luaL_checknumber(L, 6),
                 color, color);
  return 0;
}

static int triangle(lua_State *L) {
  gz_pixel corners[] = {check_pixel(L, 2), check_pixel(L, 4), check_pixel(L, 6)};
  gz_canvas_polygon(check_canvas(L), corners, 3, gz_lua_check_packed_color(L, 8));
  return 0;
}

int luaopen_graze_viewer(lua_State *L) {
  static const luaL_Reg methods[] = {{"close", close_window}, {"size", size},
                                     {"renderer", renderer},  {"set_title", set_title},
                                     {"input", input},        {"begin", begin},
                                     {"finish", finish},      {"png", png},
                                     {"add_font", add_font},  {"measure", measure},
                                     {"text", text},          {"box", box},
                                     {"line", line},          {"triangle", triangle},
                                     {"scale", scale},        {NULL, NULL}};
  static const gz_lua_class class = {GZ_LUA_WINDOW, methods, .release = close_window};
  luaL_checkversion(L);
  lua_newtable(L);
  gz_lua_define_class(L, &class);
  gz_lua_open_scene(L);
  gz_lua_open_frame(L);
  lua_pushcfunction(L, open_window);
  lua_setfield(L, -2, "open");
  return 1;
}
