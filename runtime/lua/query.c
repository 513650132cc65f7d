#include "lua/bindings.h"

#define QUERY "graze.Query"

graze_detail gz_lua_detail_option(lua_State *L, int index, graze_detail fallback) {
  static const char *const names[] = {[GRAZE_DETAIL_ALL] = "all", [GRAZE_DETAIL_ANY] = "any", NULL};
  return (graze_detail)gz_lua_choice_option(L, index, "detail", names, (int)fallback);
}

int gz_lua_threads_option(lua_State *L, int index, int fallback) {
  return (int)gz_lua_integer_option(L, index, "threads", 1, GRAZE_MAX_THREADS, fallback);
}

void gz_lua_push_triangle_pairs(lua_State *L, const graze_triangle_pair *pairs, size_t count,
                                bool packed) {
  _Static_assert(sizeof *pairs == 2 * sizeof(uint32_t), "pairs are packed as they are");
  if (packed) {
    gz_lua_push_indices(L, (const uint32_t *)pairs, 2 * count, true);
    return;
  }
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    gz_lua_push_indices(L, (const uint32_t[]){pairs[i].a, pairs[i].b}, 2, false);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

/// Sets `tasks` of the table on top of the stack.
static void set_tasks(lua_State *L, const graze_task *tasks, size_t first, size_t count) {
  luaL_checkstack(L, 4, NULL);
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    const graze_task *task = &tasks[first + i];
    lua_createtable(L, 0, 5);
    gz_lua_set_integer(L, "a", (lua_Integer)task->node_a + 1);
    gz_lua_set_integer(L, "b", (lua_Integer)task->node_b + 1);
    gz_lua_set_boolean(L, "overlap", task->overlap);
    gz_lua_set_integer(L, "face_tests", task->face_tests);
    set_tasks(L, tasks, task->first_subtask, task->subtask_count);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_setfield(L, -2, "tasks");
}

/// Takes the query that the upvalue keeps warm. It is absent at first, after an error, and when a
/// finalizer calls in while it is in use.
static graze_query *push_idle_query(lua_State *L) {
  graze_query **query = (graze_query **)lua_touserdata(L, lua_upvalueindex(1));
  if (query) {
    lua_pushnil(L);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_copy(L, -2, lua_upvalueindex(1));
  } else {
    query = (graze_query **)gz_lua_new_object(L, QUERY, sizeof(graze_query *), 0);
  }
  if (!*query) {
    gz_lua_check_status(L, graze_query_create(query));
  }
  return *query;
}

static int run_query(lua_State *L) {
  enum {
    DETAIL = 1,
    THREADS = 2,
    TRACE = 4,
    PACKED = 8
  };
  static const char *const names[] = {"detail", "threads", "trace", "packed", NULL};
  lua_settop(L, 5);
  graze_tree *tree_a = gz_lua_check_tree(L, 1, "tree_a");
  graze_pose pose_a = gz_lua_check_pose(L, 2, "pose_a");
  graze_tree *tree_b = gz_lua_check_tree(L, 3, "tree_b");
  graze_pose pose_b = gz_lua_check_pose(L, 4, "pose_b");
  graze_query_def def = graze_query_def_default();
  uint32_t given = gz_lua_check_options(L, 5, "graze.query", names);
  def.detail = given & DETAIL ? gz_lua_detail_option(L, 5, def.detail) : def.detail;
  def.threads = given & THREADS ? gz_lua_threads_option(L, 5, def.threads) : def.threads;
  def.trace = given & TRACE && gz_lua_boolean_option(L, 5, "trace", false);
  bool packed = given & PACKED && gz_lua_boolean_option(L, 5, "packed", false);

  graze_query *query = push_idle_query(L);
  graze_query_result result;
  gz_lua_check_status(L, graze_query_run(query, tree_a, pose_a, tree_b, pose_b, &def, &result));
  lua_createtable(L, 0, 4);
  gz_lua_set_boolean(L, "hit", result.hit);
  gz_lua_set_integer(L, "box_tests", (lua_Integer)result.box_tests);
  gz_lua_set_integer(L, "triangle_tests", (lua_Integer)result.triangle_tests);
  gz_lua_push_triangle_pairs(L, result.pairs, result.pair_count, packed);
  lua_setfield(L, -2, "triangles");
  if (def.trace) {
    set_tasks(L, result.tasks, 0, result.task_count > 0);
  }
  lua_copy(L, -2, lua_upvalueindex(1));
  return 1;
}

GZ_LUA_RELEASE(release, QUERY, graze_query_destroy)

void gz_lua_open_query(lua_State *L) {
  static const gz_lua_class class = {.name = QUERY, .release = release};
  gz_lua_define_class(L, &class);
  lua_pushnil(L);
  lua_pushcclosure(L, run_query, 1);
  lua_setfield(L, -2, "query");
}
