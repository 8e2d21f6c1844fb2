#include "outskirts/detectors/svdd.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {
namespace {

void validate(RowsView rows, const ExampleWeights& weights, const SvddOptions& options) {
  require_rows(rows, 1);
  for (const Values* values : {&weights.normal, &weights.outlier}) {
    require(values->size() == rows.rows, "Give one weight per row.");
    require_weights(*values);
  }
  require(sum(weights.normal) > 0,
          "No row counts as normal: each is flagged, or has zero weight or likelihood. The sphere "
          "needs at least one normal or unlabelled row.");
  require(options.nu > 0 && options.nu <= 1 && options.outlier_nu > 0 && options.outlier_nu <= 1,
          "nu and outlier_nu must be above 0 and at most 1.");
  require(options.cost.value_or(1) > 0, "C must be positive.");
  require(options.margin >= 0, "margin must be 0 or more.");
}

struct Dual {
  std::vector<solver::Variable> variables;
  double margin = 0;
  bool is_mean = false;  // the boxes are too small to leave any choice (Chang, Lee and Lin, 2013)
};

Dual make_dual(const ExampleWeights& weights, const SvddOptions& options, const Values& diagonal) {
  const double normal_total = sum(weights.normal), outlier_total = sum(weights.outlier);
  Dual dual;
  dual.margin = outlier_total > 0 ? options.margin : 0;
  // What each side's boxes add up to, as a multiple of the mass that it must carry.
  double normal_room = options.cost ? *options.cost * normal_total : 1 / options.nu;
  double outlier_room = options.cost ? *options.cost * outlier_total : 1 / options.outlier_nu;
  dual.is_mean = normal_room <= 1 + 1e-12 && dual.margin == 0;
  normal_room = std::max(normal_room, 1.0) * (1 + dual.margin);
  if (dual.margin > 0) outlier_room = std::max(outlier_room, 1.0) * dual.margin;

  dual.variables.reserve(diagonal.size());
  Pacer pacer;
  for (Index row = 0; row < diagonal.size(); ++row, pacer.passed()) {
    const double upper = normal_room * (weights.normal[row] / normal_total);
    const double lower = dual.is_mean || weights.outlier[row] == 0
                             ? 0
                             : -outlier_room * (weights.outlier[row] / outlier_total);
    const double linear = -diagonal[row] / 2;
    if (dual.margin > 0) {
      if (upper > 0) dual.variables.push_back({row, 0, 0, upper, linear});
      if (lower < 0) dual.variables.push_back({row, 1, lower, 0, linear});
    } else if (upper > lower) {
      dual.variables.push_back({row, 0, lower, upper, linear});
    }
  }
  return dual;
}

// The gradient is (bᵀKb − d²) / 2, so the multiplier's bracket is one on R².
double squared_radius(const solver::Solution& solution, double centre_norm) {
  const solver::Bracket& bracket = solution.survey.brackets[0];
  const double farthest_inside = centre_norm - 2 * bracket.lowest_riser;
  const double nearest_outside = centre_norm - 2 * bracket.highest_faller;
  if (!std::isfinite(farthest_inside)) return std::max(nearest_outside, 0.0);
  // With free variables the two cross by the tolerance; the larger keeps all of those inside.
  return std::max({farthest_inside, (farthest_inside + nearest_outside) / 2, 0.0});
}

}  // namespace

ExampleWeights weights_from_likelihoods(ValueSpan likelihoods, IndexSpan flagged,
                                        LikelihoodUse use) {
  require_rows_exist(flagged, likelihoods.size());
  ExampleWeights weights{{likelihoods.begin(), likelihoods.end()}, Values(likelihoods.size())};
  if (use == LikelihoodUse::kBoth) {
    for (std::size_t row = 0; row < likelihoods.size(); ++row)
      weights.outlier[row] = 1 - likelihoods[row];
    return weights;
  }
  for (Index row : flagged) {
    weights.normal[row] = 0;
    weights.outlier[row] = 1 - likelihoods[row];
  }
  return weights;
}

SvddFit Svdd::fit(RowsView rows, const ExampleWeights& weights, const SvddOptions& options,
                  Context& context) {
  validate(rows, weights, options);
  const Crew crew(context);
  const bool may_narrow =
      options.margin_may_narrow && options.kernel.kind == pairwise::KernelKind::kRbf;
  for (SvddOptions tried = options;; tried.margin = tried.margin > 0.1 ? tried.margin / 3 : 0) {
    SvddFit fit = fit_once(rows, weights, tried, context);
    if (!may_narrow || fit.margin == 0 || fit.threshold < fit.model.squared_distance_from(1, 0))
      return fit;
  }
}

SvddFit Svdd::fit_once(RowsView rows, const ExampleWeights& weights, const SvddOptions& options,
                       Context& context) {
  SvddFit fit;
  Svdd& model = fit.model;
  const Indices normal =
      indices_where(rows.rows, [&](Index row) { return weights.normal[row] > 0; });
  model.space_ = {options.kernel, gather(rows, gather(normal, spread_indices(normal.size(), 31)))};
  const pairwise::Embedded embedded = model.space_.embed(rows, context);
  Dual dual = make_dual(weights, options, embedded.diagonal);
  const solver::DualProblem problem{
      embedded, options.kernel, std::move(dual.variables), {1 + dual.margin, -dual.margin}};
  const solver::Solution solution = solver::solve(problem, options.solver, context);

  Values coefficients(rows.rows), products(rows.rows, NAN);
  for (std::size_t i = 0; i < problem.variables.size(); ++i) {
    const solver::Variable& variable = problem.variables[i];
    coefficients[variable.row] += solution.point.coefficients[i];
    products[variable.row] = solution.point.gradient[i] - variable.linear;
  }
  fit.support = indices_where(rows.rows, [&](Index row) { return coefficients[row] != 0; });
  model.support_rows_ = gather(rows, fit.support);
  model.coefficients_ = fit.coefficients = gather(coefficients, fit.support);
  model.restore();
  const Indices unused =
      indices_where(rows.rows, [&](Index row) { return std::isnan(products[row]); });
  const Values unused_products = model.centre_.at(embedded, unused, context);
  for (std::size_t i = 0; i < unused.size(); ++i) products[unused[i]] = unused_products[i];

  double magnitude = 0;
  for (Index row : fit.support) {
    model.centre_norm_ += coefficients[row] * products[row];
    fit.objective += coefficients[row] * (embedded.diagonal[row] - products[row]);
    magnitude += std::abs(coefficients[row] * products[row]);
  }
  fit.training_scores = fit.held_out_scores = Values(rows.rows);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const double diagonal = embedded.diagonal[row];
    fit.training_scores[row] = model.squared_distance_from(diagonal, products[row]);
    fit.held_out_scores[row] = model.squared_distance_from(
        diagonal, products[row] - coefficients[row] * (diagonal - products[row]));
  }
  fit.squared_radius = dual.is_mean ? 0 : squared_radius(solution, model.centre_norm_);
  fit.threshold = fit.squared_radius + 1e-12 * (fit.squared_radius + magnitude);
  fit.margin = dual.margin;
  fit.summary = solution.summary;
  return fit;
}

void Svdd::restore() {
  require(coefficients_.size() == support_rows_.rows, "The SVDD model's sizes disagree.");
  centre_ = {space_.kernel(), space_.embed(support_rows_), all_indices(support_rows_.rows),
             coefficients_};
}

double Svdd::squared_distance_from(double diagonal, double product) const {
  const double distance = diagonal - 2 * product + centre_norm_;
  // A polynomial overflows for rows that are far enough out.
  return std::isfinite(distance) ? std::max(distance, 0.0) : square(kMaxMagnitude);
}

Values Svdd::score_grid(GridView rows, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  parallel_for(rows.rows, centre_.query_block(), context, [&](std::size_t begin, std::size_t end) {
    const pairwise::Embedded embedded = space_.embed(rows.slice(begin, end));
    const Values products = centre_.at(embedded, context);
    for (std::size_t i = 0; i < products.size(); ++i) {
      scores[begin + i] = squared_distance_from(embedded.diagonal[i], products[i]);
    }
    progress.advance(end - begin);
  });
  return scores;
}

}  // namespace outskirts::detectors
