// step-reader: turns a STEP file into triangles, with OpenCASCADE. Lengths are millimetres here.
#ifndef GZ_CAD_STEP_HPP
#define GZ_CAD_STEP_HPP

#include <stdexcept>
#include <string>
#include <vector>

class TopoDS_Shape;
class XSControl_WorkSession;

/// What is wrong with the file, in words for the user.
struct refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Refuses a file whose shapes were not parsed whole, or that can't be unfolded.
void check_parsed(XSControl_WorkSession &session);
/// Refuses a file of which a solid, a face, an outline or a placement was not built.
void check_built(XSControl_WorkSession &session);

struct facets {
  std::vector<double> positions; ///< three to a vertex
  std::vector<double> corners;   ///< three to a triangle, counted from 0
  double deflection = 0;         ///< 0 if the triangles are the surface
};

/// Triangles that are wound outward. With a `deflection` of 0, it follows the shape's size.
facets tessellate(const TopoDS_Shape &shape, double deflection);

#endif
