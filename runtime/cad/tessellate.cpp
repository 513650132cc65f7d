// Triangles from a B-rep, and a measure of how far they stray from it.
#include <BRepAdaptor_Curve.hxx>
#include <BRepAdaptor_Surface.hxx>
#include <BRepBndLib.hxx>
#include <BRepGProp.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRepTools.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <GProp_GProps.hxx>
#include <Poly_Triangulation.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>

#include <array>
#include <map>

#include "step.hpp"

namespace {

/// As parts of the shape's size.
constexpr double DEFAULT_DEFLECTION = 1e-4, ACCEPTED_BY_DEFAULT = 3e-4, FINEST_DEFLECTION = 1e-7;
/// Where a gap is quadratic over a triangle, its greatest is within this factor of the samples'.
constexpr double UNSAMPLED = 1.15;
constexpr int MOST_ATTEMPTS = 3;

double size_of(const TopoDS_Shape &shape) {
  Bnd_Box box;
  BRepBndLib::AddOptimal(shape, box, false);
  return std::sqrt(box.SquareExtent());
}

bool is_sliver(const TopoDS_Face &face, double width) {
  GProp_GProps properties;
  BRepGProp::SurfaceProperties(face, properties);
  return std::abs(properties.Mass()) <= width * size_of(face);
}

bool is_straight(const TopoDS_Edge &edge) {
  if (BRep_Tool::Degenerated(edge)) {
    return true;
  }
  BRepAdaptor_Curve curve(edge);
  return curve.GetType() == GeomAbs_Line ||
         (curve.GetType() == GeomAbs_BSplineCurve && curve.NbPoles() == 2);
}

bool is_polyhedron(const TopoDS_Shape &shape) {
  for (TopExp_Explorer face(shape, TopAbs_FACE); face.More(); face.Next()) {
    if (BRepAdaptor_Surface(TopoDS::Face(face.Current()), false).GetType() != GeomAbs_Plane) {
      return false;
    }
  }
  for (TopExp_Explorer edge(shape, TopAbs_EDGE); edge.More(); edge.Next()) {
    if (!is_straight(TopoDS::Edge(edge.Current()))) {
      return false;
    }
  }
  return true;
}

/// Collects the faces of a shape. Neighbours share their edge's points, which become one vertex.
class collector {
public:
  facets result;

  void add(const TopoDS_Face &face, double deflection) {
    TopLoc_Location location;
    Handle(Poly_Triangulation) mesh = BRep_Tool::Triangulation(face, location);
    if (!mesh || mesh->NbTriangles() == 0) {
      if (!is_sliver(face, deflection)) {
        throw refusal(
            "OpenCASCADE can't make triangles of a face: it is faulty, or memory ran out");
      }
      return;
    }
    BRepAdaptor_Surface surface(face, false);
    for (int i = 1; i <= mesh->NbTriangles(); i++) {
      int nodes[3];
      mesh->Triangle(i).Get(nodes[0], nodes[1], nodes[2]);
      if (face.Orientation() == TopAbs_REVERSED) {
        std::swap(nodes[1], nodes[2]);
      }
      corner corners[3];
      for (int k = 0; k < 3; k++) {
        corners[k].point = mesh->Node(nodes[k]).Transformed(location).XYZ();
        corners[k].uv = mesh->UVNode(nodes[k]).XY();
      }
      if (add_triangle(corners) && surface.GetType() != GeomAbs_Plane) {
        measure(surface, corners);
      }
    }
  }

private:
  struct corner {
    gp_XYZ point;
    gp_XY uv;
  };
  std::map<std::array<double, 3>, size_t> vertices;

  size_t vertex_at(const gp_XYZ &point) {
    auto [found, is_new] = vertices.try_emplace({point.X(), point.Y(), point.Z()}, vertices.size());
    if (is_new) {
      result.positions.insert(result.positions.end(), found->first.begin(), found->first.end());
    }
    return found->second;
  }

  /// One that has two corners at a pole is left out.
  bool add_triangle(const corner (&corners)[3]) {
    size_t a = vertex_at(corners[0].point), b = vertex_at(corners[1].point);
    size_t c = vertex_at(corners[2].point);
    if (a == b || b == c || c == a) {
      return false;
    }
    result.corners.insert(result.corners.end(), {double(a), double(b), double(c)});
    return true;
  }

  /// Samples the gap at the middles of the edges and of the triangle, along the surface's normal.
  void measure(const BRepAdaptor_Surface &surface, const corner (&corners)[3]) {
    static const double weights[][3] = {
        {0.5, 0.5, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}, {1 / 3.0, 1 / 3.0, 1 / 3.0}};
    for (const auto &w : weights) {
      gp_XY uv = corners[0].uv * w[0] + corners[1].uv * w[1] + corners[2].uv * w[2];
      gp_XYZ flat = corners[0].point * w[0] + corners[1].point * w[1] + corners[2].point * w[2];
      gp_Pnt curved;
      gp_Vec along_u, along_v;
      surface.D1(uv.X(), uv.Y(), curved, along_u, along_v);
      gp_XYZ normal = along_u.XYZ().Crossed(along_v.XYZ());
      if (normal.Modulus() > 0) {
        double gap = std::abs((curved.XYZ() - flat).Dot(normal)) / normal.Modulus();
        result.deflection = std::max(result.deflection, UNSAMPLED * gap);
      }
    }
  }
};

} // namespace

facets tessellate(const TopoDS_Shape &shape, double deflection) {
  double size = size_of(shape);
  bool is_flat = is_polyhedron(shape);
  double accepted = deflection;
  if (deflection == 0 || is_flat) {
    deflection = DEFAULT_DEFLECTION * size;
    accepted = ACCEPTED_BY_DEFAULT * size;
  } else if (deflection < FINEST_DEFLECTION * size) {
    throw refusal("deflection is under the limit of 1e-7 of its size");
  }
  // The mesher takes its deflection as an aim, and can miss it.
  facets made;
  for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    IMeshTools_Parameters parameters;
    parameters.Deflection = std::max(deflection / (1 << attempt), Precision::Confusion());
    BRepTools::Clean(shape);
    BRepMesh_IncrementalMesh mesher(shape, parameters);
    collector faces;
    for (TopExp_Explorer face(shape, TopAbs_FACE); face.More(); face.Next()) {
      faces.add(TopoDS::Face(face.Current()), deflection);
    }
    made = std::move(faces.result);
    if (made.deflection <= accepted) {
      break;
    }
  }
  made.deflection = is_flat ? 0 : std::max(made.deflection, deflection);
  return made;
}
