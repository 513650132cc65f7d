#include "query/self/fans.h"

#include <string.h>

#include "base/memory.h"
#include "mesh/topology.h"

enum {
  SORTED_RUN = 512,    ///< hubs that are sorted together, few enough to stay in the cache
  SORTED_LENGTHS = 10, ///< longer rims are rare, and count as one length
};

static const uint32_t NONE = UINT32_MAX;

/// A vertex of the rim that is being traced, and those that it is joined to.
typedef struct rim_vertex {
  uint32_t degree, joined[2];
} rim_vertex;

typedef struct rim_tracer {
  uint32_t (*far_edges)[2]; ///< the edges opposite each hub, hub after hub
  uint32_t *ends;           ///< for each hub, where its far edges end
  rim_vertex *rim;          ///< for each hub; all zeros between fans
} rim_tracer;

static void find_hubs(const graze_mesh *mesh, const uint32_t *welded, uint32_t *first_used,
                      gz_fans *fans) {
  for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    fans->hub_of[vertex] = first_used[vertex] = NONE;
  }
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    uint32_t vertex = mesh->indices[i], *hub = &first_used[welded[vertex]];
    if (fans->hub_of[vertex] == NONE) {
      fans->next_twin[vertex] = *hub == NONE ? vertex : fans->next_twin[*hub];
      *hub = *hub == NONE ? vertex : *hub;
      fans->next_twin[*hub] = vertex;
      fans->hub_of[vertex] = *hub;
    }
  }
}

/// A counting sort of the corners by their hubs.
static void list_far_edges(const graze_mesh *mesh, const uint32_t *hub_of, rim_tracer *trace) {
  size_t corners = 3 * (size_t)mesh->triangle_count;
  for (size_t i = 0; i < corners; i++) {
    trace->ends[hub_of[mesh->indices[i]]]++;
  }
  for (uint32_t hub = 0, total = 0; hub < mesh->vertex_count; hub++) {
    total += trace->ends[hub];
    trace->ends[hub] = total - trace->ends[hub];
  }
  for (size_t i = 0; i < corners; i++) {
    const uint32_t *triangle = &mesh->indices[i - i % 3];
    uint32_t *edge = trace->far_edges[trace->ends[hub_of[mesh->indices[i]]]++];
    edge[0] = hub_of[triangle[(i + 1) % 3]];
    edge[1] = hub_of[triangle[(i + 2) % 3]];
  }
}

/// Moves the far edges of triangles that repeat a corner to the end, and gives where those start.
/// Each is left with its end that is not the hub, if it has one, first.
static uint32_t set_aside_collapsed(const rim_tracer *trace, uint32_t hub, uint32_t first,
                                    uint32_t end) {
  for (uint32_t i = end; i-- > first;) {
    uint32_t *edge = trace->far_edges[i];
    if (edge[0] == hub || edge[1] == hub || edge[0] == edge[1]) {
      uint32_t far = edge[edge[0] == hub];
      memmove(edge, trace->far_edges[--end], sizeof *trace->far_edges);
      trace->far_edges[end][0] = far;
    }
  }
  return end;
}

/// Joins the far edges from `first` to `end`, whatever their winding. Gives a vertex to trace them
/// from, or NONE if they branch or there are none.
static uint32_t join_edges(const rim_tracer *trace, uint32_t first, uint32_t end) {
  uint32_t start = first < end ? trace->far_edges[first][0] : NONE;
  for (uint32_t i = 2 * first; i < 2 * end; i++) {
    uint32_t own = trace->far_edges[i / 2][i % 2], other = trace->far_edges[i / 2][1 - i % 2];
    if (trace->rim[own].degree == 2) {
      return NONE;
    }
    trace->rim[own].joined[trace->rim[own].degree++] = other;
  }
  for (uint32_t i = 2 * first; i < 2 * end; i++) {
    uint32_t own = trace->far_edges[i / 2][i % 2];
    start = trace->rim[own].degree == 1 ? own : start;
  }
  return start;
}

/// Writes a hub's rim, and gives its length. A triangle that has collapsed onto a spoke, as many do
/// in CAD exports, is as far from the others as that spoke.
static uint32_t trace_rim(const rim_tracer *trace, uint32_t hub, uint32_t first, uint32_t last,
                          uint32_t *rim) {
  uint32_t length = 1, end = set_aside_collapsed(trace, hub, first, last);
  rim[0] = join_edges(trace, first, end);
  for (uint32_t i = end; i < last; i++) {
    uint32_t far = trace->far_edges[i][0];
    rim[0] = far == hub || trace->rim[far].degree > 0 ? rim[0] : NONE;
  }
  for (bool more = rim[0] != NONE; more; length++) {
    const uint32_t *joined = trace->rim[rim[length - 1]].joined;
    rim[length] = joined[length > 1 && joined[0] == rim[length - 2]];
    more = rim[length] != rim[0] && trace->rim[rim[length]].degree == 2;
  }
  for (uint32_t i = 2 * first; i < 2 * end; i++) {
    trace->rim[trace->far_edges[i / 2][i % 2]].degree = 0;
  }
  bool doubled = length == 3 && rim[2] == rim[0];
  if (rim[0] == NONE || length != end - first + 1 || doubled) {
    rim[0] = hub;
    return 1;
  }
  return length;
}

static void trace_rims(const graze_mesh *mesh, rim_tracer *trace, gz_fans *fans) {
  list_far_edges(mesh, fans->hub_of, trace);
  fans->starts[0] = 0;
  for (uint32_t hub = 0, first = 0; hub < mesh->vertex_count; first = trace->ends[hub++]) {
    uint32_t start = fans->starts[hub], end = trace->ends[hub];
    fans->starts[hub + 1] =
        start + (end > first ? trace_rim(trace, hub, first, end, &fans->rims[start]) : 0);
  }
}

static void list_hubs(uint32_t vertex_count, gz_fans *fans) {
  for (uint32_t first = 0; first < vertex_count; first += SORTED_RUN) {
    uint32_t end = vertex_count - first < SORTED_RUN ? vertex_count : first + SORTED_RUN;
    for (uint32_t wanted = 1; wanted <= SORTED_LENGTHS; wanted++) {
      for (uint32_t hub = first; hub < end; hub++) {
        uint32_t length = fans->starts[hub + 1] - fans->starts[hub];
        if ((length < SORTED_LENGTHS ? length : SORTED_LENGTHS) == wanted) {
          fans->hubs[fans->hub_count++] = hub;
        }
      }
    }
  }
}

graze_status gz_fans_create(graze_mesh *mesh, gz_fans *fans) {
  const gz_topology *topology;
  GZ_TRY(gz_mesh_topology(mesh, &topology));
  size_t vertices = mesh->vertex_count, corners = 3 * (size_t)mesh->triangle_count;
  *fans = (gz_fans){.hub_of = gz_alloc(vertices, sizeof(uint32_t)),
                    .next_twin = gz_alloc(vertices, sizeof(uint32_t)),
                    .hubs = gz_alloc(vertices, sizeof(uint32_t)),
                    .starts = gz_alloc(vertices + 1, sizeof(uint32_t)),
                    .rims = gz_alloc(corners + vertices, sizeof(uint32_t))};
  rim_tracer trace = {.far_edges = gz_alloc(corners, sizeof *trace.far_edges),
                      .ends = gz_alloc_zeroed(vertices, sizeof *trace.ends),
                      .rim = gz_alloc_zeroed(vertices, sizeof *trace.rim)};
  bool allocated = fans->hub_of && fans->hubs && fans->next_twin && fans->starts && fans->rims &&
                   trace.far_edges && trace.ends && trace.rim;
  if (allocated) {
    find_hubs(mesh, topology->welded, fans->starts, fans);
    trace_rims(mesh, &trace, fans);
    list_hubs(mesh->vertex_count, fans);
  }
  gz_free(trace.far_edges);
  gz_free(trace.ends);
  gz_free(trace.rim);
  return allocated ? GRAZE_OK : gz_out_of_memory();
}

void gz_fans_free(gz_fans *fans) {
  gz_free(fans->hub_of);
  gz_free(fans->next_twin);
  gz_free(fans->starts);
  gz_free(fans->rims);
  gz_free(fans->hubs);
  *fans = (gz_fans){0};
}
