#include "outskirts/ensemble/checks/checks.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/ensemble/weighing.hpp"

namespace outskirts::ensemble {
namespace {

struct MarginBounds {
  double least = 0;
  std::optional<double> most_deviations = {};
};

Values quantities(const Check& check, RowsView rows) {
  Values values(rows.rows);
  std::visit(
      [&](const auto& quantity) {
        for (std::size_t row = 0; row < rows.rows; ++row) {
          values[row] = std::clamp(quantity.of(rows[row]), -kMaxMagnitude, kMaxMagnitude);
        }
      },
      check.quantity);
  return values;
}

// The quantity in the blind sample and the cleared rows, less one fold. `order` sorts it.
Observed observe(const Values& values, const Indices& order, const Pool& pool, std::size_t fold,
                 const MarginBounds& bounds) {
  Observed observed{.all = {}, .cleared = {}, .least_margin = bounds.least};
  Values blind;
  for (Index row : order) {
    if (pool.folds[row] == fold || std::isnan(values[row])) continue;
    const bool is_blind = row < pool.blind_size, is_cleared = pool.labels[row] == Label::kCleared;
    if (is_blind || is_cleared) observed.all.push_back(values[row]);
    if (is_blind) blind.push_back(values[row]);
    if (is_cleared) observed.cleared.push_back(values[row]);
  }
  if (bounds.most_deviations) observed.most_margin = *bounds.most_deviations * deviation(blind);
  return observed;
}

// Finds each check's usual values, and raises what was `found` to the rows' held-out excesses.
void learn_usual(std::span<Check> checks, const MarginBounds& bounds, RowsView rows,
                 const Pool& pool, const EnsembleOptions& options, std::span<Excess> found,
                 Context& context) {
  const std::size_t vouchers = vouchers_needed(pool, options.weighing);
  std::mutex mutex;
  parallel_for(checks.size(), 1, context, [&](std::size_t i, std::size_t) {
    const Values values = quantities(checks[i], rows);
    const Indices order = ascending_order(values);
    std::vector<UsualValues> without;  // each fold, and then none
    for (std::size_t fold = 0; fold <= pool.fold_count; ++fold) {
      Observed observed = observe(values, order, pool, fold, bounds);
      observed.vouchers = vouchers;
      without.emplace_back(observed, options.checks);
    }
    checks[i].usual = without.back();
    const std::lock_guard lock(mutex);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      found[row].raise_to(without[pool.folds[row]].excess(values[row]));
    }
  });
}

Numbers without_gross_cells(std::span<const Check> cells, IndexSpan columns, RowsView rows) {
  Matrix kept(rows.rows, columns.size());
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const double cell = rows[row][columns[i]];
      kept[row][i] = cells[i].usual.excess(cell).over_usual < 1 ? cell : NAN;
    }
  }
  return {kept, columns};
}

}  // namespace

Fitted<Checks> Checks::fit(RowsView rows, IndexSpan categorical, const Pool& pool,
                           const EnsembleOptions& all_options, Context& context) {
  const CheckOptions& options = all_options.checks;
  Fitted<Checks> fit;
  std::vector<Excess> excesses(rows.rows);
  fit.model.columns_ = rows.columns;
  std::vector<Check>& checks = fit.model.checks_;
  const auto add = [&](const auto& found, const MarginBounds& bounds) {
    for (const auto& quantity : found) checks.push_back({quantity});
    learn_usual(std::span(checks).last(found.size()), bounds, rows, pool, all_options, excesses,
                context);
  };
  const std::vector<bool> is_category = column_mask(categorical, rows.columns);
  const Indices numeric = indices_where(rows.columns, [&](Index c) { return !is_category[c]; });
  std::vector<Cell> cells;
  for (Index column : numeric) cells.push_back({column});
  add(cells, {.most_deviations = options.most_deviations});

  const Indices searched = spread_indices(pool.blind_size, options.search_rows);
  const Numbers numbers = without_gross_cells(checks, numeric, gather(rows, searched));
  add(find_relations(numbers, options, context), {.least = options.least_margin});
  add(find_category_ranges(rows.slice(0, pool.blind_size), categorical, searched, numbers, options,
                           context),
      {.least = options.most_deviations});

  const double rare = std::ranges::count_if(
      std::span(excesses).first(pool.blind_size),
      [](Excess excess) { return excess.over_usual >= 1 && excess.over_all < 1; });
  const double few = std::max(options.wild_share * pool.blind_size, options.wild_rows);
  fit.model.rare_score_ = few / std::max(rare, few);
  fit.training_scores = fit.model.scores_of(excesses);
  return fit;
}

void Checks::restore() const {
  for (const Check& check : checks_) {
    std::visit([&](const auto& quantity) { quantity.require_within(columns_); }, check.quantity);
  }
}

Values Checks::scores_of(std::span<const Excess> excesses) const {
  Values scores;
  for (const auto [over_all, over_usual] : excesses) {
    scores.push_back(std::max(over_all, rare_score_ * std::min(over_usual, 1.0)));
  }
  return scores;
}

Values Checks::score_rows(RowsView rows, Context& context) const {
  std::vector<Excess> excesses(rows.rows);
  for (const Check& check : checks_) {
    std::visit(
        [&](const auto& quantity) {
          for (std::size_t row = 0; row < rows.rows; ++row) {
            excesses[row].raise_to(check.usual.excess(quantity.of(rows[row])));
          }
        },
        check.quantity);
  }
  context.poll();
  return scores_of(excesses);
}

}  // namespace outskirts::ensemble
