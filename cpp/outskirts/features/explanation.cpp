#include "outskirts/features/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::features {
namespace {

constexpr double kPlantedShare = 0.1;

double commonest(const Values& cells) {
  std::map<double, std::size_t> counts;
  for (double cell : cells) ++counts[cell];
  const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return counts.empty() ? 0 : std::max_element(counts.begin(), counts.end(), fewer)->first;
}

// A quantile that the column really holds: a count is never "usually 1 to 3.45".
double nearest_cell(Values& cells, double share) {
  if (cells.empty()) return 0;
  const auto cell = cells.begin() + std::lround(share * (cells.size() - 1));
  std::nth_element(cells.begin(), cell, cells.end());
  return *cell;
}

}  // namespace

Matrix usual_values(RowsView rows, IndexSpan usual, IndexSpan categorical, Context& context) {
  require_rows_exist(usual, rows.rows);
  const std::vector<bool> is_category = column_mask(categorical, rows.columns);
  // Every fit pays for this, so the sample stays a small part of the rows.
  Indices sample =
      Random(0).sample(usual.size(), std::clamp<std::size_t>(usual.size() / 32, 400, 4000));
  for (Index& pick : sample) pick = usual[pick];
  Matrix values(3, rows.columns);
  parallel_for(rows.columns, block_for(25.0 * sample.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t column = begin; column < end; ++column) {
                   Values cells = column_values(rows, column, sample);
                   std::erase_if(cells, [](double cell) { return std::isnan(cell); });
                   const bool ranks = !is_category[column];
                   const double typical = ranks ? quantile(cells, 0.5) : commonest(cells);
                   values[0][column] = ranks ? nearest_cell(cells, 0.05) : typical;
                   values[1][column] = typical;
                   values[2][column] = ranks ? nearest_cell(cells, 0.95) : typical;
                 }
               });
  return values;
}

Matrix column_effects(const ScoreFunction& score, RowsView rows, ValueSpan typical,
                      Context& context) {
  require_columns(rows, typical.size());
  require_rows(rows, 0);
  const std::size_t columns = rows.columns, cells = rows.rows * columns;
  Progress progress(context, "explaining", cells);
  const double typical_score = score({typical.data(), 1, columns})[0];
  const Values own_scores = score(rows);
  Matrix effects(rows.rows, columns), planted(rows.rows, columns);
  const std::size_t chunk = std::max<std::size_t>((1 << 18) / columns, 64);
  for (std::size_t begin = 0; begin < cells; begin += chunk) {
    Matrix variants(0, columns);
    std::vector<std::size_t> changed;
    for (std::size_t cell = begin; cell < std::min(begin + chunk, cells); ++cell) {
      const std::size_t column = cell % columns;
      if (rows.data[cell] == typical[column]) continue;
      changed.push_back(cell);
      variants.append(rows[cell / columns]);
      variants[variants.rows - 1][column] = typical[column];
      variants.append(typical.data());
      variants[variants.rows - 1][column] = rows.data[cell];
    }
    const Values scores = score(variants);
    for (std::size_t i = 0; i < changed.size(); ++i) {
      const double drop = own_scores[changed[i] / columns] - scores[2 * i];
      const double rise = scores[2 * i + 1] - typical_score;
      planted.cells[changed[i]] = kPlantedShare * rise;
      effects.cells[changed[i]] = (1 - kPlantedShare) * drop + kPlantedShare * rise;
    }
    progress.advance(chunk);
  }
  // A model that remembers a training row, as a density does, scores it below all its variants.
  // The drops then say nothing, and the rises stand alone.
  for (std::size_t row = 0; row < rows.rows; ++row) {
    if (*std::max_element(effects[row], effects[row] + columns) <
        kPlantedShare * *std::max_element(planted[row], planted[row] + columns)) {
      std::copy_n(planted[row], columns, effects[row]);
    }
  }
  return effects;
}

}  // namespace outskirts::features
