// How far and how fast a joint's curve goes, between its keys as well as at them.
#include <string.h>

#include "lua/rig/module.h"
#include "motion/spline.h"

typedef struct extreme {
  double value, time;
} extreme;

static void raise_to(extreme *most, double value, double time) {
  if (value > most->value) {
    *most = (extreme){value, time};
  }
}

static gz_curve check_curve(lua_State *L) {
  gz_numbers times = gz_lua_numbers_field(L, 1, "times");
  gz_numbers values = gz_lua_numbers_field(L, 1, "values");
  gz_numbers rates = gz_lua_numbers_field(L, 1, "rates");
  gz_lua_require_option(L, 1, "a curve", "segments");
  const char *segments = luaL_checkstring(L, -1);
  luaL_argcheck(
      L,
      times.count > 0 && values.count == times.count &&
          strspn(segments, rates.items ? "SCQ" : "S") == times.count &&
          (!rates.items || rates.count * sizeof(double) == times.count * sizeof(gz_rates)),
      1, "not a joint's curve");
  return (gz_curve){.count = times.count,
                    .times = (double *)times.items,
                    .values = (double *)values.items,
                    .segments = (char *)segments,
                    .rates = (gz_rates *)rates.items};
}

/// extremes(curve): its least value, its greatest, and its greatest speed, each followed by when.
static int extremes(lua_State *L) {
  gz_curve curve = check_curve(L);
  extreme below = {-curve.values[0], curve.times[0]}, above = {curve.values[0], curve.times[0]};
  extreme fastest = {0, curve.times[0]};
  for (size_t key = 0; key + 1 < curve.count; key++) {
    double start = curve.times[key], span = curve.times[key + 1] - start;
    gz_spline spline = gz_spline_from(&curve, key), slope = gz_spline_derivative(&spline);
    gz_spline_range values = gz_spline_range_of(&spline), slopes = gz_spline_range_of(&slope);
    raise_to(&below, -values.least, start + span * values.least_at);
    raise_to(&above, values.most, start + span * values.most_at);
    raise_to(&fastest, -slopes.least / span, start + span * slopes.least_at);
    raise_to(&fastest, slopes.most / span, start + span * slopes.most_at);
  }
  double results[] = {-below.value, below.time,    above.value,
                      above.time,   fastest.value, fastest.time};
  for (int i = 0; i < 6; i++) {
    lua_pushnumber(L, results[i]);
  }
  return 6;
}

void gz_lua_open_splines(lua_State *L) {
  lua_pushcfunction(L, extremes);
  lua_setfield(L, -2, "extremes");
}
