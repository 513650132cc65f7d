// Usage: step-reader DEFLECTION SECONDS BYTES < FILE
//
// A program of its own, because OpenCASCADE can crash or loop on a malformed file. It stops at the
// given CPU time and memory. It exits with 0 after writing each distinct shape, the parts before
// their assemblies, as scripts/graze/model/step.lua reads them; or with 1 after writing why not.
#include <BRep_Builder.hxx>
#include <Message.hxx>
#include <Message_Messenger.hxx>
#include <Quantity_Color.hxx>
#include <STEPConstruct_ExternRefs.hxx>
#include <STEPConstruct_Styles.hxx>
#include <STEPControl_Reader.hxx>
#include <Standard_OutOfMemory.hxx>
#include <StepBasic_Product.hxx>
#include <StepBasic_ProductDefinition.hxx>
#include <StepBasic_ProductDefinitionFormation.hxx>
#include <StepData_StepModel.hxx>
#include <StepRepr_NextAssemblyUsageOccurrence.hxx>
#include <StepVisual_Colour.hxx>
#include <StepVisual_StyledItem.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS_Compound.hxx>
#include <TopoDS_Iterator.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <gp_Quaternion.hxx>

#include <csignal>
#include <iostream>
#include <map>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "step.hpp"

namespace {

constexpr double MILLIMETRES = 1000;

/// What the file says of a shape, wherever that is placed.
struct description {
  std::string name, external_file;
  std::vector<double> color;
  bool is_product = false;
  uint32_t number = 0; ///< among the shapes that have been written, from 1
};

std::string text_of(const Handle(TCollection_HAsciiString) & text) {
  return text ? text->ToCString() : "";
}

std::string name_of(const StepBasic_ProductDefinition &definition) {
  auto product = definition.Formation() ? definition.Formation()->OfProduct() : nullptr;
  std::string name = product ? text_of(product->Name()) : "";
  return product && name.find_first_not_of(' ') == name.npos ? text_of(product->Id()) : name;
}

class writer {
public:
  std::string bytes;

  writer(const Handle(XSControl_WorkSession) & session, double deflection)
      : process(session->TransferReader()->TransientProcess()), deflection(deflection) {
    find_names(*session->Model());
    find_colors(session);
    find_external_files(session);
  }

  /// Writes a shape, in its own frame, unless that has been done. Returns its number.
  uint32_t write(const TopoDS_Shape &shape) {
    description &own = descriptions[shape.TShape().get()];
    if (own.number > 0) {
      return own.number;
    }
    TopoDS_Shape unplaced = shape.Located({});
    TopoDS_Compound surfaces;
    BRep_Builder().MakeCompound(surfaces);
    std::vector<double> children;
    gather(unplaced, true, surfaces, children);
    facets made;
    if (TopExp_Explorer face(surfaces, TopAbs_FACE); face.More()) {
      made = facets_of(surfaces, own.name);
      own.color = own.color.empty() ? descriptions[face.Current().TShape().get()].color : own.color;
    }
    put(own.name);
    put(own.external_file);
    put(own.color);
    put(std::vector<double>{double(own.is_product), made.deflection / MILLIMETRES});
    put(made.positions);
    put(made.corners);
    put(children);
    return own.number = ++count;
  }

private:
  Handle(Transfer_TransientProcess) process;
  double deflection;
  std::map<const TopoDS_TShape *, description> descriptions;
  uint32_t count = 0;

  template <class list> void put(const list &items) {
    uint64_t size = items.size() * sizeof items[0];
    bytes.append(reinterpret_cast<const char *>(&size), sizeof size);
    bytes.append(reinterpret_cast<const char *>(items.data()), size);
  }

  description *describe(const Handle(Standard_Transient) & entity) {
    TopoDS_Shape shape = entity ? TransferBRep::ShapeResult(process, entity) : TopoDS_Shape();
    return shape.IsNull() ? nullptr : &descriptions[shape.TShape().get()];
  }

  /// A product of one solid is that very shape, and the product's name wins.
  void find_names(const Interface_InterfaceModel &model) {
    for (int number = 1; number <= model.NbEntities(); number++) {
      const Handle(Standard_Transient) &entity = model.Value(number);
      auto product = Handle(StepBasic_ProductDefinition)::DownCast(entity);
      description *found =
          product || entity->IsKind("StepShape_SolidModel") ? describe(entity) : nullptr;
      if (found && !found->is_product) {
        found->is_product = !product.IsNull();
        found->name = product
                          ? name_of(*product)
                          : text_of(Handle(StepRepr_RepresentationItem)::DownCast(entity)->Name());
      }
    }
  }

  void find_colors(const Handle(XSControl_WorkSession) & session) {
    STEPConstruct_Styles styles(session);
    styles.LoadStyles();
    for (int i = 1; i <= styles.NbStyles(); i++) {
      Handle(StepVisual_Colour) surface, boundary, curve, rendered;
      double transparency = 0;
      bool is_component = false;
      Quantity_Color color;
      description *found = describe(styles.Style(i)->ItemAP242().Value());
      if (found && !styles.Style(i)->IsKind("StepVisual_ContextDependentOverRidingStyledItem") &&
          styles.GetColors(styles.Style(i), surface, boundary, curve, rendered, transparency,
                           is_component) &&
          surface && STEPConstruct_Styles::DecodeColor(surface, color)) {
        found->color.resize(3);
        color.Values(found->color[0], found->color[1], found->color[2], Quantity_TOC_sRGB);
      }
    }
  }

  /// The caller reads these, so that they get the checks and the hashes of any other file.
  void find_external_files(const Handle(XSControl_WorkSession) & session) {
    STEPConstruct_ExternRefs references(session);
    references.LoadExternRefs();
    for (int i = 1; i <= references.NbExternRefs(); i++) {
      const char *file = references.FileName(i);
      if (!references.ProdDef(i) || !file || !*file) {
        continue;
      }
      description *found = describe(references.ProdDef(i));
      if (!found) {
        throw refusal(std::string("the part in \"") + file + "\" has no place in its assembly");
      }
      found->external_file = file;
    }
  }

  /// Sorts what a shape holds into its own surfaces, and children: its products and solids. A child
  /// is nine numbers: that of its shape, a translation, a quaternion and a scale.
  void gather(const TopoDS_Shape &shape, bool is_whole, TopoDS_Compound &surfaces,
              std::vector<double> &children) {
    TopAbs_ShapeEnum type = shape.ShapeType();
    if (!is_whole && (type == TopAbs_SOLID || descriptions[shape.TShape().get()].is_product)) {
      const gp_Trsf &place = shape.Location().Transformation();
      gp_XYZ move = place.TranslationPart() / MILLIMETRES;
      gp_Quaternion turn = place.GetRotation();
      double number = write(shape);
      children.insert(children.end(), {number, move.X(), move.Y(), move.Z(), turn.X(), turn.Y(),
                                       turn.Z(), turn.W(), place.ScaleFactor()});
    } else if (type == TopAbs_COMPOUND || type == TopAbs_COMPSOLID) {
      for (TopoDS_Iterator it(shape); it.More(); it.Next()) {
        gather(it.Value(), false, surfaces, children);
      }
    } else if (type <= TopAbs_FACE) {
      BRep_Builder().Add(surfaces, shape);
    }
  }

  facets facets_of(const TopoDS_Shape &surfaces, const std::string &name) const {
    try {
      facets made = tessellate(surfaces, deflection);
      for (double &coordinate : made.positions) {
        coordinate /= MILLIMETRES;
      }
      return made;
    } catch (const refusal &reason) {
      throw refusal("in the part \"" + name + "\", " + reason.what());
    }
  }
};

std::string read_step(std::istream &input, double deflection) {
  Message::DefaultMessenger()->ChangePrinters().Clear();
  while (input.peek() > 127) {
    input.get(); // a byte order mark
  }
  STEPControl_Reader reader;
  if (reader.ReadStream("", input) != IFSelect_RetDone) {
    throw refusal("malformed STEP: OpenCASCADE can't parse it");
  }
  check_parsed(*reader.WS());
  // TransferRoots would drop an assembly whose parts are all in other files.
  for (int root = 1, count = reader.NbRootsForTransfer(); root <= count; root++) {
    reader.TransferOneRoot(root);
  }
  check_built(*reader.WS());
  TopoDS_Compound whole;
  BRep_Builder().MakeCompound(whole);
  for (int i = 1; i <= reader.NbShapes(); i++) {
    BRep_Builder().Add(whole, reader.Shape(i));
  }
  writer shapes(reader.WS(), deflection);
  shapes.write(whole);
  return std::move(shapes.bytes);
}

/// A lower limit that the caller has set stays.
void limit(decltype(RLIMIT_CPU) resource, rlim_t most) {
  rlimit limits;
  getrlimit(resource, &limits);
  limits.rlim_cur = std::min(limits.rlim_cur, most);
  setrlimit(resource, &limits);
}

/// Skips the destructors, which take a while for a large model.
[[noreturn]] void finish(int output, const std::string &bytes, int status) {
  FILE *file = fdopen(output, "wb");
  bool written = fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && fclose(file) == 0;
  _exit(written ? status : 2);
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 4) {
    std::cerr << "usage: step-reader DEFLECTION SECONDS BYTES < FILE\n";
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_CPU, std::stoull(argv[2]));
  limit(RLIMIT_DATA, std::stoull(argv[3]));
  // OpenCASCADE prints some notes itself.
  int output = dup(STDOUT_FILENO);
  if (!freopen("/dev/null", "w", stdout)) {
    return 2;
  }
  std::ios::sync_with_stdio(false);
  try {
    finish(output, read_step(std::cin, std::stod(argv[1]) * MILLIMETRES), 0);
  } catch (const refusal &reason) {
    finish(output, reason.what(), 1);
  } catch (const Standard_OutOfMemory &) {
    return 3;
  } catch (const std::bad_alloc &) {
    return 3;
  } catch (const Standard_Failure &failure) {
    finish(output, std::string("OpenCASCADE can't read it: ") + failure.GetMessageString(), 1);
  }
}
