#include "outskirts/ensemble/cleared_alarms.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/ensemble/weighing.hpp"

namespace outskirts::ensemble {
namespace {

constexpr std::size_t kSamples = 32, kBlockRows = 256;

}  // namespace

std::optional<Fitted<ClearedAlarms>> ClearedAlarms::fit(const Views& views, const Pool& pool,
                                                        Values surprises,
                                                        const EnsembleOptions& all_options,
                                                        Context& context) {
  const ClearingOptions& options = all_options.clearing;
  const std::uint64_t seed = all_options.seed;
  const Indices cleared = pool.labelled(Label::kCleared);
  // Copies vouch as one.
  std::vector<bool> is_taken(pool.size());
  Indices alarms;
  for (Index row : cleared) {
    if (surprises[row] < options.least_surprise || is_taken[pool.copies[row]]) continue;
    is_taken[pool.copies[row]] = true;
    alarms.push_back(row);
  }
  if (alarms.empty()) return std::nullopt;
  alarms = gather(alarms, Random(seed).sample(alarms.size(), options.most_rows));

  const Matrix rows = views.of(View::kCompressed);
  Fitted<ClearedAlarms> fit;
  ClearedAlarms& model = fit.model;
  auto [bulk, to_bulk] =
      neighbors::SampledDistance::fit(rows, pool.presumed_normal(), pool.groups, {}, seed, context);
  model.cleared_ = neighbors::RowSamples(rows, alarms, kSamples);
  model.bulk_ = std::move(bulk);
  model.needed_ = vouchers_needed(pool, all_options.weighing);
  model.farthest_ = quantile(gather(to_bulk, pool.blind()), options.farthest_quantile);
  model.like_share_ = options.like_share;
  model.kept_surprise_ = options.kept_surprise;
  model.restore();
  fit.training_scores = model.lowered(rows, std::move(surprises), to_bulk,
                                      {gather(pool.groups, alarms), pool.groups}, context);
  return fit;
}

void ClearedAlarms::restore() const {
  require(needed_ >= 1 && needed_ <= cleared_.count(), "More rows must vouch than can.");
}

void ClearedAlarms::lower(const Views& views, Values& surprises, Context& context) const {
  const Indices picks =
      indices_where(views.rows(), [&](Index row) { return surprises[row] > kept_surprise_; });
  const ColumnMatrix picked = gather_by_column(views.in_place(View::kCompressed), picks);
  const GridView rows = picked.view();
  const Values found =
      lowered(rows, gather(surprises, picks), bulk_.score_grid(rows, context), {}, context);
  for (std::size_t i = 0; i < picks.size(); ++i) surprises[picks[i]] = found[i];
}

Values ClearedAlarms::lowered(GridView rows, Values surprises, ValueSpan to_bulk,
                              const neighbors::Exclusion& exclusion, Context& context) const {
  parallel_for(rows.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    const std::vector<float> squares =
        cleared_.nearest(rows.slice(begin, end), exclusion.slice(begin, end));
    for (std::size_t row = begin; row < end; ++row) {
      const double reach = std::min(to_bulk[row], farthest_);
      double vouchers = 0;
      for (float gap :
           std::span(squares).subspan((row - begin) * cleared_.count(), cleared_.count())) {
        if (gap < square(reach))
          vouchers += std::min((1 - std::sqrt(gap) / reach) / (1 - like_share_), 1.0);
      }
      surprises[row] -=
          std::min(vouchers / needed_, 1.0) * std::max(surprises[row] - kept_surprise_, 0.0);
    }
  });
  return surprises;
}

}  // namespace outskirts::ensemble
