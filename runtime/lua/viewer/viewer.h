/// graze.viewer: windows and frames, for scripts/graze/view. Places are in pixels, from the top
/// left, and colours are integers, 0xRRGGBBAA.
#ifndef GZ_LUA_VIEWER_H
#define GZ_LUA_VIEWER_H

#include "lua/support/bulk.h"
#include "lua/support/objects.h"
#include "viewer/bodies.h"
#include "viewer/pen.h"
#include "viewer/window.h"

#define GZ_LUA_WINDOW "graze.Window"
#define GZ_LUA_FRAME "graze.Frame"

typedef struct gz_lua_window {
  gz_window window;
  gz_models models;
  gz_body_renderer bodies;
  gz_camera camera;
  gz_canvas canvas;
  gz_pen pen;
  int width, height; ///< of the picture that is being drawn
} gz_lua_window;

GZ_LUA_EXPORT int luaopen_graze_viewer(lua_State *L);

/// Adds to the module, which is on top of the stack.
void gz_lua_open_frame(lua_State *L);
/// Adds the methods that draw the scene to the window's class.
void gz_lua_open_scene(lua_State *L);

/// The open window whose method was called.
gz_lua_window *gz_lua_check_window(lua_State *L);
const gz_frame *gz_lua_check_frame(lua_State *L, int index);

static inline gz_color gz_lua_check_packed_color(lua_State *L, int index) {
  return (gz_color)luaL_checkinteger(L, index);
}

#endif
