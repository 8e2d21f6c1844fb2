#include "bindings/convert.hpp"
#include "outskirts/validation/calibrator.hpp"
#include "outskirts/validation/cross_fit.hpp"

namespace outskirts::bindings {
namespace {

using validation::Calibrator;

// Binds a method that takes scores and may take long.
template <class Result, class... More>
auto on_scores(Result (Calibrator::*method)(ValueSpan, More...) const) {
  return [method](const Calibrator& self, const Array& scores, More... more, const Run& run) {
    const ValueSpan values = values_of(scores);
    Result result = released(run, [&](Context&) { return (self.*method)(values, more...); });
    if constexpr (std::is_same_v<Result, Calibrator>) {
      return result;
    } else {
      return to_array(std::move(result));
    }
  };
}

void bind_calibrator(py::module_& module) {
  bind_model<Calibrator>(module, "Calibrator")
      .def(py::init([](const Array& scores, const Array& weights, bool follows, const Run& run) {
        const ValueSpan values = values_of(scores), factors = values_of(weights);
        return released(run, [&](Context&) { return Calibrator(values, factors, follows); });
      }))
      .def_property_readonly("least_p_value", &Calibrator::least_p_value, kSelfOnly)
      .def("p_value", [](const Calibrator& self, double score) { return self.p_value(score); })
      .def("threshold", [](const Calibrator& self, double rate) { return self.threshold(rate); })
      .def("reaches", [](const Calibrator& self, double rate) { return self.reaches(rate); })
      .def("p_values", on_scores(&Calibrator::p_values))
      .def("discoveries", on_scores(&Calibrator::discoveries))
      .def("pooled", on_scores(&Calibrator::pooled))
      .def("following", on_scores(&Calibrator::following));
}

const Area area("validation", [](py::module_& module) {
  bind_calibrator(module);
  module.def("random_folds", [](const Array& X, std::uint64_t seed) {
    return to_array(
        validation::random_folds(unchecked_rows_of(X).rows, validation::kUsualFolds, seed));
  });
  module.def("cross_fit", [](const IndexArray& folds, const py::function& score, const Run& run) {
    const validation::Folds fold_of = indices_of(folds);
    return to_array(released(run, [&](Context& context, ReleasedGil& gil) {
      const auto score_fold = [&](const validation::Split& split) {
        return gil.ask(score, [&] {
          return py::make_tuple(to_array(split.training), to_array(split.held_out));
        });
      };
      return validation::cross_fit(fold_of, score_fold, context);
    }));
  });
});

}  // namespace
}  // namespace outskirts::bindings
