#include "bindings/convert.hpp"
#include "outskirts/detectors/micro_classifier.hpp"

namespace outskirts::bindings {
namespace {

using detectors::MicroClassifier;
using neighbors::Boxes;
using neighbors::BrTree;
using neighbors::Relation;

Boxes boxes_of(const Array& low, const Array& high) {
  return {unchecked_rows_of(low), unchecked_rows_of(high)};
}

auto finder(Relation relation) {
  return [relation](const BrTree& self, const Array& low, const Array& high, const Run& run) {
    const Boxes queries = boxes_of(low, high);
    const auto matches =
        released(run, [&](Context& context) { return self.find(relation, queries, context); });
    return py::make_tuple(to_array(matches.entries), matches.counts, matches.visited);
  };
}

// The Python class keeps other calls away from a tree while `insert` runs.
void bind_tree(py::module_& module) {
  bind_model<BrTree>(module, "BrTree")
      .def(py::init([](const Array& low, const Array& high, std::size_t bits, const Run& run) {
        const Boxes boxes = boxes_of(low, high);
        return released(run, [&](Context& context) { return BrTree(boxes, bits, context); });
      }))
      .def_property_readonly("size", &BrTree::size, kSelfOnly)
      .def_property_readonly("columns", &BrTree::columns, kSelfOnly)
      .def("copy", [](const BrTree& self) { return self; })
      .def("insert",
           [](BrTree& self, const Array& low, const Array& high, const Run& run) {
             const Boxes boxes = boxes_of(low, high);
             released(run, [&](Context& context) { self.insert(boxes, context); });
           })
      .def("equal", finder(Relation::kEquals))
      .def("intersecting", finder(Relation::kIntersects))
      .def("covering", finder(Relation::kCovers));
}

// Saved models name its area, so it cannot move to those of the other detectors.
void bind_micro_classifier(py::module_& module) {
  using Self = const MicroClassifier&;
  bind_model<MicroClassifier, Scorer>(module, "MicroClassifier")
      .def_property_readonly("centres", [](Self self) { return to_array(self.centres()); })
      .def_property_readonly("sizes", [](Self self) { return to_array(self.sizes()); })
      .def_property_readonly("flags", [](Self self) { return to_array(self.flags()); });
  module.def("fit_micro_classifier", [](const Array& X, const IndexArray& flagged,
                                        std::size_t max_clusters, std::size_t neighbors,
                                        std::uint64_t seed, const Run& run) {
    const RowsView rows = rows_of(X);
    const Indices flags = indices_of(flagged);
    return to_tuple(released(run, [&](Context& context) {
      return detectors::fit_micro_classifier(rows, flags, {max_clusters, neighbors, seed}, context);
    }));
  });
}

const Area area("index", [](py::module_& module) {
  bind_tree(module);
  bind_micro_classifier(module);
});

}  // namespace
}  // namespace outskirts::bindings
