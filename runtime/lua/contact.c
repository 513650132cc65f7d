// Contacts and events. Their details are worked out when they are read.
#include "contact/contact.h"
#include "lua/bindings.h"

#define CONTACT "graze.Contact"
#define EVENT "graze.Event"

const char *const gz_lua_event_names[] = {
    [GRAZE_EVENT_NEAR] = "near", [GRAZE_EVENT_ENTER] = "enter", [GRAZE_EVENT_STAY] = "stay",
    [GRAZE_EVENT_EXIT] = "exit", [GRAZE_EVENT_CLEAR] = "clear", [GRAZE_EVENT_ZONE] = "zone"};
const char *const gz_lua_zone_state_names[] = {[GRAZE_ZONE_OUTSIDE] = "outside",
                                               [GRAZE_ZONE_CROSSING] = "crossing",
                                               [GRAZE_ZONE_WITHIN] = "within"};
const char *const gz_lua_kind_names[] = {
    [GRAZE_CONTACT_SURFACE] = "surface", [GRAZE_CONTACT_INSIDE] = "inside"};

/// Its user values are the bodies a and b.
typedef struct contact_object {
  graze_contact *contact; ///< NULL in a near or clear event
  bool reversed;          ///< `contact` still has a and b the other way round
} contact_object;

typedef struct event_object {
  contact_object base;
  graze_event_type type;
  bool timed, b_is_zone;
  graze_zone_state state;
  int64_t step;
  double time, moment, clearance, distance;
} event_object;

static void set_bodies(lua_State *L, int world, graze_body_id a, graze_body_id b) {
  lua_getiuservalue(L, world, GZ_LUA_WORLD_BODIES);
  lua_rawgeti(L, -1, (lua_Integer)a.index + 1);
  lua_setiuservalue(L, -3, 1);
  lua_rawgeti(L, -1, (lua_Integer)b.index + 1);
  lua_setiuservalue(L, -3, 2);
  lua_pop(L, 1);
}

/// A resting contact is handed out at every step. It counts only while the world and the new
/// object are all that hold it.
static void note_contact(lua_State *L, graze_contact *contact) {
  if (contact && atomic_load(&contact->references) <= 2) {
    gz_lua_note_memory(L, gz_contact_block_size(contact->size_class));
  }
}

void gz_lua_fill_contact(lua_State *L, int world, graze_contact *contact) {
  ((contact_object *)lua_touserdata(L, -1))->contact = contact;
  graze_contact_info info = graze_contact_get_info(contact);
  set_bodies(L, world, info.a, info.b);
  note_contact(L, contact);
}

void gz_lua_push_empty_contact(lua_State *L) {
  gz_lua_new_object(L, CONTACT, sizeof(contact_object), 2);
}

void gz_lua_push_event(lua_State *L, int world, const graze_event *event, bool reversed) {
  const graze_world *source = ((const gz_lua_world *)lua_touserdata(L, world))->world;
  event_object *object = gz_lua_new_object(L, EVENT, sizeof *object, 2);
  *object = (event_object){
      .base = {event->contact ? graze_contact_retain(event->contact) : NULL, reversed},
      .type = event->type,
      .timed = event->timed,
      .b_is_zone = event->b_is_zone != reversed,
      .state = event->state,
      .step = graze_world_step_index(source),
      .time = graze_world_time(source),
      .moment = event->time,
      .clearance = event->clearance,
      .distance = event->distance,
  };
  set_bodies(L, world, reversed ? event->b : event->a, reversed ? event->a : event->b);
  note_contact(L, event->contact);
}

static contact_object *check_self(lua_State *L) {
  contact_object *object = luaL_testudata(L, 1, EVENT);
  return object ? object : gz_lua_check_object(L, 1, CONTACT, NULL);
}

/// The contact, with a and b in the object's order.
static graze_contact *oriented(lua_State *L, contact_object *object) {
  if (!object->contact) {
    gz_lua_fail(L, "a near or clear event has no contact");
  }
  if (object->reversed) {
    graze_contact *reversed = NULL;
    gz_lua_check_status(L, graze_contact_reverse(object->contact, &reversed));
    graze_contact_release(object->contact);
    *object = (contact_object){reversed, false};
  }
  return object->contact;
}

graze_contact *gz_lua_check_contact(lua_State *L) {
  return oriented(L, check_self(L));
}

static int contact_triangles(lua_State *L) {
  graze_contact *contact = gz_lua_check_contact(L);
  bool packed = gz_lua_wants_packed(L, 2, "contact:triangles");
  const graze_triangle_pair *pairs = NULL;
  size_t count = 0;
  gz_lua_check_status(L, graze_contact_triangles(contact, &pairs, &count));
  gz_lua_push_triangle_pairs(L, pairs, count, packed);
  return 1;
}

static int contact_segments(lua_State *L) {
  graze_contact *contact = gz_lua_check_contact(L);
  bool packed = gz_lua_wants_packed(L, 2, "contact:segments");
  const graze_segment *segments = NULL;
  size_t count = 0;
  gz_lua_check_status(L, graze_contact_segments(contact, &segments, &count));
  if (packed) {
    lua_pushlstring(L, (const char *)segments, count * sizeof *segments);
    return 1;
  }
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    lua_createtable(L, 2, 0);
    gz_lua_push_vec3(L, segments[i].from);
    lua_rawseti(L, -2, 1);
    gz_lua_push_vec3(L, segments[i].to);
    lua_rawseti(L, -2, 2);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

/// The second argument, which is the contact's a or b. It may have been removed since.
static graze_body_id check_either_body(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_object(L, 2, GZ_LUA_BODY, "the body");
  lua_getiuservalue(L, 1, 1);
  lua_getiuservalue(L, 1, 2);
  if (!lua_rawequal(L, 2, -1) && !lua_rawequal(L, 2, -2)) {
    lua_getiuservalue(L, 2, GZ_LUA_BODY_NAME);
    gz_lua_fail(L, "the body \"%s\" is neither a nor b of this contact", lua_tostring(L, -1));
  }
  return body->id;
}

static int contact_rest_point(lua_State *L) {
  graze_contact *contact = gz_lua_check_contact(L);
  graze_vec3 point;
  gz_lua_check_status(L, graze_contact_rest_point(contact, check_either_body(L), &point));
  gz_lua_push_vec3(L, point);
  return 1;
}

static int event_impact_pose(lua_State *L) {
  const event_object *event = gz_lua_check_object(L, 1, EVENT, NULL);
  graze_body_id body = check_either_body(L);
  if (!event->timed || event->type != GRAZE_EVENT_ENTER || !event->base.contact) {
    gz_lua_fail(L, "this event has no impact: only an enter that a sweep found has an impact_time");
  }
  graze_pose pose;
  gz_lua_check_status(L, graze_contact_impact_pose(event->base.contact, body, &pose));
  return gz_lua_push_pose(L, pose);
}

#define CONTACT_FIELDS "a", "b", "kind", "count", "point", "normal"
enum {
  A,
  B,
  KIND,
  COUNT,
  POINT,
  NORMAL,
  TYPE,
  STEP,
  TIME,
  IMPACT_TIME,
  PARTING_TIME,
  CROSSING_TIME,
  CLEARANCE,
  DISTANCE,
  STATE,
  ZONE
};

static void push_detail(lua_State *L, contact_object *object, int field) {
  graze_contact_info info = graze_contact_get_info(object->contact);
  if (field == KIND) {
    lua_pushstring(L, gz_lua_kind_names[info.kind]);
  } else if (info.detail == GRAZE_DETAIL_ANY) {
    lua_pushnil(L);
  } else if (field == COUNT) {
    lua_pushinteger(L, (lua_Integer)info.count);
  } else {
    graze_vec3 value;
    gz_lua_check_status(L, graze_contact_point(oriented(L, object), field == POINT ? &value : NULL,
                                               field == NORMAL ? &value : NULL));
    gz_lua_push_vec3(L, value);
  }
}

static void push_contact_field(lua_State *L, int field) {
  contact_object *object = lua_touserdata(L, 1);
  if (field == A || field == B) {
    lua_getiuservalue(L, 1, field + 1);
  } else if (object->contact) {
    push_detail(L, object, field);
  } else {
    lua_pushnil(L);
  }
}

static void push_number_if(lua_State *L, bool present, double value) {
  if (present) {
    lua_pushnumber(L, value);
  } else {
    lua_pushnil(L);
  }
}

static void push_event_field(lua_State *L, int field) {
  const event_object *event = lua_touserdata(L, 1);
  bool is_near = event->type == GRAZE_EVENT_NEAR, is_zone = event->type == GRAZE_EVENT_ZONE;
  switch (field) {
  case TYPE:
    lua_pushstring(L, gz_lua_event_names[event->type]);
    break;
  case STEP:
    lua_pushinteger(L, event->step);
    break;
  case TIME:
    lua_pushnumber(L, event->time);
    break;
  case IMPACT_TIME:
    push_number_if(L, event->timed && event->type == GRAZE_EVENT_ENTER, event->moment);
    break;
  case PARTING_TIME:
    push_number_if(L, event->timed && event->type == GRAZE_EVENT_EXIT, event->moment);
    break;
  case CROSSING_TIME:
    push_number_if(L, event->timed && !event->base.contact, event->moment);
    break;
  case CLEARANCE:
    push_number_if(L, is_near || event->type == GRAZE_EVENT_CLEAR, event->clearance);
    break;
  case DISTANCE:
    push_number_if(L, is_near, event->distance);
    break;
  case STATE:
    lua_pushstring(L, is_zone ? gz_lua_zone_state_names[event->state] : NULL);
    break;
  case ZONE:
    lua_getiuservalue(L, 1, is_zone ? 1 + event->b_is_zone : 0); // there is none at 0, so nil
    break;
  default:
    push_contact_field(L, field);
  }
}

GZ_LUA_RELEASE(release_contact, CONTACT, graze_contact_release)

GZ_LUA_RELEASE(release_event, EVENT, graze_contact_release)

static int describe(lua_State *L) {
  const event_object *event = luaL_testudata(L, 1, EVENT);
  const char *names[2];
  check_self(L);
  for (int i = 0; i < 2; i++) {
    lua_getiuservalue(L, 1, i + 1);
    lua_getiuservalue(L, -1, GZ_LUA_BODY_NAME);
    names[i] = lua_tostring(L, -1);
  }
  if (event) {
    lua_pushfstring(L, "graze.Event (%s of \"%s\" and \"%s\" at step %I)",
                    gz_lua_event_names[event->type], names[0], names[1], (lua_Integer)event->step);
  } else {
    lua_pushfstring(L, "graze.Contact (\"%s\" and \"%s\")", names[0], names[1]);
  }
  return 1;
}

void gz_lua_open_contact(lua_State *L) {
  static const luaL_Reg methods[] = {{"impact_pose", event_impact_pose}, // of events alone
                                     {"triangles", contact_triangles},
                                     {"segments", contact_segments},
                                     {"rest_point", contact_rest_point},
                                     {NULL, NULL}};
  static const char *const contact_fields[] = {CONTACT_FIELDS, NULL};
  static const char *const event_fields[] = {
      CONTACT_FIELDS,  "type",      "step",     "time",  "impact_time", "parting_time",
      "crossing_time", "clearance", "distance", "state", "zone",        NULL};
  static const gz_lua_class classes[] = {
      {CONTACT, methods + 1, contact_fields, push_contact_field, release_contact, describe},
      {EVENT, methods, event_fields, push_event_field, release_event, describe}};
  gz_lua_define_class(L, &classes[0]);
  gz_lua_define_class(L, &classes[1]);
}
