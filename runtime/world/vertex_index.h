// Finding the vertices of a rest shape that lie in a box, in time proportional to their number.
#ifndef GZ_WORLD_VERTEX_INDEX_H
#define GZ_WORLD_VERTEX_INDEX_H

#include "base/memory.h"
#include "mesh/mesh.h"

typedef GZ_ARRAY(uint32_t) gz_id_list;

/// One block, for gz_free. It is good for as long as its mesh is.
typedef struct gz_vertex_index gz_vertex_index;

graze_status gz_vertex_index_create(const graze_mesh *mesh, gz_vertex_index **index);

/// Appends their ids. The box is closed.
graze_status gz_vertex_index_find(const gz_vertex_index *index, graze_bounds box, gz_id_list *ids);

#endif
