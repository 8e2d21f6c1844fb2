// Linear relations that tie a column closely to a few others, such as two probes or a total.
//
// Predictors are chosen by forward selection on the correlations, which is O(rows * columns²).
// Each relation is then fitted again on its complete rows, without those that break it.
#pragma once

#include "outskirts/ensemble/checks/numbers.hpp"
#include "outskirts/ensemble/options.hpp"

namespace outskirts::ensemble {

struct Relation {
  Indices columns;  // the predictors, then the column that they explain
  Values origins, factors;

  // The residual, in spreads of the explained column. NaN if a cell is blank.
  double of(const double* row) const {
    double residual = 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      residual += factors[i] * (row[columns[i]] - origins[i]);
    }
    return residual;
  }
  void require_within(std::size_t count) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("columns", columns)("origins", origins)("factors", factors);
  }
};

// The closest first.
std::vector<Relation> find_relations(const Numbers& numbers, const CheckOptions& options,
                                     Context& context);

}  // namespace outskirts::ensemble
