#include "outskirts/ensemble/member.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/validation/cross_fit.hpp"

namespace outskirts::ensemble {

Matrix Focus::apply(RowsView rows) const {
  require(factors.size() == columns.size() && std::ranges::max(columns) < rows.columns,
          "A member looks at columns that its view lacks.");
  Matrix focused(rows.rows, columns.size());
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      focused[row][i] = rows[row][columns[i]] * factors[i];
    }
  }
  return focused;
}

Standard Standard::of(ValueSpan values) {
  const double centre = mean(values), spread = deviation(values);
  return {centre, spread > 1e-9 * std::abs(centre) + 1e-100 ? spread : 1};
}

Values Part::score(RowsView rows, Context& context) const {
  const Matrix focused = focus.columns.empty() ? Matrix() : focus.apply(rows);
  if (!focus.columns.empty()) rows = focused;
  Values scores = std::visit([&](const auto& each) { return each.score(rows, context); }, model);
  std::ranges::transform(scores, scores.begin(), standard);
  return scores;
}

void Member::restore() const {
  name_of(kind);
  require(!parts.empty(), "A member has no model.");
}

Values Member::raw_scores(const Views& views, HeldOut fold, Context& context) const {
  const Matrix rows = views.of(view);
  if (fold && !stand_ins.empty()) return stand_ins[*fold].score(rows, context);
  if (fold || parts.size() == 1) return parts[fold.value_or(0) % parts.size()].score(rows, context);
  Values means(rows.rows);
  for (const Part& part : parts) {
    const Values scores = part.score(rows, context);
    for (std::size_t row = 0; row < rows.rows; ++row) means[row] += scores[row] / parts.size();
  }
  return means;
}

Values Member::held_out_raw_scores(const Views& views, const validation::Folds& folds,
                                   Context& context) const {
  const auto score_fold = [&](const validation::Split& split) {
    return parts[split.fold].score(views.of(view, split.held_out), context);
  };
  return validation::cross_fit(folds, score_fold, context, validation::Schedule::kTogether);
}

Values Member::scaled(Values raw) const {
  for (double& score : raw) {
    score = before(score);
    if (shape == Shape::kDistance) score = drawn_in(score);
    if (shape == Shape::kHinge) score = hinged(score);
    score = after(score);
  }
  return raw;
}

FittedMember::FittedMember(Member unscaled, Values raw, const Pool& pool,
                           const EnsembleOptions& options)
    : member(std::move(unscaled)) {
  const Values blind = gather(raw, pool.blind());
  member.before = Standard::of(blind);
  if (member.shape == Shape::kDistance) {
    const double origin = std::min(std::ranges::min(blind), 0.0);
    const double typical = quantile(gaps_from(origin, blind), 0.5);
    member.before = {origin, typical > 1e-100 ? options.distance_knee * typical : 1};
  }
  member.after = Standard::of(member.scaled(blind));
  scores = member.scaled(std::move(raw));
}

}  // namespace outskirts::ensemble
