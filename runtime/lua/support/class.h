/// Userdata classes. Reading a field that a class lacks is an error, and so is setting any.
#ifndef GZ_LUA_CLASS_H
#define GZ_LUA_CLASS_H

#include "lua/support/values.h"

typedef struct gz_lua_class {
  const char *name; ///< such as "graze.Mesh"
  const luaL_Reg *methods;
  const char *const *fields; ///< ends with NULL
  /// Pushes fields[field] of the object at index 1.
  void (*push_field)(lua_State *L, int field);
  lua_CFunction release;  ///< __gc; must be safe to repeat
  lua_CFunction describe; ///< __tostring
} gz_lua_class;

/// Makes the class's metatable, unless this Lua state has it. `class` must be static.
void gz_lua_define_class(lua_State *L, const gz_lua_class *class);

/// Pushes the table of a class's methods, to which Lua may add.
void gz_lua_push_methods(lua_State *L, const char *class_name);
void gz_lua_add_methods(lua_State *L, const char *class_name, const luaL_Reg *methods);

/// Pushes an object that is all zeros. Make it before what it will own, so that no error leaks
/// that.
void *gz_lua_new_object(lua_State *L, const char *class_name, size_t size, int user_values);

/// `what` is NULL for the object whose method was called.
void *gz_lua_check_object(lua_State *L, int index, const char *class_name, const char *what);

/// For an object that starts with a pointer to what it owns: that pointer, which is not NULL.
void *gz_lua_check_handle(lua_State *L, int index, const char *class_name, const char *what);

/// Takes that pointer away from the object at index 1. It may be NULL.
void *gz_lua_take_handle(lua_State *L, const char *class_name);

/// Defines the `release` of such a class, which gives the pointer to `destroy`.
#define GZ_LUA_RELEASE(name, class_name, destroy)                                                  \
  static int name(lua_State *L) {                                                                  \
    destroy(gz_lua_take_handle(L, class_name));                                                    \
    return 0;                                                                                      \
  }

/// Tells the collector of memory that an object holds outside Lua, so that it comes in time.
void gz_lua_note_memory(lua_State *L, size_t bytes);

#endif
