#include "bindings/convert.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/uncertain/density_outliers.hpp"
#include "outskirts/uncertain/fdbscan.hpp"
#include "outskirts/uncertain/itemsets.hpp"
#include "outskirts/uncertain/queries.hpp"
#include "outskirts/uncertain/table_errors.hpp"
#include "outskirts/uncertain/tsvc.hpp"

namespace outskirts::bindings {
namespace {

using namespace uncertain;

// From Python: values, errors, and whether the errors are uniform.
using Measured = std::tuple<Array, Array, bool>;

// The core validates them.
UncertainRows uncertain_rows_of(const Measured& measured) {
  const auto& [values, errors, uniform] = measured;
  return {unchecked_rows_of(values), unchecked_rows_of(errors),
          uniform ? Shape::kUniform : Shape::kGaussian};
}

py::tuple tuple_of(Assessments found) {
  return py::make_tuple(to_array(std::move(found.scores)), to_array(found.subspaces),
                        to_array(std::move(found.probabilities)));
}

py::tuple tuple_of(Matches found) {
  return py::make_tuple(to_array(found.rows), to_array(std::move(found.probabilities)));
}

void bind_errors(py::module_& module) {
  module.def("paired_errors", [](const Array& X, const IndexArray& pairing, const Array& typical,
                                 const Run& run) {
    const RowsView rows = unchecked_rows_of(X);
    const Indices columns = indices_of(pairing);
    const ValueSpan usual = values_of(typical);
    return to_array(released(run, [&](Context&) { return paired_errors(rows, columns, usual); }));
  });
  module.def("prepared_errors", [](const Array& errors, const features::Preparation& preparation,
                                   const Run& run) {
    const RowsView rows = unchecked_rows_of(errors);
    return to_array(released(run, [&](Context&) { return prepared_errors(rows, preparation); }));
  });
}

void bind_outliers(py::module_& module) {
  py::class_<DensityOptions>(module, "DensityOptions")
      .def(py::init<double, double, std::size_t, std::size_t, std::size_t, std::size_t,
                    std::uint64_t>());
  bind_model<DensityOutliers, Scorer>(module, "DensityOutliers")
      .def_property_readonly("subspaces", &DensityOutliers::subspaces, kSelfOnly)
      .def("assess",
           [](const DensityOutliers& self, const Measured& X, const Run& run) {
             const UncertainRows rows = uncertain_rows_of(X);
             return tuple_of(
                 released(run, [&](Context& context) { return self.assess(rows, context); }));
           })
      .def("relative_density",
           [](const DensityOutliers& self, std::size_t subspace, const Array& X, const Run& run) {
             const RowsView rows = rows_of(X);
             return to_array(released(run, [&](Context& context) {
               return self.relative_density(subspace, rows, context);
             }));
           });
  module.def("fit_density", [](const Measured& X, const Indices& columns,
                               const DensityOptions& options, const Run& run) {
    const UncertainRows rows = uncertain_rows_of(X);
    auto [model, training] = released(run, [&](Context& context) {
      return DensityOutliers::fit(rows, columns, options, context);
    });
    return py::make_tuple(std::move(model), tuple_of(std::move(training)));
  });
}

void bind_index(py::module_& module) {
  py::class_<SpatialIndex>(module, "SpatialIndex")
      .def(py::init([](const Measured& X, const Run& run) {
        const UncertainRows rows = uncertain_rows_of(X);
        return released(run, [&](Context& context) { return SpatialIndex(rows, context); });
      }))
      .def("range_query",
           [](const SpatialIndex& self, const Array& low, const Array& high, double threshold,
              const Run& run) {
             const ValueSpan lows = values_of(low), highs = values_of(high);
             return tuple_of(released(run, [&](Context& context) {
               return range_query(self, lows, highs, threshold, context);
             }));
           })
      .def("join",
           [](const SpatialIndex& self, const Measured& left, double eps, double threshold,
              std::size_t max_pairs, bool with_itself, const Run& run) {
             const UncertainRows rows = uncertain_rows_of(left);
             return tuple_of(released(run, [&](Context& context) {
               return join(rows, self, {eps, threshold, max_pairs, with_itself}, context);
             }));
           })
      .def("fdbscan", [](const SpatialIndex& self, double eps, std::size_t min_samples, bool adopt,
                         const Run& run) {
        FuzzyClusters found = released(
            run, [&](Context& context) { return fdbscan(self, eps, min_samples, adopt, context); });
        return py::make_tuple(to_array(std::move(found.labels)),
                              to_array(std::move(found.core_probabilities)));
      });
}

void bind_classifier(py::module_& module) {
  bind_model<DecisionFunction>(module, "DecisionFunction")
      .def_property_readonly("columns", &DecisionFunction::columns, kSelfOnly)
      .def("at",
           [](const DecisionFunction& self, const Array& X, const Run& run) {
             const RowsView rows = rows_of(X);
             return to_array(
                 released(run, [&](Context& context) { return self.at(rows, context); }));
           })
      .def("gradients", [](const DecisionFunction& self, const Array& X, const Run& run) {
        const RowsView rows = rows_of(X);
        return to_array(
            released(run, [&](Context& context) { return self.gradients(rows, context); }));
      });
  module.def("fit_tsvc", [](const Measured& X, const Array& y, const pairwise::Kernel& kernel,
                            double cost, double reach, std::size_t max_rounds, double tolerance,
                            std::size_t max_steps, const Run& run) {
    const UncertainRows rows = uncertain_rows_of(X);
    const ValueSpan signs = values_of(y);
    const TsvcOptions options{kernel, cost, reach, max_rounds, {tolerance, false, max_steps}};
    TsvcFit fit =
        released(run, [&](Context& context) { return fit_tsvc(rows, signs, options, context); });
    return py::make_tuple(std::move(fit.function), to_array(fit.support),
                          to_array(std::move(fit.objectives)), fit.summary);
  });
  module.def(
      "count_votes", [](const Array& X, std::size_t classes, bool parts_ties, const Run& run) {
        const RowsView margins = unchecked_rows_of(X);
        return to_array(
            released(run, [&](Context&) { return count_votes(margins, classes, parts_ties); }));
      });
  module.def("deviation_of_cells", [](const Array& X, const Run& run) {
    const RowsView rows = unchecked_rows_of(X);
    return released(run,
                    [&](Context&) { return deviation({rows.data, rows.rows * rows.columns}); });
  });
}

const Area area("uncertain", [](py::module_& module) {
  bind_errors(module);
  bind_outliers(module);
  bind_index(module);
  bind_classifier(module);
  module.def("frequent_itemsets", [](const IndexArray& ends, const IndexArray& items,
                                     const Array& probabilities, std::size_t item_count,
                                     double min_support, std::size_t most, const Run& run) {
    const Indices borders = indices_of(ends), codes = indices_of(items);
    const Transactions transactions{borders, codes, values_of(probabilities), item_count};
    Itemsets found = released(run, [&](Context& context) {
      return frequent_itemsets(transactions, min_support, most, context);
    });
    return py::make_tuple(to_array(found.parents), to_array(found.items),
                          to_array(std::move(found.supports)));
  });
});

}  // namespace
}  // namespace outskirts::bindings
