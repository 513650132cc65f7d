// OpenCASCADE reads what it can of a file, and only notes the rest. These checks find the losses
// that would change a shape. Faults in annotations, styles and bookkeeping are passed over.
#include <Interface_Check.hxx>
#include <Interface_EntityIterator.hxx>
#include <Interface_Graph.hxx>
#include <StepBasic_ProductDefinition.hxx>
#include <StepData_StepModel.hxx>
#include <StepRepr_NextAssemblyUsageOccurrence.hxx>
#include <StepRepr_PropertyDefinition.hxx>
#include <StepRepr_RepresentedDefinition.hxx>
#include <StepShape_ShapeDefinitionRepresentation.hxx>
#include <TopoDS_Shape.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>

#include <algorithm>
#include <map>

#include "step.hpp"

namespace {

using entity = Handle(Standard_Transient);
using occurrence = StepRepr_NextAssemblyUsageOccurrence;

/// As in scripts/graze/model/blueprint.lua.
constexpr long MOST_PARTS = 100000, MOST_DEPTH = 1000;

bool is_any(const entity &item, std::initializer_list<const char *> kinds) {
  return std::any_of(kinds.begin(), kinds.end(),
                     [&](const char *kind) { return item->IsKind(kind); });
}

[[noreturn]] void refuse(XSControl_WorkSession &session, const entity &item,
                         const std::string &reason) {
  int label = Handle(StepData_StepModel)::DownCast(session.Model())->IdentLabel(item);
  throw refusal("OpenCASCADE can't read all of it: #" + std::to_string(label) + ": " + reason);
}

/// The first failure, but for those in labels, which exporters often leave unset.
const char *first_failure(const Handle(Interface_Check) & check) {
  for (int i = 1; check && i <= check->NbFails(); i++) {
    std::string text = check->CFail(i);
    auto is_about = [&](const char *field) { return text.find(field) != std::string::npos; };
    if (!is_about("name)") && !is_about("description)") && !is_about("(id)") &&
        !is_about("(reference_designator)")) {
      return check->CFail(i);
    }
  }
  return nullptr;
}

/// Whether it gives a product its shape, or places one in another.
bool starts_shape(const entity &item) {
  if (auto link = Handle(StepShape_ShapeDefinitionRepresentation)::DownCast(item)) {
    Handle(StepRepr_PropertyDefinition) property = link->Definition().PropertyDefinition();
    return link->Definition().IsNull() ||
           (property && property->IsKind("StepRepr_ProductDefinitionShape"));
  }
  return is_any(item, {"StepShape_ContextDependentShapeRepresentation",
                       "StepRepr_ShapeRepresentationRelationship",
                       "StepRepr_NextAssemblyUsageOccurrence"});
}

/// The entities that the products' shapes are made of.
std::vector<entity> shape_entities(XSControl_WorkSession &session) {
  const Interface_InterfaceModel &model = *session.Model();
  std::vector<entity> found;
  std::vector<bool> seen(model.NbEntities() + 1);
  auto add = [&](const entity &item) {
    int number = model.Number(item);
    if (number > 0 && !seen[number] &&
        !is_any(item,
                {"StepBasic_ProductDefinition", "StepRepr_ConstructiveGeometryRepresentation"})) {
      seen[number] = true;
      found.push_back(item);
    }
  };
  for (int number = 1; number <= model.NbEntities(); number++) {
    if (starts_shape(model.Value(number))) {
      add(model.Value(number));
    }
  }
  for (size_t next = 0; next < found.size(); next++) {
    for (Interface_EntityIterator it = session.Graph().Shareds(found[next]); it.More(); it.Next()) {
      add(it.Value());
    }
  }
  return found;
}

/// Counts the parts that each product unfolds to.
class assembly_sizes {
public:
  void add(const occurrence &use) {
    children[use.RelatingProductDefinition().get()].push_back(use.RelatedProductDefinition().get());
  }

  void check() {
    for (const auto &assembly : children) {
      size_of(assembly.first, 1);
    }
  }

private:
  using product = const StepBasic_ProductDefinition *;
  std::map<product, std::vector<product>> children;
  std::map<product, long> sizes;

  long size_of(product whole, long depth) {
    if (depth > MOST_DEPTH) {
      throw refusal("an assembly contains itself, or is nested deeper than the limit of " +
                    std::to_string(MOST_DEPTH));
    }
    auto parts = children.find(whole);
    if (parts == children.end() || sizes.count(whole)) {
      return parts == children.end() ? 1 : sizes[whole];
    }
    long size = 1;
    for (product part : parts->second) {
      size += size_of(part, depth + 1);
    }
    if (size > MOST_PARTS) {
      throw refusal("it has more parts than the limit of " + std::to_string(MOST_PARTS));
    }
    return sizes[whole] = size;
  }
};

/// OpenCASCADE takes millimetres for a length unit that is missing.
void check_unit(XSControl_WorkSession &session, const entity &representation) {
  for (auto context = session.Graph().Shareds(representation); context.More(); context.Next()) {
    if (!context.Value()->IsKind("StepRepr_RepresentationContext")) {
      continue;
    }
    for (auto unit = session.Graph().Shareds(context.Value()); unit.More(); unit.Next()) {
      if (is_any(unit.Value(),
                 {"StepBasic_SiUnitAndLengthUnit", "StepBasic_ConversionBasedUnitAndLengthUnit"})) {
        return;
      }
    }
  }
  refuse(session, representation, "this shape has no length unit");
}

bool is_reference_geometry(XSControl_WorkSession &session, const entity &item) {
  for (auto user = session.Graph().Sharings(item); user.More(); user.Next()) {
    if (user.Value()->IsKind("StepRepr_ConstructiveGeometryRepresentation")) {
      return true;
    }
  }
  return false;
}

} // namespace

void check_parsed(XSControl_WorkSession &session) {
  Interface_InterfaceModel &model = *session.Model();
  if (const char *failure = first_failure(model.GlobalCheck())) {
    throw refusal(std::string("malformed STEP: ") + failure);
  }
  assembly_sizes sizes;
  for (const entity &item : shape_entities(session)) {
    if (const char *failure = first_failure(model.Check(model.Number(item), true))) {
      refuse(session, item, failure);
    } else if (auto use = Handle(occurrence)::DownCast(item)) {
      sizes.add(*use);
    } else if (item->IsKind("StepShape_ShapeRepresentation")) {
      check_unit(session, item);
    }
  }
  sizes.check();
}

void check_built(XSControl_WorkSession &session) {
  const Handle(Transfer_TransientProcess) &process = session.TransferReader()->TransientProcess();
  auto is_built = [&](const entity &item) {
    return !TransferBRep::ShapeResult(process, item).IsNull();
  };
  for (const entity &item : shape_entities(session)) {
    auto use = Handle(occurrence)::DownCast(item);
    if (const char *failure = first_failure(process->Check(item))) {
      refuse(session, item, failure);
    } else if (use && !is_built(use) && is_built(use->RelatedProductDefinition())) {
      refuse(session, item, "this part has no place in its assembly");
    } else if (is_any(item, {"StepShape_Face", "StepShape_EdgeLoop"}) && !is_built(item)) {
      refuse(session, item, "this face or outline could not be built");
    }
  }
  const Interface_InterfaceModel &model = *session.Model();
  for (int number = 1; number <= model.NbEntities(); number++) {
    const entity &item = model.Value(number);
    if (is_any(item, {"StepShape_SolidModel", "StepShape_ShellBasedSurfaceModel"}) &&
        !is_built(item) && !is_reference_geometry(session, item)) {
      refuse(session, item, "this body is not a B-rep that can be built, or belongs to no product");
    }
  }
}
