#include "outskirts/ensemble/checks/relations.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::ensemble {
namespace {

// Wider tables are searched in runs of columns, so that the cost stays linear in them.
constexpr std::size_t kRunColumns = 512;
// A smaller share of a variance is rounding.
constexpr double kExact = 1e-10;

struct Candidate {
  Indices columns;         // among the numbers
  double unexplained = 1;  // as a share of the variance
};

// Gram and Schmidt's steps, on the covariances alone.
Candidate select_predictors(const Matrix& covariance, Index target, double least_gain,
                            std::size_t most) {
  const std::size_t count = covariance.rows;
  Values variances(count), with_target(covariance[target], covariance[target] + count);
  for (std::size_t c = 0; c < count; ++c) variances[c] = covariance[c][c];
  Matrix loadings(0, count);
  Candidate found;
  while (found.columns.size() < most && variances[target] > kExact * covariance[target][target]) {
    Index best = target;
    double best_gain = least_gain * variances[target];
    for (Index c = 0; c < count; ++c) {
      if (c == target || !(variances[c] > kExact * covariance[c][c])) continue;
      const double gain = square(with_target[c]) / variances[c];
      if (gain > best_gain) std::tie(best, best_gain) = std::pair(c, gain);
    }
    if (best == target) break;
    Values loading(covariance[best], covariance[best] + count);
    for (std::size_t k = 0; k < loadings.rows; ++k) {
      for (std::size_t c = 0; c < count; ++c) loading[c] -= loadings[k][best] * loadings[k][c];
    }
    const double length = std::sqrt(variances[best]);
    for (double& cell : loading) cell /= length;
    for (std::size_t c = 0; c < count; ++c) {
      variances[c] -= square(loading[c]);
      with_target[c] -= loading[target] * loading[c];
    }
    loadings.append(loading.data());
    found.columns.push_back(best);
  }
  if (!found.columns.empty()) found.unexplained = variances[target] / covariance[target][target];
  found.columns.push_back(target);
  return found;
}

std::vector<Candidate> candidates_among(const Matrix& standard, const CheckOptions& options,
                                        Context& context) {
  std::vector<Candidate> found(standard.columns);
  const double least_gain = std::max(options.least_gain, options.least_gain_rows / standard.rows);
  for (Index first = 0; first < standard.columns; first += kRunColumns) {
    Matrix run(standard.rows, std::min(kRunColumns, standard.columns - first));
    for (std::size_t row = 0; row < run.rows; ++row) {
      std::transform(standard[row] + first, standard[row] + first + run.columns, run[row],
                     [](double cell) { return std::isnan(cell) ? 0 : cell; });
    }
    const Matrix covariance = moments_of(run, {}, context).covariance;
    for (Index c = 0; c < run.columns; ++c) {
      found[first + c] = select_predictors(covariance, c, least_gain, options.most_predictors);
      for (Index& column : found[first + c].columns) column += first;
    }
  }
  // Blanks and broken rows blur a relation here, so it need not be close yet.
  std::erase_if(found, [&](const Candidate& each) {
    return !(each.unexplained < 1 - options.most_unexplained / 2);
  });
  std::ranges::stable_sort(found, {}, &Candidate::unexplained);
  found.resize(std::min(found.size(), options.most_relations));
  return found;
}

// With the explained column last, the last row of a whitener is its residual.
std::optional<Relation> refit(const Numbers& numbers, const Indices& columns,
                              const CheckOptions& options, Context& context) {
  const std::size_t last = columns.size() - 1;
  Matrix rows(0, columns.size());
  Values cells(columns.size());
  for (std::size_t row = 0; row < numbers.standard.rows; ++row) {
    for (std::size_t i = 0; i <= last; ++i) cells[i] = numbers.standard[row][columns[i]];
    if (!std::isnan(sum(cells))) rows.append(cells.data());
  }
  if (rows.rows < options.least_gain_rows * last) return std::nullopt;
  Relation relation{all_indices(columns.size()), {}, Values(columns.size())};
  Values weights(rows.rows, 1.0), sizes(rows.rows);
  double spread = 0;
  for (int pass = 0; pass < 2; ++pass) {
    Moments moments = moments_of(rows, weights, context);
    for (std::size_t i = 0; i <= last; ++i) moments.covariance[i][i] += kExact;
    const Matrix whitener = inverse_cholesky(moments.covariance, context);
    for (std::size_t i = 0; i <= last; ++i)
      relation.factors[i] = whitener[last][i] / whitener[last][last];
    relation.origins = moments.mean;
    for (std::size_t row = 0; row < rows.rows; ++row) sizes[row] = std::abs(relation.of(rows[row]));
    spread = kDeviationsPerMedianGap * quantile(sizes, 0.5);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      weights[row] = sizes[row] <= options.trimmed_deviations * spread;
    }
  }
  if (!(spread < options.most_unexplained)) return std::nullopt;
  for (std::size_t i = 0; i <= last; ++i) {
    const Index c = columns[i];
    relation.columns[i] = numbers.columns[c];
    relation.origins[i] = numbers.centres[c] + numbers.spreads[c] * relation.origins[i];
    relation.factors[i] /= numbers.spreads[c];
  }
  return relation;
}

}  // namespace

void Relation::require_within(std::size_t count) const {
  require_columns_exist(columns, count);
  require(origins.size() == columns.size() && factors.size() == columns.size(),
          "A relation's sizes disagree.");
}

std::vector<Relation> find_relations(const Numbers& numbers, const CheckOptions& options,
                                     Context& context) {
  const std::vector<Candidate> candidates = candidates_among(numbers.standard, options, context);
  std::vector<std::optional<Relation>> fitted(candidates.size());
  parallel_for(candidates.size(), 2, context, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      fitted[i] = refit(numbers, candidates[i].columns, options, context);
    }
  });
  std::vector<Relation> found;
  for (std::optional<Relation>& relation : fitted) {
    if (relation) found.push_back(std::move(*relation));
  }
  return found;
}

}  // namespace outskirts::ensemble
