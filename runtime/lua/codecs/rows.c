// 3MF gives each vertex and triangle an XML element, and a Lua call for each would take most of
// the time. So runs of the plainly written ones are read here, and the XML parser gets the rest.
#include "lua/codecs/rows.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

typedef struct row_kind {
  const char *opening, *names[3];
} row_kind;

static const row_kind kinds[] = {{"<vertex", {"x", "y", "z"}}, {"<triangle", {"v1", "v2", "v3"}}};

// The text ends with a zero byte, as a Lua string does, which stops every scan.

static bool starts_with(const char *at, const char *word) {
  return strncmp(at, word, strlen(word)) == 0;
}

static const char *skip_spaces(const char *at) {
  while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r') {
    at++;
  }
  return at;
}

/// Reads `name="value"`, and notes in `found` if it is one of the kind's. Returns what follows it,
/// or NULL if it is not plain.
static const char *read_attribute(const row_kind *kind, const char *at, double row[3],
                                  unsigned *found) {
  size_t length = 0;
  while (at[length] > '/' && (at[length] < '<' || at[length] > '?')) {
    length++;
  }
  if (length == 0 || at[length] != '=' || (at[length + 1] != '"' && at[length + 1] != '\'')) {
    return NULL;
  }
  const char *value = at + length + 2, *end = value;
  while (*end && *end != value[-1] && *end != '<') {
    end++;
  }
  for (int i = 0; i < 3; i++) {
    if (strlen(kind->names[i]) == length && starts_with(at, kind->names[i])) {
      if (*found >> i & 1 || gz_parse_number(value, end, &row[i]) != end || !isfinite(row[i])) {
        return NULL;
      }
      *found |= 1u << i;
    }
  }
  return *end == value[-1] ? end + 1 : NULL;
}

/// Returns what follows the row at `at`, or NULL if no plain one is there.
static const char *read_row(const row_kind *kind, const char *at, double row[3]) {
  if (!starts_with(at, kind->opening)) {
    return NULL;
  }
  unsigned found = 0;
  for (at += strlen(kind->opening); at;) {
    const char *next = skip_spaces(at);
    if (next[0] == '/') {
      return next[1] == '>' && found == 7 ? next + 2 : NULL;
    }
    at = next > at ? read_attribute(kind, next, row, &found) : NULL;
  }
  return NULL;
}

/// Pushes the numbers of the rows from `at` on, and returns what follows the last of them.
static const char *push_run(lua_State *L, const row_kind *kind, const char *at) {
  luaL_Buffer numbers;
  luaL_buffinit(L, &numbers);
  double row[3];
  for (const char *next; (next = read_row(kind, skip_spaces(at), row)); at = next) {
    luaL_addlstring(&numbers, (const char *)row, sizeof row);
  }
  luaL_pushresult(&numbers);
  return at;
}

/// What follows the markup that starts at `at`, if it is one that may hold a `<`; else `at + 1`.
static const char *skip_markup(const char *at, const char *end) {
  static const char *const brackets[][2] = {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}};
  for (size_t i = 0; i < sizeof brackets / sizeof *brackets; i++) {
    if (starts_with(at, brackets[i][0])) {
      const char *closing = strstr(at + strlen(brackets[i][0]), brackets[i][1]);
      return closing ? closing : end;
    }
  }
  return at + 1;
}

int gz_lua_take_rows(lua_State *L) {
  size_t size = 0;
  const char *copied = luaL_checklstring(L, 1, &size), *end = copied + size;
  lua_settop(L, 1);
  lua_newtable(L);
  luaL_Buffer rest;
  luaL_buffinit(L, &rest);
  for (const char *at = copied; (at = memchr(at, '<', (size_t)(end - at)));) {
    const row_kind *kind = &kinds[at[1] == 't'];
    double row[3];
    if (!read_row(kind, at, row)) {
      at = skip_markup(at, end);
      continue;
    }
    lua_Integer run = (lua_Integer)lua_rawlen(L, 2) + 1;
    luaL_addlstring(&rest, copied, (size_t)(at - copied));
    copied = push_run(L, kind, at);
    lua_rawseti(L, 2, run);
    lua_pushfstring(L, "%s graze:run='%I'/>", kind->opening, run);
    luaL_addvalue(&rest);
    for (; at < copied; at++) {
      if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
        luaL_addchar(&rest, '\n');
      }
    }
  }
  luaL_addlstring(&rest, copied, (size_t)(end - copied));
  luaL_pushresult(&rest);
  lua_insert(L, 2);
  return 2;
}
