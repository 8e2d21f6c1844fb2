#include "bindings/convert.hpp"
#include "outskirts/validation/burst_gate.hpp"
#include "outskirts/validation/column_shares.hpp"
#include "outskirts/validation/cross_fit.hpp"
#include "outskirts/validation/dependence.hpp"
#include "outskirts/validation/gross_rows.hpp"
#include "outskirts/validation/seen_rows.hpp"

namespace outskirts::bindings {
namespace {

using namespace validation;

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
      .def_property_readonly("rows", &Calibrator::rows, kSelfOnly)
      .def("p_value", [](const Calibrator& self, double score) { return self.p_value(score); })
      .def("threshold", [](const Calibrator& self, double rate) { return self.threshold(rate); })
      .def("p_values", on_scores(&Calibrator::p_values))
      .def("discoveries", on_scores(&Calibrator::discoveries))
      .def("beside_gross",
           [](const Calibrator& self, double weight, const Run& run) {
             return released(run, [&](Context&) { return self.beside_gross(weight); });
           })
      .def("bounded", on_scores(&Calibrator::bounded))
      .def("pooled", on_scores(&Calibrator::pooled))
      .def("following", on_scores(&Calibrator::following));
}

void bind_burst_gate(py::module_& module) {
  bind_model<BurstGate>(module, "BurstGate")
      .def(py::init<>())
      .def("after",
           [](BurstGate gate, const Array& scores, const Calibrator& calibrator, const Run& run) {
             const ValueSpan values = values_of(scores);
             const Indices admitted =
                 released(run, [&](Context&) { return gate.admit(values, calibrator); });
             return py::make_tuple(gate, to_array(admitted));
           });
}

void bind_gross_rows(py::module_& module) {
  bind_model<GrossRows>(module, "GrossRows")
      .def(py::init([](const Array& X, const IndexArray& counted, const Indices& skipped,
                       const Indices& deviations, const IndexArray& cleared, const Run& run) {
        const RowsView rows = unchecked_rows_of(X);
        const Indices picks = indices_of(counted), normals = indices_of(cleared);
        return released(run, [&](Context& context) {
          require_finite(rows, Missing::kAllow);
          return GrossRows(rows, picks, skipped, deviations, normals, context);
        });
      }))
      .def("distances", [](const GrossRows& self, const Array& X, const Run& run) {
        const RowsView rows = unchecked_rows_of(X);
        return to_array(released(run, [&](Context&) { return self.distances(rows); }));
      });
}

void bind_seen_rows(py::module_& module) {
  bind_model<SeenRows>(module, "SeenRows")
      .def(py::init([](const Array& X, const Array& scores, const Run& run) {
        const RowsView rows = unchecked_rows_of(X);
        const ValueSpan values = values_of(scores);
        return released(run, [&](Context&) { return SeenRows(rows, values); });
      }))
      .def("recalled",
           [](const SeenRows& self, const Array& X, const Array& scores, const Run& run) {
             const RowsView rows = unchecked_rows_of(X);
             const ValueSpan values = values_of(scores);
             return to_array(released(run, [&](Context&) {
               return self.recalled(rows, {values.begin(), values.end()});
             }));
           });
}

void bind_column_shares(py::module_& module) {
  bind_model<ColumnShares>(module, "ColumnShares")
      .def(py::init(
          [](const Array& X, const Indices& categorical, const Indices& skipped, const Run& run) {
            const RowsView rows = unchecked_rows_of(X);
            return released(run, [&](Context& context) {
              return ColumnShares(rows, categorical, skipped, context);
            });
          }))
      .def("shifts", [](const ColumnShares& self, const Array& X, const Run& run) {
        const RowsView rows = unchecked_rows_of(X);
        py::list found;
        for (const Shift& shift :
             released(run, [&](Context& context) { return self.shifts(rows, context); })) {
          found.append(
              py::make_tuple(shift.column, shift.low, shift.high, shift.before, shift.now));
        }
        return found;
      });
}

py::tuple dependence(const Array& X, const IndexArray& named, const Array& times,
                     const IndexArray& flagged, const Run& run) {
  const RowsView rows = unchecked_rows_of(X);
  const Indices names = indices_of(named), flags = indices_of(flagged);
  const ValueSpan moments = values_of(times);
  const auto [groups, matters] = released(run, [&](Context& context) {
    Dependence found = dependence_of(rows, names, moments, flags, context);
    const bool is_biased = found.matters(flags);
    return std::pair(std::move(found.groups), is_biased);
  });
  return py::make_tuple(to_array(groups), matters);
}

const Area area("validation", [](py::module_& module) {
  bind_calibrator(module);
  bind_burst_gate(module);
  bind_gross_rows(module);
  bind_seen_rows(module);
  bind_column_shares(module);
  module.def("dependence", dependence);
  module.def("worth_of_rows", [](const Array& scores, const IndexArray& groups, const Run& run) {
    const ValueSpan values = values_of(scores);
    const Indices names = indices_of(groups);
    require_rows_exist(names, names.size());
    return released(run, [&](Context&) { return worth_of_rows(values, names); });
  });
  module.def("folds_of", [](const IndexArray& groups, const IndexArray& marked, std::size_t count,
                            std::uint64_t seed) {
    const Indices names = indices_of(groups), rows = indices_of(marked);
    require_rows_exist(names, names.size());
    require_rows_exist(rows, names.size());
    return to_array(stratified_folds(numbered_groups(names), rows, count, seed));
  });
  module.def("cross_fit", [](const IndexArray& folds, const py::function& score, const Run& run) {
    const Folds fold_of = indices_of(folds);
    return to_array(released(run, [&](Context& context, ReleasedGil& gil) {
      const auto score_fold = [&](const Split& split) {
        return gil.ask(score, [&] {
          return py::make_tuple(to_array(split.training), to_array(split.held_out));
        });
      };
      return cross_fit(fold_of, score_fold, context);
    }));
  });
});

}  // namespace
}  // namespace outskirts::bindings
