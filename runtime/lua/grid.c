#include "graze/grid.h"
#include "lua/bindings.h"

#define GRID "graze.Grid"

static int new_grid(lua_State *L) {
  double cell_size = gz_lua_check_positive(L, 1, "cell_size");
  graze_grid **grid = (graze_grid **)gz_lua_new_object(L, GRID, sizeof(graze_grid *), 0);
  gz_lua_check_status(L, graze_grid_create(cell_size, grid));
  return 1;
}

static graze_grid *check_grid(lua_State *L) {
  return gz_lua_check_handle(L, 1, GRID, NULL);
}

static int64_t check_id(lua_State *L) {
  return gz_lua_check_integer(L, 2, "the id", LUA_MININTEGER, LUA_MAXINTEGER);
}

static int place(lua_State *L, graze_status (*call)(graze_grid *, int64_t, graze_bounds)) {
  graze_grid *grid = check_grid(L);
  int64_t id = check_id(L);
  graze_bounds box;
  box.min = gz_lua_check_vec3(L, 3, "min");
  box.max = gz_lua_check_vec3(L, 4, "max");
  gz_lua_check_status(L, call(grid, id, box));
  return 0;
}

static int grid_insert(lua_State *L) {
  return place(L, graze_grid_insert);
}

static int grid_move(lua_State *L) {
  return place(L, graze_grid_move);
}

static int grid_remove(lua_State *L) {
  graze_grid *grid = check_grid(L);
  gz_lua_check_status(L, graze_grid_remove(grid, check_id(L)));
  return 0;
}

static void push_integers(lua_State *L, const int64_t *values, size_t count) {
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    lua_pushinteger(L, values[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static int grid_cells(lua_State *L) {
  const graze_grid *grid = check_grid(L);
  graze_cells cells;
  gz_lua_check_status(L, graze_grid_cells(grid, check_id(L), &cells));
  push_integers(L, cells.first, 3);
  push_integers(L, cells.last, 3);
  return 2;
}

static int grid_neighbours(lua_State *L) {
  graze_grid *grid = check_grid(L);
  const int64_t *ids = NULL;
  size_t count = 0;
  gz_lua_check_status(L, graze_grid_neighbours(grid, check_id(L), &ids, &count));
  push_integers(L, ids, count);
  return 1;
}

static int grid_pairs(lua_State *L) {
  const graze_grid_pair *pairs = NULL;
  size_t count = 0;
  gz_lua_check_status(L, graze_grid_pairs(check_grid(L), &pairs, &count));
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    push_integers(L, (const int64_t[]){pairs[i].a, pairs[i].b}, 2);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

GZ_LUA_RELEASE(release, GRID, graze_grid_destroy)

void gz_lua_open_grid(lua_State *L) {
  static const luaL_Reg methods[] = {{"insert", grid_insert},
                                     {"move", grid_move},
                                     {"remove", grid_remove},
                                     {"cells", grid_cells},
                                     {"neighbours", grid_neighbours},
                                     {"pairs", grid_pairs},
                                     {NULL, NULL}};
  static const gz_lua_class class = {.name = GRID, .methods = methods, .release = release};
  gz_lua_define_class(L, &class);
  lua_pushcfunction(L, new_grid);
  lua_setfield(L, -2, "grid");
}
