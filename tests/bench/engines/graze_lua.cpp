// A world that a Lua script drives, with its log: programs/engine.lua.
#include <lua.hpp>
#include <stdexcept>

#include "graze.hpp"

namespace {

class FromLua : public Engine {
public:
  FromLua(const Scene &scene, Question question, bool with_handlers) {
    luaL_openlibs(L);
    check(luaL_dofile(L, "tests/bench/programs/engine.lua"));
    lua_getfield(L, 1, "begin");
    lua_pushstring(L, question == Question::all ? "all" : "any");
    lua_pushboolean(L, with_handlers);
    push(scene.body_meshes);
    for (const Mesh &mesh : scene.meshes) {
      luaL_checkstack(L, 2, nullptr);
      push(mesh.vertices);
      push(mesh.indices);
    }
    check(lua_pcall(L, 3 + 2 * scene.meshes.size(), 0, 0));
  }

  ~FromLua() override {
    lua_close(L);
  }

  // Above the script's table, Lua's stack holds the poses of the steps to come.
  void prepare(const Frame &frame) override {
    luaL_checkstack(L, 4, nullptr);
    push(frame.poses);
  }

  double step(const Frame &frame) override {
    if (lua_gettop(L) == 1) {
      prepare(frame);
    }
    lua_getfield(L, 1, "step");
    lua_pushvalue(L, 2);
    lua_remove(L, 2);
    check(lua_pcall(L, 1, 0, 0));
    return 0;
  }

  double count_later() const override {
    lua_getfield(L, 1, "count");
    check(lua_pcall(L, 0, 1, 0));
    double hits = lua_tonumber(L, -1);
    lua_pop(L, 1);
    return hits;
  }

  Answer answer() const override {
    lua_getfield(L, 1, "answer");
    check(lua_pcall(L, 0, 1, 0));
    size_t size = 0;
    const auto *hits = reinterpret_cast<const Hit *>(lua_tolstring(L, -1, &size));
    Answer answer = {{hits, hits + size / sizeof(Hit)}};
    lua_pop(L, 1);
    return answer;
  }

private:
  /// As a packed string.
  template <class T> void push(const std::vector<T> &items) {
    lua_pushlstring(L, reinterpret_cast<const char *>(items.data()), items.size() * sizeof(T));
  }

  void check(int status) const {
    if (status != LUA_OK) {
      throw std::runtime_error(lua_tostring(L, -1));
    }
  }

  lua_State *L = luaL_newstate();
};

} // namespace

std::unique_ptr<Engine> make_graze_lua(const Scene &scene, Question question, bool with_handlers) {
  return std::make_unique<FromLua>(scene, question, with_handlers);
}
