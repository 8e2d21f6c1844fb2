#include "outskirts/uncertain/tsvc.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

namespace outskirts::uncertain {
namespace {

// The rounds end when one lowers the objective by less than this share.
constexpr double kLeastGain = 1e-3;

double bias_of(const solver::DualProblem& problem, const solver::Solution& solution) {
  double total = 0, free = 0;
  for (std::size_t i = 0; i < problem.variables.size(); ++i) {
    const double coefficient = solution.point.coefficients[i];
    if (coefficient <= problem.variables[i].lower || coefficient >= problem.variables[i].upper)
      continue;
    total += solution.point.gradient[i];
    ++free;
  }
  const solver::Bracket& bracket = solution.survey.brackets[0];
  return free > 0 ? -total / free : -(bracket.lowest_riser + bracket.highest_faller) / 2;
}

// One variable per row, b = sign * alpha. Adds the objective to `fit`, and replaces the rest.
void fit_machine(const pairwise::KernelSpace& space, RowsView rows, ValueSpan signs,
                 const TsvcOptions& options, TsvcFit& fit, Context& context) {
  const pairwise::Embedded embedded = space.embed(rows);
  solver::DualProblem problem{embedded, options.kernel, {}, {}};
  problem.variables.reserve(rows.rows);
  Pacer pacer;
  for (Index row = 0; row < rows.rows; ++row, pacer.passed()) {
    const double bound = signs[row] * options.cost;
    problem.variables.push_back({row, 0, std::min(bound, 0.0), std::max(bound, 0.0), -signs[row]});
  }
  const solver::Solution solution = solver::solve(problem, options.solver, context);
  const auto& [coefficients, gradient] = solution.point;
  fit.support = indices_where(rows.rows, [&](Index row) { return coefficients[row] != 0; });
  fit.function = DecisionFunction(space, gather(rows, fit.support),
                                  gather(coefficients, fit.support), bias_of(problem, solution));
  double objective = 0;
  for (Index row : fit.support) objective += coefficients[row] * (signs[row] - gradient[row]) / 2;
  fit.objectives.push_back(objective);
  fit.summary = solution.summary;
}

// The point within `reach` errors of the row that lies farthest along `direction`, written over it.
void farthest_along(UncertainRow row, std::size_t columns, double reach, double* direction) {
  double largest = 0, squares = 0;
  for (std::size_t c = 0; c < columns; ++c)
    largest = std::max(largest, std::abs(direction[c] *= row.errors[c]));
  for (std::size_t c = 0; c < columns && largest > 0; ++c)
    squares += square(direction[c] /= largest);
  for (std::size_t c = 0; c < columns; ++c) {
    const double share = direction[c] == 0              ? 0
                         : row.shape == Shape::kUniform ? std::copysign(1.0, direction[c])
                                                        : direction[c] / std::sqrt(squares);
    direction[c] = row.values[c] + reach * row.errors[c] * share;
  }
}

// Returns whether any row moved.
bool shift_rows(const UncertainRows& rows, Indices movers, ValueSpan signs, double reach,
                const DecisionFunction& function, Matrix& shifted, Context& context) {
  const std::size_t columns = rows.columns();
  Matrix targets = gather(shifted, movers);
  Values before = function.at(targets, context);
  targets = function.gradients(targets, context);
  for (std::size_t i = 0; i < movers.size(); ++i) {
    for (std::size_t c = 0; c < columns; ++c) targets[i][c] *= signs[movers[i]];
    farthest_along(rows[movers[i]], columns, reach, targets[i]);
  }
  bool moved = false;
  // A curved function can be overshot; those rows try half the step.
  for (int attempt = 0; attempt < 4 && !movers.empty(); ++attempt) {
    const Values after = function.at(targets, context);
    Indices overshot;
    for (Index i = 0; i < movers.size(); ++i) {
      double* position = shifted[movers[i]];
      if (signs[movers[i]] * (after[i] - before[i]) > 0) {
        std::copy_n(targets[i], columns, position);
        moved = true;
      } else {
        for (std::size_t c = 0; c < columns; ++c) targets[i][c] = (targets[i][c] + position[c]) / 2;
        overshot.push_back(i);
      }
    }
    movers = gather(movers, overshot);
    before = gather(before, overshot);
    targets = gather(targets, overshot);
  }
  return moved;
}

}  // namespace

DecisionFunction::DecisionFunction(pairwise::KernelSpace space, RowsView rows,
                                   ValueSpan coefficients, double bias)
    : space_(std::move(space)),
      supports_(rows),
      coefficients_(coefficients.begin(), coefficients.end()),
      bias_(bias) {
  restore();
}

void DecisionFunction::restore() {
  require(space_.kernel().kind != pairwise::KernelKind::kPolynomial,
          "TSVC takes an RBF or a linear kernel.");
  require(coefficients_.size() == supports_.rows && std::isfinite(bias_),
          "The decision function's parts disagree.");
  require_finite(coefficients_, "coefficients");
  embedded_ = space_.embed(supports_);
  if (!is_linear()) {
    expansion_ = {space_.kernel(), embedded_, all_indices(supports_.rows), coefficients_};
    return;
  }
  normal_.assign(columns(), 0);
  for (std::size_t i = 0; i < supports_.rows; ++i) {
    for (std::size_t c = 0; c < columns(); ++c) normal_[c] += coefficients_[i] * embedded_[i][c];
  }
}

Values DecisionFunction::at(RowsView rows, Context& context) const {
  const pairwise::Embedded queries = space_.embed(rows);
  Values values = is_linear() ? Values(rows.rows) : expansion_.at(queries, context);
  for (std::size_t row = 0; row < rows.rows; ++row)
    values[row] += bias_ + dot(normal_.data(), queries[row], normal_.size());
  return values;
}

Matrix DecisionFunction::gradients(RowsView rows, Context& context) const {
  const std::size_t count = columns();
  const pairwise::Embedded queries = space_.embed(rows);
  Matrix found(rows.rows, count);
  if (is_linear()) {
    for (std::size_t row = 0; row < rows.rows; ++row) std::ranges::copy(normal_, found[row]);
    return found;
  }
  const Indices all = all_indices(rows.rows);
  const pairwise::KernelPanels panels(space_.kernel(), embedded_, all_indices(supports_.rows));
  parallel_for(rows.rows, 16, context, [&](std::size_t begin, std::size_t end) {
    Matrix kernel(end - begin, panels.padded_rows());
    panels.values(queries, IndexSpan(all).subspan(begin, end - begin), kernel[0], context);
    for (std::size_t row = begin; row < end; ++row) {
      const double* query = queries[row];
      double* gradient = found[row];
      for (std::size_t i = 0; i < supports_.rows; ++i) {
        const double weight = coefficients_[i] * kernel[row - begin][i];
        const double* support = embedded_[i];
        for (std::size_t c = 0; c < count; ++c) gradient[c] += weight * (support[c] - query[c]);
      }
    }
  });
  return found;
}

TsvcFit fit_tsvc(const UncertainRows& rows, ValueSpan signs, const TsvcOptions& options,
                 Context& context) {
  rows.validate();
  const std::size_t positives = std::ranges::count(signs, 1.0);
  const std::size_t negatives = std::ranges::count(signs, -1.0);
  require(signs.size() == rows.size() && positives > 0 && negatives > 0 &&
              positives + negatives == rows.size(),
          "Give each row a sign of +1 or -1, with at least one of each.");
  require(options.cost > 0 && options.reach >= 0 && options.reach <= 100,
          "C must be above 0, and reach from 0 to 100.");
  const Indices movers = indices_where(rows.size(), [&](Index row) {
    return std::any_of(rows.errors[row], rows.errors[row + 1],
                       [&](double error) { return options.reach * error > 0; });
  });
  const pairwise::KernelSpace space(options.kernel, rows.values);
  Matrix shifted(rows.values);
  TsvcFit fit;
  Progress progress(context, "fitting", options.max_rounds + 1);
  fit_machine(space, shifted, signs, options, fit, context);
  for (std::size_t round = 0; round < options.max_rounds && !movers.empty(); ++round) {
    progress.advance();
    if (!shift_rows(rows, movers, signs, options.reach, fit.function, shifted, context)) break;
    fit_machine(space, shifted, signs, options, fit, context);
    if (fit.objectives[round + 1] > fit.objectives[round] * (1 - kLeastGain)) break;
  }
  return fit;
}

Matrix count_votes(RowsView margins, std::size_t classes, bool parts_ties) {
  require(classes <= margins.columns + 1, "Give a margin for each pair of classes.");
  require_columns(margins, classes * (classes - 1) / 2);
  Matrix votes(margins.rows, classes);
  Values leads;
  Pacer pacer;
  for (std::size_t row = 0; row < margins.rows; ++row, pacer.passed(margins.columns)) {
    leads.assign(classes, 0.0);
    const double* margin = margins[row];
    for (std::size_t first = 0; first < classes; ++first) {
      for (std::size_t second = first + 1; second < classes; ++second, ++margin) {
        ++votes[row][*margin > 0 ? second : first];
        leads[first] -= *margin;
        leads[second] += *margin;
      }
      if (parts_ties) votes[row][first] += leads[first] / (3 * (std::abs(leads[first]) + 1));
    }
  }
  return votes;
}

}  // namespace outskirts::uncertain
