// graze.deform: deformers made from tables of options, any of which may be a function of time.
#include "lua/bindings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define KIND(name) (1u << GRAZE_DEFORM_##name)
#define AT(member) offsetof(graze_deformation, member)

enum {
  MAX_OPTIONS = 12,
  MAX_VARYING = 32, ///< each number of any one deformer, and of its region
};

/// An option that is one number, or three.
typedef struct option {
  const char *name;
  size_t offset;
  int count;
  bool may_be_infinite;
  unsigned kinds, required; ///< the deformers that take it, and those that need it
} option;

static const option OPTIONS[] = {
    {"amplitude", AT(amplitude), 1, false, KIND(WAVE), KIND(WAVE)},
    {"wavelength", AT(wavelength), 1, true, KIND(WAVE), 0},
    {"period", AT(period), 1, true, KIND(WAVE), 0},
    {"phase", AT(phase), 1, false, KIND(WAVE), 0},
    {"angle", AT(angle), 1, false, KIND(BEND) | KIND(TWIST), KIND(BEND) | KIND(TWIST)},
    {"from", AT(from), 1, true, KIND(BEND) | KIND(TWIST), 0},
    {"to", AT(to), 1, true, KIND(BEND) | KIND(TWIST), 0},
    {"factor", AT(factor), 1, false, KIND(SQUASH), KIND(SQUASH)},
    {"bulge", AT(bulge), 1, false, KIND(SQUASH), 0},
    {"point", AT(origin), 3, false, KIND(DENT), KIND(DENT)},
    {"radius", AT(radius), 1, false, KIND(DENT), KIND(DENT)},
    {"depth", AT(depth), 1, false, KIND(DENT), KIND(DENT)},
    {"weight", AT(weight), 1, false, KIND(MORPH), 0},
    {"origin", AT(origin), 3, false, KIND(WAVE) | KIND(BEND) | KIND(TWIST) | KIND(SQUASH), 0},
    {"axis", AT(axis), 3, false, KIND(WAVE) | KIND(BEND) | KIND(TWIST) | KIND(SQUASH), 0},
    {"direction", AT(direction), 3, false, KIND(WAVE) | KIND(BEND) | KIND(DENT), 0},
    {NULL, 0, 0, false, 0, 0},
};

#define BOX (1u << GRAZE_REGION_BOX)
#define SPHERE (1u << GRAZE_REGION_SPHERE)

static const option REGION_OPTIONS[] = {
    {"min", AT(region.box.min), 3, true, BOX, BOX},
    {"max", AT(region.box.max), 3, true, BOX, BOX},
    {"center", AT(region.center), 3, false, SPHERE, SPHERE},
    {"radius", AT(region.radius), 1, false, SPHERE, SPHERE},
    {"falloff", AT(region.falloff), 1, false, BOX | SPHERE, 0},
    {NULL, 0, 0, false, 0, 0},
};

/// What a deformer calls in Lua. The functions are in a table: the one that moves a vertex at 0,
/// and from 1, one for each of `varying`.
typedef struct callbacks {
  gz_lua_host *host;
  int count;
  option varying[MAX_VARYING];
} callbacks;

/// A deformer that is being read from its options.
typedef struct draft {
  graze_deformer_def def;
  callbacks calls;
  int functions; ///< the index of that table
} draft;

static double *place_of(graze_deformation *deformation, const option *entry) {
  return (double *)((char *)deformation + entry->offset);
}

static void read_value(lua_State *L, const option *entry, graze_deformation *deformation,
                       draft *making);

static void read_parts(lua_State *L, const option *entry, graze_deformation *deformation,
                       draft *making) {
  if (!lua_istable(L, -1) || lua_rawlen(L, -1) != 3) {
    gz_lua_fail_value(L, -1, entry->name, "{x, y, z}");
  }
  option part = *entry;
  part.count = 1;
  for (int i = 1; i <= 3; i++, part.offset += sizeof(double)) {
    lua_rawgeti(L, -1, i);
    read_value(L, &part, deformation, making);
  }
}

/// Reads and pops the value on top of the stack. Only while `making` one may it be a function.
static void read_value(lua_State *L, const option *entry, graze_deformation *deformation,
                       draft *making) {
  if (making && gz_lua_is_callable(L, -1)) {
    making->calls.varying[making->calls.count++] = *entry;
    lua_rawseti(L, making->functions, making->calls.count);
    return;
  }
  if (entry->count == 3) {
    read_parts(L, entry, deformation, making);
  } else if (entry->may_be_infinite && lua_type(L, -1) == LUA_TNUMBER &&
             isinf(lua_tonumber(L, -1))) {
    *place_of(deformation, entry) = lua_tonumber(L, -1);
  } else {
    *place_of(deformation, entry) = gz_lua_check_number(L, -1, entry->name);
  }
  lua_pop(L, 1);
}

/// Reads the table at `index`, which may also have the options in `names`, where there is room.
static void read_options(lua_State *L, int index, const char *what, const option *options,
                         unsigned kind, const char **names, draft *making) {
  const char **end = names;
  while (*end) {
    end++;
  }
  for (const option *entry = options; entry->name; entry++) {
    if (entry->kinds & kind) {
      *end++ = entry->name;
    }
  }
  gz_lua_check_options(L, index, what, names);
  for (const option *entry = options; entry->name; entry++) {
    if (entry->required & kind) {
      gz_lua_require_option(L, index, what, entry->name);
    } else if (!(entry->kinds & kind) || !gz_lua_get_option(L, index, entry->name)) {
      continue;
    }
    read_value(L, entry, &making->def.deformation, making);
  }
}

static void read_region(lua_State *L, draft *making) {
  static const char *const names[] = {"min", "max", "center", "radius", "falloff", NULL};
  int index = lua_gettop(L);
  if (!lua_istable(L, index) || lua_rawlen(L, index) > 0) {
    gz_lua_fail_value(L, index, "region", "{ min =, max = } or { center =, radius = }");
  }
  gz_lua_check_options(L, index, "a region", names);
  bool is_box = gz_lua_get_option(L, index, "min") || gz_lua_get_option(L, index, "max");
  graze_region_kind kind = is_box ? GRAZE_REGION_BOX : GRAZE_REGION_SPHERE;
  making->def.deformation.region.kind = kind;
  read_options(L, index, is_box ? "a box region" : "a sphere region", REGION_OPTIONS, 1u << kind,
               (const char *[MAX_OPTIONS]){NULL}, making);
}

typedef struct call {
  const callbacks *calls;
  double time;
  graze_deformation *deformation;
  const graze_vertex_batch *batch;
} call;

static int read_number_result(lua_State *L) {
  const call *asked = lua_touserdata(L, 1);
  read_value(L, lua_touserdata(L, 2), asked->deformation, NULL);
  return 0;
}

static int call_varying(lua_State *L) {
  const call *asked = lua_touserdata(L, 2);
  for (int i = 0; i < asked->calls->count; i++) {
    lua_settop(L, 2);
    lua_rawgeti(L, 1, i + 1);
    lua_pushcfunction(L, read_number_result);
    lua_pushvalue(L, 2);
    lua_pushlightuserdata(L, (void *)&asked->calls->varying[i]);
    lua_pushvalue(L, 3);
    lua_pushnumber(L, asked->time);
    lua_call(L, 1, 1);
    if (lua_pcall(L, 3, 0, 0) != LUA_OK) {
      gz_lua_fail_result(L, 3, asked->time);
    }
  }
  return 0;
}

static graze_status vary(void *state, double time, graze_deformation *deformation) {
  const callbacks *calls = state;
  return gz_lua_call_back(calls->host, calls, call_varying,
                          &(call){calls, time, deformation, NULL});
}

/// Has a vertex's number, and then what the deformer returned for it.
static int refuse_vertex(lua_State *L) {
  for (int i = 0; i < 3; i++) {
    const char *what = lua_pushfstring(L, "the %c that a deformer returns for vertex %I", 'x' + i,
                                       lua_tointeger(L, 1));
    gz_lua_check_number(L, 2 + i, what);
  }
  return 0;
}

static bool take_coordinate(lua_State *L, int index, double *coordinate) {
  *coordinate = lua_tonumber(L, index);
  return lua_type(L, index) == LUA_TNUMBER && isfinite(*coordinate);
}

static int call_for_vertices(lua_State *L) {
  const call *asked = lua_touserdata(L, 2);
  const graze_vertex_batch *batch = asked->batch;
  lua_rawgeti(L, 1, 0);
  for (size_t i = 0; i < batch->count; i++) {
    graze_vec3 *position = &batch->positions[i];
    lua_pushvalue(L, 3);
    lua_pushnumber(L, asked->time);
    lua_pushnumber(L, position->x);
    lua_pushnumber(L, position->y);
    lua_pushnumber(L, position->z);
    lua_call(L, 4, 3);
    if (!take_coordinate(L, 4, &position->x) || !take_coordinate(L, 5, &position->y) ||
        !take_coordinate(L, 6, &position->z)) {
      lua_pushcfunction(L, refuse_vertex);
      lua_pushinteger(L, (lua_Integer)(batch->ids ? batch->ids[i] : i) + 1);
      lua_rotate(L, 4, 2);
      lua_pcall(L, 4, 0, 0);
      gz_lua_fail_result(L, 3, asked->time);
    }
    lua_settop(L, 3);
  }
  return 0;
}

static graze_status apply(void *state, double time, const graze_vertex_batch *batch) {
  const callbacks *calls = state;
  return gz_lua_call_back(calls->host, calls, call_for_vertices, &(call){calls, time, NULL, batch});
}

static draft begin_draft(lua_State *L, graze_deformation_kind kind) {
  lua_newtable(L);
  return (draft){graze_deformer_def_default(kind), {.host = gz_lua_get_host(L)}, lua_gettop(L)};
}

static void push_deformer(lua_State *L, draft *making) {
  graze_deformer **slot = gz_lua_push_deformer_slot(L);
  lua_pushvalue(L, making->functions);
  lua_setiuservalue(L, -2, 1);
  graze_deformer_def *def = &making->def;
  def->vary = making->calls.count > 0 ? vary : NULL;
  def->apply = def->deformation.kind == GRAZE_DEFORM_CUSTOM ? apply : NULL;
  if (def->vary || def->apply) {
    def->state = malloc(sizeof making->calls);
    if (!def->state) {
      gz_lua_fail(L, "not enough memory");
    }
    memcpy(def->state, &making->calls, sizeof making->calls);
    def->destroy = free;
  }
  graze_status status = graze_deformer_create(def, slot);
  if (status != GRAZE_OK) {
    free(def->state);
    gz_lua_fail_status(L, status);
  }
  if (def->state) {
    gz_lua_bind_callback(L, def->state, making->functions);
  }
  gz_lua_note_memory(L, def->vertex_count * sizeof(graze_vec3));
}

/// Reads the value on top of the stack, and leaves there what the def points into.
static void read_target(lua_State *L, graze_deformer_def *def) {
  if (lua_type(L, -1) == LUA_TUSERDATA) {
    const graze_mesh *mesh = gz_lua_check_mesh(L, -1, "target");
    def->target = graze_mesh_vertices(mesh);
    def->vertex_count = graze_mesh_vertex_count(mesh);
  } else {
    def->target = gz_lua_check_points(L, -1, "target", &def->vertex_count);
  }
}

/// Its upvalues are the kind, and the name of the call.
static int new_deformer(lua_State *L) {
  graze_deformation_kind kind = (graze_deformation_kind)lua_tointeger(L, lua_upvalueindex(1));
  const char *what = lua_tostring(L, lua_upvalueindex(2));
  const char *extra = kind == GRAZE_DEFORM_CUSTOM  ? "apply"
                      : kind == GRAZE_DEFORM_MORPH ? "target"
                                                   : NULL;
  lua_settop(L, 1);
  draft making = begin_draft(L, kind);
  read_options(L, 1, what, OPTIONS, 1u << kind, (const char *[MAX_OPTIONS]){"region", extra},
               &making);
  if (gz_lua_get_option(L, 1, "region")) {
    read_region(L, &making);
  }
  if (extra) {
    gz_lua_require_option(L, 1, what, extra);
  }
  if (kind == GRAZE_DEFORM_MORPH) {
    read_target(L, &making.def);
  } else if (kind == GRAZE_DEFORM_CUSTOM) {
    if (!gz_lua_is_callable(L, -1)) {
      gz_lua_fail_value(L, -1, "apply", "a function(t, x, y, z)");
    }
    lua_rawseti(L, making.functions, 0);
  }
  push_deformer(L, &making);
  return 1;
}

graze_deformer *gz_lua_check_deformer(lua_State *L, int index, const char *what) {
  index = lua_absindex(L, index);
  if (gz_lua_is_callable(L, index)) {
    draft making = begin_draft(L, GRAZE_DEFORM_CUSTOM);
    lua_pushvalue(L, index);
    lua_rawseti(L, making.functions, 0);
    push_deformer(L, &making);
    lua_replace(L, index);
    lua_pop(L, 1);
  } else if (!luaL_testudata(L, index, GZ_LUA_DEFORMER)) {
    gz_lua_fail_value(L, index, what, "a function(t, x, y, z), or one of graze.deform's");
  }
  return gz_lua_check_handle(L, index, GZ_LUA_DEFORMER, what);
}

GZ_LUA_RELEASE(release, GZ_LUA_DEFORMER, graze_deformer_release)

void gz_lua_open_deformer(lua_State *L) {
  static const char *const kinds[] = {"custom", "wave", "bend", "twist", "squash", "dent", "morph"};
  static const luaL_Reg methods[] = {{NULL, NULL}};
  static const gz_lua_class class = {GZ_LUA_DEFORMER, methods, NULL, NULL, release, NULL};
  gz_lua_define_class(L, &class);
  lua_newtable(L);
  for (int kind = GRAZE_DEFORM_CUSTOM; kind <= GRAZE_DEFORM_MORPH; kind++) {
    lua_pushinteger(L, kind);
    lua_pushfstring(L, "graze.deform.%s", kinds[kind]);
    lua_pushcclosure(L, new_deformer, 2);
    lua_setfield(L, -2, kinds[kind]);
  }
  lua_setfield(L, -2, "deform");
}
