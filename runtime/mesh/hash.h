// A 64-bit hash. Logs hold its values, so it must never change.
#ifndef GZ_MESH_HASH_H
#define GZ_MESH_HASH_H

#include <string.h>

#include "graze/pose.h"

static inline uint64_t gz_hash_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) + 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 32;
}

/// -0 hashes as 0 does.
static inline uint64_t gz_hash_number(uint64_t hash, double number) {
  number += 0.0;
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return gz_hash_word(hash, bits);
}

static inline uint64_t gz_hash_point(uint64_t hash, graze_vec3 point) {
  return gz_hash_number(gz_hash_number(gz_hash_number(hash, point.x), point.y), point.z);
}

#endif
