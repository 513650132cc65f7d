// What a tree keeps between searches for self-collision: its triangles' boxes in a hierarchy that
// is eight wide, which of its fans lie flat, and the pairs that those could not tell apart.
//
// All is in floats, in a frame where no coordinate exceeds 1. Where the vertices move, it is kept
// for both ends of an interval: what is apart along one axis at both ends is apart in between.
#ifndef GZ_QUERY_SELF_CACHE_H
#define GZ_QUERY_SELF_CACHE_H

#include "base/simd.h"
#include "query/self/fans.h"
#include "query/self/search.h"

/// The most by which rounding may widen a gap in the kernels, which derive their shares of it.
#define GZ_SELF_FLOAT_ERROR 0x1p-18f

enum {
  GZ_NO_HUB = -1
};

/// Up to eight triangles, which makes it a leaf, or up to eight groups of the level below.
typedef struct gz_group {
  uint32_t first;  ///< a leaf's first slot in the tree, or else its first child
  uint32_t parent; ///< the root's is itself
  uint32_t node;   ///< of the tree, with the same triangles
  uint8_t count;
  bool oblique;   ///< it has a child that is long and thin, and fills little of its box
  uint8_t dirty;  ///< a bit for each child that is to be fitted and searched again
  bool flat;      ///< a leaf whose fans all lay flat when it was fitted
  bool transient; ///< a leaf that was fitted to a part of the step, so the fit won't last
} gz_group;

/// The boxes of a group's children, grown by half the pad: the low x, y and z, and then the high
/// ones negated. So two boxes are apart where a face and the other's opposite one add up to over 0.
typedef struct gz_group_boxes {
  gz_f8 faces[6];
} gz_group_boxes;

/// The same for a leaf's triangles, in 15 bits: along each axis, the high side plus 1 in the upper
/// half of a word, and 0x7fff minus the low side in the lower. So two boxes overlap where the word
/// of one, plus that of the other with its halves swapped, has the top bit of each half set.
typedef struct gz_leaf_boxes {
  gz_u8 axes[3];
} gz_leaf_boxes;

/// A leaf's corners, by corner and lane. Spare lanes repeat its first triangle.
typedef struct gz_leaf_corners {
  uint32_t vertices[3][GZ_LANES], hubs[3][GZ_LANES];
} gz_leaf_corners;

/// Which triangles of a leaf share a hub with those of the first leaves that it was tested against.
typedef struct gz_leaf_neighbours {
  uint32_t leaves[GZ_LANES];          ///< each plus 1, or 0 for none yet
  uint8_t shared[GZ_LANES][GZ_LANES]; ///< for each of their triangles, a bit for each of its own
} gz_leaf_neighbours;

typedef struct gz_self_cache {
  gz_fans fans;
  /// For each end, the later first, each vertex. In points[0], a hub's fourth float is NaN if it
  /// is torn, which is when its twins have parted, and otherwise 0. It is negative at all twins of
  /// a fan that is not flat.
  gz_f4 *points[2];
  /// For each hub, itself if its fan's triangles are known to keep apart, or else GZ_NO_HUB.
  int32_t *flat_hubs;
  uint32_t *dirty_hubs; ///< those of the dirty leaves, once each
  uint32_t dirty_hub_count;
  uint8_t *is_listed; ///< for each hub; all zeros between searches

  // The hierarchy, for one build of the tree. The leaves come first, and the root last.
  gz_group *groups;
  gz_group_boxes *boxes[2]; ///< for each end; read them through gz_boxes_of
  gz_leaf_boxes *leaf_boxes[2];
  gz_leaf_corners *corners;
  gz_leaf_neighbours *neighbours;
  uint64_t *classes;     ///< for each group, a bit for the class of each of its triangles
  uint64_t class_serial; ///< that of the filter which gave them, or 0
  uint32_t leaf_count, group_count;
  uint32_t dirty_leaf_count;

  graze_vec3 origin;
  double unit;
  double distance; ///< pairs that are not suspects keep farther apart than this
  float pad;       ///< that in the frame's units, plus GZ_SELF_FLOAT_ERROR
  int ends;        ///< 2, or 1 if nothing has moved since all was last fitted

  /// Pair keys, each triangle as 8 · leaf + lane.
  gz_key_list suspects;
  uint64_t build, revision; ///< the tree's, as of the last search
  gz_interval interval;     ///< of that search
  bool complete;            ///< it ran to its end, and all its suspects were found and kept
} gz_self_cache;

static inline gz_f8 *gz_boxes_of(const gz_self_cache *cache, int end, uint32_t inner_group) {
  return cache->boxes[end][inner_group - cache->leaf_count].faces;
}

/// Makes the cache's groups anew for a tree, with every leaf dirty.
graze_status gz_self_build_groups(gz_self_cache *cache, graze_tree *tree);
void gz_self_free_groups(gz_self_cache *cache);

/// Sets the groups' classes, unless they are this filter's already.
void gz_self_classify_groups(gz_self_cache *cache, const graze_tree *tree,
                             const gz_face_filter *filter);

static inline void gz_self_mark_dirty(gz_self_cache *cache, uint32_t leaf) {
  gz_group *groups = cache->groups;
  if (groups[leaf].dirty) {
    return;
  }
  cache->dirty_leaf_count++;
  groups[leaf].dirty = GZ_ALL_LANES;
  for (uint32_t child = leaf; groups[child].parent != child; child = groups[child].parent) {
    gz_group *parent = &groups[groups[child].parent];
    bool was_dirty = parent->dirty;
    parent->dirty |= 1u << (child - parent->first);
    if (was_dirty) {
      return;
    }
  }
}

/// The points of eight vertices: out[k] holds everyone's k-th float.
GZ_INLINE void gz_self_gather(const gz_f4 *points, const uint32_t vertices[GZ_LANES],
                              gz_f8 out[4]) {
  const void *from[GZ_LANES];
  GZ_UNROLL
  for (int lane = 0; lane < GZ_LANES; lane++) {
    from[lane] = &points[vertices[lane]];
  }
  gz_gather4(from, 0, out);
}

/// Places the dirty leaves' vertices at the ends of the cache's interval, and tests their fans.
GZ_DECLARE_KERNEL(void, gz_self_test_fans, (gz_self_cache * cache, const graze_tree *tree));

/// Fits the dirty groups, and hands gz_self_note_suspect the pairs, with a triangle in a dirty
/// leaf, that it can't tell apart.
GZ_DECLARE_KERNEL(graze_status, gz_self_walk, (gz_self_cache * cache, gz_self_search *search));

graze_status gz_self_note_suspect(gz_self_cache *cache, gz_self_search *search, uint64_t key);

#endif
