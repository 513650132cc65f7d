#include "support/rounds.h"

specimen specimen_of(round_kind kind, double radius, double height) {
  return (specimen){
      kind, radius, height, {1, 1, 1}, {1, 1, 1}, {0, 0, 0, 1}, graze_pose_identity()};
}

static graze_vec3 random_scale(rng *random, double least) {
  graze_vec3 scale;
  for (int axis = 0; axis < 3; axis++) {
    *gz_part(&scale, axis) = rng_real(random, least, 1) * (rng_int(random, 0, 3) ? 1 : -1);
  }
  return scale;
}

specimen specimen_random(rng *random, bool even) {
  round_kind kind = rng_int(random, 0, ROUND_KINDS - 1);
  double radius = rng_real(random, 0.2, 1), height = rng_real(random, 0.2, 2);
  specimen s = kind == TORUS ? specimen_of(kind, radius / 2, radius / 2 + height / 2)
                             : specimen_of(kind, radius, kind == SPHERE ? 0 : height);
  s.scale = random_scale(random, even ? 1 : 0.4);
  if (rng_int(random, 0, 2) == 0) {
    s.turn = rng_rotation(random);
    s.outer_scale = random_scale(random, even ? 1 : 0.6);
  }
  return s;
}

static graze_mesh *primitive_of(const specimen *s, uint32_t segments) {
  graze_mesh *mesh = NULL;
  double r = s->radius, h = s->height;
  assert_ok(s->kind == SPHERE     ? graze_mesh_sphere(r, segments, 0, &mesh)
            : s->kind == CAPSULE  ? graze_mesh_capsule(r, h, segments, 0, &mesh)
            : s->kind == CYLINDER ? graze_mesh_cylinder(r, h, segments, 0, &mesh)
            : s->kind == CONE     ? graze_mesh_cone(r, h, segments, 0, &mesh)
                                  : graze_mesh_torus(h, r, segments, segments, &mesh));
  return mesh;
}

graze_mesh *specimen_mesh(const specimen *s, uint32_t segments) {
  graze_mesh *primitive = primitive_of(s, segments), *turned, *mesh;
  assert_ok(
      graze_mesh_unite(&(graze_shape){primitive, s->scale, {.rotation = s->turn}}, 1, &turned));
  assert_ok(graze_mesh_scaled(turned, s->outer_scale, &mesh));
  graze_mesh_release(primitive);
  graze_mesh_release(turned);
  return mesh;
}

gz_instance specimen_figure(const specimen *s, uint32_t segments) {
  gz_instance figure = figure_of(specimen_mesh(s, segments));
  figure.transform = gz_transform_of(s->pose);
  return figure;
}

double specimen_sag(const specimen *s, uint32_t segments) {
  double reach = s->kind == TORUS     ? s->height + 2 * s->radius
                 : s->kind <= CAPSULE ? 2 * s->radius
                                      : s->radius;
  return reach * (1 - cos(180 * GZ_RADIANS_PER_DEGREE / segments));
}

static graze_vec3 times(graze_vec3 v, graze_vec3 by) {
  return gz_vec(v.x * by.x, v.y * by.y, v.z * by.z);
}

static graze_vec3 over(graze_vec3 v, graze_vec3 by) {
  return gz_vec(v.x / by.x, v.y / by.y, v.z / by.z);
}

static graze_vec3 unturned(graze_quat rotation, graze_vec3 v) {
  return graze_pose_apply(graze_pose_inverse((graze_pose){.rotation = rotation}), v);
}

static double from_segment(double x, double y, const double ends[4]) {
  double dx = ends[2] - ends[0], dy = ends[3] - ends[1];
  double t = fmin(fmax(((x - ends[0]) * dx + (y - ends[1]) * dy) / (dx * dx + dy * dy), 0), 1);
  return hypot(x - ends[0] - t * dx, y - ends[1] - t * dy);
}

double specimen_height(const specimen *s, graze_vec3 point) {
  graze_vec3 p = unturned(s->pose.rotation, gz_sub(point, s->pose.position));
  p = over(unturned(s->turn, over(p, s->outer_scale)), s->scale);
  double x = hypot(p.x, p.y), r = s->radius, h = s->height / 2;
  switch (s->kind) {
  case TORUS:
    return hypot(x - s->height, p.z) - r;
  case CYLINDER:
    return fmin(fmax(x - r, fabs(p.z) - h), 0) + hypot(fmax(x - r, 0), fmax(fabs(p.z) - h, 0));
  case CONE:
    return fmin(from_segment(x, p.z, (double[]){0, -h, r, -h}),
                from_segment(x, p.z, (double[]){r, -h, 0, h})) *
           (p.z > -h && x < r * (h - p.z) / (2 * h) ? -1 : 1);
  default:
    return hypot(x, fmax(fabs(p.z) - h, 0)) - r;
  }
}

double specimen_top(const specimen *s, graze_vec3 direction) {
  graze_vec3 d = times(unturned(s->pose.rotation, direction), s->outer_scale);
  d = times(unturned(s->turn, d), s->scale);
  double across = hypot(d.x, d.y), r = s->radius, h = s->height / 2;
  double top = s->kind == TORUS      ? s->height * across + r * gz_length(d)
               : s->kind == CYLINDER ? r * across + h * fabs(d.z)
               : s->kind == CONE     ? fmax(r * across - h * d.z, h * d.z)
                                     : r * gz_length(d) + h * fabs(d.z);
  return top + gz_dot(s->pose.position, direction);
}

graze_vec3 random_direction(rng *random) {
  return graze_pose_apply((graze_pose){.rotation = rng_rotation(random)}, gz_vec(0, 0, 1));
}

double random_magnitude(rng *random, double low, double high) {
  return pow(10, rng_real(random, low, high));
}
