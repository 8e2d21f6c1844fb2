#include "bindings/convert.hpp"
#include "outskirts/features/explanation.hpp"
#include "outskirts/features/preparation.hpp"
#include "outskirts/features/projection.hpp"
#include "outskirts/features/relief.hpp"

namespace outskirts::bindings {
namespace {

using features::Preparation;

void bind_preparation(py::module_& module) {
  bind_model<Preparation>(module, "Preparation")
      .def(py::init([](const Array& X, const Array& weights, bool standardise, bool clips,
                       bool encode, const Indices& categorical, bool passes_missing,
                       const Run& run) {
        const RowsView rows = unchecked_rows_of(X);
        const ValueSpan factors = values_of(weights);
        return released(run, [&](Context& context) {
          return Preparation(rows, factors,
                             {standardise, clips, encode, categorical, passes_missing}, context);
        });
      }))
      .def_property_readonly("columns", &Preparation::columns, kSelfOnly)
      .def_property_readonly("takes_missing", &Preparation::takes_missing, kSelfOnly)
      .def_property_readonly("changes_rows", &Preparation::changes_rows, kSelfOnly)
      .def_property_readonly("sources",
                             [](const Preparation& self) { return to_array(self.sources()); })
      .def_property_readonly(
          "centres", [](const Preparation& self) { return to_array(self.scaler().centres()); })
      .def_property_readonly(
          "scales", [](const Preparation& self) { return to_array(self.scaler().scales()); })
      .def("transform",
           [](const Preparation& self, const Array& X, const Run& run) {
             const RowsView rows = unchecked_rows_of(X);
             return to_array(released(run, [&](Context&) {
               self.check(rows);
               return self.transform(rows);
             }));
           })
      .def("clip",
           [](const Preparation& self, const Array& prepared, const Run& run) {
             const RowsView rows = rows_of(prepared);
             auto [clipped, changed] = released(run, [&](Context&) {
               Matrix copy(rows);
               Indices moved = self.scaler().clip(copy);
               return std::pair(std::move(copy), std::move(moved));
             });
             return py::make_tuple(to_array(std::move(clipped)), to_array(changed));
           })
      .def("clip_as_given",
           [](const Preparation& self, const Array& X, const Run& run) {
             const RowsView rows = rows_of(X);
             return to_array(released(run, [&](Context&) {
               Matrix copy(rows);
               self.scaler().clip_as_given(copy);
               return copy;
             }));
           })
      .def("score",
           [](const Preparation& self, const Scorer& model, const Array& X, const Run& run) {
             const RowsView rows = unchecked_rows_of(X);
             return to_array(
                 released(run, [&](Context& context) { return self.score(model, rows, context); }));
           });
}

void bind_explanation(py::module_& module) {
  module.def("usual_values", [](const Array& X, const IndexArray& usual, const Indices& categorical,
                                const Run& run) {
    const RowsView rows = unchecked_rows_of(X);
    const Indices picks = indices_of(usual);
    return to_array(released(run, [&](Context& context) {
      return features::usual_values(rows, picks, categorical, context);
    }));
  });
  module.def("project", [](const Array& X, const Indices& categorical, const Array& relevances,
                           const IndexArray& alarms, const Run& run) {
    const RowsView rows = unchecked_rows_of(X);
    const ValueSpan weights = values_of(relevances);
    const Indices marked = indices_of(alarms);
    return to_array(released(run, [&](Context& context) {
      return features::project(rows, categorical, weights, marked, context);
    }));
  });
  module.def("column_effects", [](const py::function& score, const Array& X, const Array& usual,
                                  const Indices& carried, std::size_t top, const Run& run) {
    const RowsView rows = unchecked_rows_of(X), ranges = unchecked_rows_of(usual);
    return to_array(released(run, [&](Context& context, ReleasedGil& gil) {
      const auto ask = [&](RowsView variants) {
        return gil.ask(score, [&] { return py::make_tuple(to_array(Matrix(variants))); });
      };
      return features::column_effects(ask, rows, ranges, carried, top, context);
    }));
  });
}

void bind_relief(py::module_& module) {
  module.def("relief", [](const Array& X, const IndexArray& y, std::size_t samples,
                          std::size_t neighbors, bool active, const Indices& categorical,
                          std::uint64_t seed, const Run& run) {
    const RowsView rows = rows_of(X);
    const Indices classes = indices_of(y);
    auto found = released(run, [&](Context& context) {
      return features::relief(rows, classes, {samples, neighbors, active, categorical, seed},
                              context);
    });
    return py::make_tuple(to_array(found.columns), to_array(found.sample), to_array(found.weights));
  });
}

const Area area("features", [](py::module_& module) {
  bind_preparation(module);
  bind_explanation(module);
  bind_relief(module);
});

}  // namespace
}  // namespace outskirts::bindings
