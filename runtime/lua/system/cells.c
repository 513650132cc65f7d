// The cells of one row of a CSV file. What they mean is decided in scripts/graze/recording.
#include <string.h>

#include "lua/system/system.h"

static bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\n';
}

/// A space stands for any run of spaces and tabs.
static bool ends_cell(char c, char separator) {
  return c == separator || c == '\n' || (separator == ' ' && c == '\t');
}

static void push_trimmed(lua_State *L, const char *start, const char *stop) {
  while (start < stop && is_blank(*start)) {
    start++;
  }
  while (start < stop && is_blank(stop[-1])) {
    stop--;
  }
  lua_pushlstring(L, start, (size_t)(stop - start));
}

/// Pushes a cell that opens with a quote, and so may hold separators, line ends and doubled quotes.
/// Gives its end, or NULL if the quote never closes.
static const char *push_quoted(lua_State *L, const char *at, const char *end, char separator) {
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (at++; at < end && (*at != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1) {
    luaL_addchar(&buffer, *at);
  }
  if (at == end) {
    return NULL;
  }
  for (at++; !ends_cell(*at, separator); at++) {
    luaL_addchar(&buffer, *at);
  }
  luaL_pushresult(&buffer);
  size_t size = 0;
  const char *cell = lua_tolstring(L, -1, &size);
  push_trimmed(L, cell, cell + size);
  lua_remove(L, -2);
  return at;
}

/// cells(text, start, separator, limit, expected): the row at `start`, and where the next begins;
/// or nil if a quote never closes, or there are more cells than `limit`. The text ends with a line
/// end. The row has no empty cells at its end, but its `width` counts them.
static int cells(lua_State *L) {
  size_t size = 0;
  const char *text = luaL_checklstring(L, 1, &size), *end = text + size;
  luaL_argcheck(L, size > 0 && end[-1] == '\n', 1, "no line end");
  const char *at = text + gz_lua_check_integer(L, 2, "the start", 1, (lua_Integer)size) - 1;
  char separator = *luaL_checkstring(L, 3);
  lua_Integer limit = luaL_checkinteger(L, 4), width = 0, filled = 0;
  lua_createtable(L, (int)luaL_optinteger(L, 5, 0), 2);
  do {
    at += strspn(at, separator == ' ' ? " \t" : " ");
    const char *start = at;
    if (*at == '"') {
      at = push_quoted(L, at, end, separator);
    } else {
      while (!ends_cell(*at, separator)) {
        at++;
      }
      push_trimmed(L, start, at);
    }
    if (!at || ++width > limit) {
      return 0;
    }
    filled = lua_rawlen(L, -1) > 0 ? width : filled;
    lua_rawseti(L, -2, width);
  } while (*at++ != '\n');
  for (lua_Integer i = width; i > filled; i--) {
    lua_pushnil(L);
    lua_rawseti(L, -2, i);
  }
  gz_lua_set_integer(L, "width", width);
  lua_pushinteger(L, at - text + 1);
  return 2;
}

void gz_lua_open_cells(lua_State *L) {
  lua_pushcfunction(L, cells);
  lua_setfield(L, -2, "cells");
}
