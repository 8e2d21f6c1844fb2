#include "outskirts/uncertain/table_errors.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"

namespace outskirts::uncertain {

Matrix paired_errors(RowsView rows, IndexSpan pairing, ValueSpan typical) {
  const auto exists = [&](Index column) { return column == kExact || column < rows.columns; };
  require(pairing.size() <= rows.columns && typical.size() == pairing.size() &&
              std::ranges::all_of(pairing, exists),
          "The error columns do not fit the table.");
  Matrix errors(rows.rows, pairing.size());
  Pacer pacer;
  for (std::size_t row = 0; row < rows.rows; ++row, pacer.passed(errors.columns)) {
    for (std::size_t c = 0; c < errors.columns; ++c) {
      if (pairing[c] == kExact || std::isnan(rows[row][c])) continue;
      const double error = rows[row][pairing[c]];
      errors[row][c] =
          std::isnan(error) && pairing[c] < typical.size() ? typical[pairing[c]] : error;
    }
  }
  return errors;
}

Matrix prepared_errors(RowsView errors, const features::Preparation& preparation) {
  require_columns(errors, preparation.columns());
  const Indices sources = preparation.sources();
  const Values& scales = preparation.scaler().scales();
  require(scales.empty() || scales.size() == sources.size(), "The preparation's sizes disagree.");
  Matrix prepared(errors.rows, sources.size());
  Pacer pacer;
  for (std::size_t row = 0; row < errors.rows; ++row, pacer.passed(sources.size())) {
    for (std::size_t c = 0; c < sources.size(); ++c) {
      if (c > 0 && sources[c] == sources[c - 1]) continue;
      const double scale = scales.empty() ? 1 : scales[c];
      prepared[row][c] = std::min(errors[row][sources[c]] / scale, kMaxMagnitude);
    }
  }
  return prepared;
}

}  // namespace outskirts::uncertain
