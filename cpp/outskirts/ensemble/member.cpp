#include "outskirts/ensemble/member.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/rescaling.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/validation/cross_fit.hpp"

namespace outskirts::ensemble {

ColumnMatrix Focus::apply(GridView rows) const {
  require(factors.size() == columns.size() && std::ranges::max(columns) < rows.columns,
          "A member looks at columns that its view lacks.");
  ColumnMatrix focused(rows.rows, columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    rescale_column(rows, columns[i], 0, factors[i], kMaxMagnitude, focused.span().column(i).data());
  }
  return focused;
}

Standard Standard::of(ValueSpan values) {
  const double centre = mean(values), spread = deviation(values);
  return {centre, spread > 1e-9 * std::abs(centre) + 1e-100 ? spread : 1};
}

Values Part::score(GridView rows, Context& context) const {
  const ColumnMatrix focused = focus.columns.empty() ? ColumnMatrix() : focus.apply(rows);
  if (!focus.columns.empty()) rows = focused.view();
  const auto score_by = [&]<class Kind>(const Kind& each) {
    if constexpr (std::is_base_of_v<GridScorer, Kind>) {
      return each.score_grid(rows, context);
    } else if (rows.column_step == 1) {
      return each.score({rows.data, rows.rows, rows.columns}, context);
    } else {
      return each.score(gather_rows(rows, all_indices(rows.rows)), context);
    }
  };
  Values scores = std::visit(score_by, model);
  std::ranges::transform(scores, scores.begin(), standard);
  return scores;
}

void Member::restore() const {
  name_of(kind);
  require(!parts.empty(), "A member has no model.");
}

Values Member::raw_scores(const Views& views, HeldOut fold, Context& context) const {
  const GridView rows = views.in_place(view);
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
    return parts[split.fold].score(gather_by_column(views.in_place(view), split.held_out).view(),
                                   context);
  };
  return validation::cross_fit(folds, score_fold, context, validation::Schedule::kTogether);
}

Values Member::scaled(Values raw) const {
  std::ranges::transform(raw, raw.begin(), before);
  if (shape == Shape::kDistance) simd::kernels().draw_in(raw.data(), raw.size(), 1);
  if (shape == Shape::kHinge) std::ranges::transform(raw, raw.begin(), hinged);
  std::ranges::transform(raw, raw.begin(), after);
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
