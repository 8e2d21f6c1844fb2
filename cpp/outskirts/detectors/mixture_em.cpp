#include "outskirts/detectors/mixture_em.hpp"

#include <algorithm>
#include <numbers>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/cluster/kmeans.hpp"

namespace outskirts::detectors::mixture {
namespace {

constexpr std::size_t kPatience = 2;

}  // namespace

double total_weight(const Components& components, IndexSpan picks) {
  double total = 0;
  for (Index pick : picks) total += components[pick].moments.weight;
  return total;
}

double log_peak(const Ellipsoid& shape, double share) {
  return std::log(share) -
         (shape.log_determinant + shape.centre.size() * std::log(2 * std::numbers::pi)) / 2;
}

LogSums share_out(const Components& components, IndexSpan picks, RowRuns::Run& run,
                  double* shares) {
  const double total = total_weight(components, picks);
  for (std::size_t k = 0; k < picks.size(); ++k) {
    const auto& [moments, shape] = components[picks[k]];
    const double peak = log_peak(shape, moments.weight / total);
    double* terms = shares + k * kRunRows;
    run.whitened_norms(shape.centre, shape.whitener, terms);
    for (std::size_t i = 0; i < kRunRows; ++i) terms[i] = peak - terms[i] / 2;
  }
  return {shares, picks.size()};
}

Expectation expect(const Components& components, const RowRuns& rows, Context& context) {
  std::vector<Values> centres;
  for (const Component& component : components) centres.push_back(component.shape.centre);
  const Indices all = all_indices(components.size());
  Values likelihoods(rows.rows() / kRunRows + 1);
  auto moments = rows.moments(centres, context, [&](auto& run, double* shares) {
    likelihoods[run.begin / kRunRows] =
        share_out(components, all, run, shares).sum_of_first(run.count);
  });
  return {std::move(moments), sum(likelihoods)};
}

Components maximise(std::vector<Moments> found, const Ridge& ridge, Context& context) {
  Components components;
  for (Moments& moments : found) {
    if (moments.weight < kLeastWeight) continue;
    context.poll();
    Ellipsoid shape(moments, ridge, context);
    components.push_back({std::move(moments), std::move(shape)});
  }
  require(!components.empty(), "X's values are too large to square. Rescale them.");
  return components;
}

Solution Fitter::improve(Components components) const {
  Solution solution{std::move(components)};
  while (true) {
    Expectation found = expect(solution.components, runs_, context_);
    const double gain = (found.log_likelihood - solution.log_likelihood) / rows_.rows;
    solution.log_likelihood = found.log_likelihood;
    solution.converged = std::abs(gain) <= options_.tolerance || solution.components.size() == 1;
    if (solution.converged || solution.steps == options_.most_steps) return solution;
    solution.components = maximise(std::move(found.moments), ridge_, context_);
    ++solution.steps;
  }
}

Solution Fitter::best_of(std::size_t count) const {
  Solution best;
  for (std::size_t start = 0; start < (count == 1 ? 1 : options_.starts); ++start) {
    Solution next = improve(from_kmeans(count, Random(options_.seed, 1 + start)));
    if (start == 0 || next.log_likelihood > best.log_likelihood + 1e-9 * rows_.rows) {
      best = std::move(next);
    }
  }
  return best;
}

Solution Fitter::by_criterion(Values& criteria) const {
  // A component needs more rows than columns to have a shape of its own.
  const std::size_t most =
      std::clamp<std::size_t>(rows_.rows / (2 * rows_.columns + 2), 1, options_.most_components);
  Progress progress(context_, "choosing components", most);
  Solution best;
  for (std::size_t count = 1, lowest = 0; count <= most && count <= lowest + 1 + kPatience;
       ++count, progress.advance()) {
    Solution next = best_of(count);
    criteria.push_back(next.criterion(rows_.rows, rows_.columns));
    if (count > 1 && !(criteria.back() < criteria[lowest])) continue;
    lowest = count - 1;
    best = std::move(next);
  }
  return best;
}

Components Fitter::from_kmeans(std::size_t count, Random random) const {
  const cluster::KMeans found = cluster::kmeans(rows_, count, random, context_);
  const auto weigh = [&](auto& run, double* weights) {
    std::fill_n(weights, found.centres.size() * kRunRows, 0.0);
    for (std::size_t i = 0; i < run.count; ++i) {
      weights[found.labels[run.begin + i] * kRunRows + i] = 1;
    }
  };
  return maximise(runs_.moments(found.centres, context_, weigh), ridge_, context_);
}

}  // namespace outskirts::detectors::mixture
