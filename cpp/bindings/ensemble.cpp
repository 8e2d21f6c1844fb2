#include "outskirts/ensemble/ensemble.hpp"

#include "bindings/convert.hpp"
#include "outskirts/migrations/version_1/hybrid.hpp"

namespace outskirts::bindings {
namespace {

using ensemble::Ensemble;

template <class Model>
py::dict contributions(const Model& model, const Array& X, const Run& run) {
  const RowsView rows = unchecked_rows_of(X);
  auto parts = released(run, [&](Context& context) {
    require_finite(rows, Missing::kAllow);
    return model.contributions(rows, context);
  });
  py::dict named;
  for (auto& [name, scores] : parts) named[name.c_str()] = to_array(std::move(scores));
  return named;
}

// The members that are named `without` are left out, for ablations.
py::tuple fit(const Array& X, const IndexArray& flagged, const IndexArray& cleared,
              const Array& weights, const IndexArray& groups, const Indices& categorical,
              const std::tuple<Indices, Indices, Values>& uses, bool scale, std::uint64_t seed,
              const std::vector<std::string>& without, const Run& run) {
  const Indices flags = indices_of(flagged), normals = indices_of(cleared),
                named = indices_of(groups);
  const ensemble::Table table{unchecked_rows_of(X), flags, normals, values_of(weights), named};
  ensemble::EnsembleOptions options;
  options.categorical = categorical;
  options.uses = {std::get<0>(uses), std::get<1>(uses), std::get<2>(uses)};
  options.scale = scale;
  options.seed = seed;
  const auto is_named = [&](const auto& member) {
    return std::ranges::count(without, ensemble::name_of(member.kind)) > 0;
  };
  std::erase_if(options.learners, is_named);
  std::erase_if(options.describers, is_named);
  auto found =
      released(run, [&](Context& context) { return Ensemble::fit(table, options, context); });
  return py::make_tuple(std::move(found.model), to_array(std::move(found.training_scores)),
                        to_array(std::move(found.relevances)));
}

const Area area("ensemble", [](py::module_& module) {
  bind_model<Ensemble, Scorer>(module, "Ensemble").def("contributions", contributions<Ensemble>);
  bind_model<version_1::Hybrid, Scorer>(module, "Version1")
      .def("contributions", contributions<version_1::Hybrid>);
  module.def("fit", fit);
});

}  // namespace
}  // namespace outskirts::bindings
