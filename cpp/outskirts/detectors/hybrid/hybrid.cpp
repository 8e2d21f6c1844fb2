#include "outskirts/detectors/hybrid/hybrid.hpp"

#include <algorithm>
#include <iterator>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/neighbors/distinct_rows.hpp"

namespace outskirts::detectors::hybrid {
namespace {

// The pool is a blind sample of the rows, and then flagged rows up to a quarter as many.
std::size_t sample_limit(std::size_t columns) {
  return std::clamp<std::size_t>((std::size_t{1} << 22) / columns, 4096, 32'768);
}

Indices pool_rows(const Indices& sample, IndexSpan flagged, std::size_t most, Random& random) {
  Indices missing, pool = sample;
  std::set_difference(flagged.begin(), flagged.end(), sample.begin(), sample.end(),
                      std::back_inserter(missing));
  for (Index i : random.sample(missing.size(), most)) pool.push_back(missing[i]);
  return pool;
}

void append(MemberScores& all, MemberScores more) {
  std::move(more.begin(), more.end(), std::back_inserter(all));
}

Values totals_of(std::span<const Values> parts) {
  Values totals(parts[0].size());
  for (const Values& part : parts) {
    for (std::size_t row = 0; row < totals.size(); ++row) totals[row] += part[row];
  }
  return totals;
}

Values unusualness_of(std::span<const Values> parts) {
  return totals_of(parts.first(std::size(UnsupervisedMembers::kMembers)));
}

}  // namespace

HybridFit Hybrid::fit(const features::Preparation& preparation, RowsView rows, IndexSpan flagged,
                      std::uint64_t seed, Context& context) {
  require_rows(rows, 1);
  preparation.check(rows);
  require_rows_exist(flagged, rows.rows);
  require(std::ranges::adjacent_find(flagged, std::greater_equal()) == flagged.end(),
          "The flagged rows must ascend.");
  const Indices sources = preparation.sources();
  const std::size_t limit = sample_limit(sources.size());
  Random random(seed);
  const Indices sample = random.sample(rows.rows, limit);
  const Indices picks = pool_rows(sample, flagged, limit / 4, random);
  const Matrix prepared = preparation.transform(gather(rows, picks));

  HybridFit fit;
  Hybrid& model = fit.model;
  Pool pool{.views = {}, .flagged = {}, .unflagged = {}, .influences = {}, .seed = random.bits()};
  model.viewer_ =
      Viewer(preparation, RowsView(prepared).slice(0, sample.size()), pool.influences, context);
  pool.influences.resize(picks.size());
  pool.views = model.viewer_.look_at(prepared, context);
  for (Index i = 0; i < picks.size(); ++i) {
    (std::ranges::binary_search(flagged, picks[i]) ? pool.flagged : pool.unflagged).push_back(i);
  }
  // Where every row is flagged, the flags tell no row from another.
  if (pool.unflagged.empty()) pool.unflagged.swap(pool.flagged);

  MemberScores scores = model.unsupervised_.fit(pool, context);
  fit.relevances.assign(rows.columns, pool.flagged.empty() ? 1.0 / rows.columns : 0);
  Values row_weights(picks.size(), 1.0);
  if (!pool.flagged.empty()) {
    Values relevances;
    append(scores, model.supervised_.emplace_back().fit(pool, relevances, context));
    for (std::size_t c = 0; c < sources.size(); ++c) fit.relevances[sources[c]] += relevances[c];
    const double odds = static_cast<double>(flagged.size()) / (rows.rows - flagged.size());
    for (Index i : pool.flagged)
      row_weights[i] = odds * pool.unflagged.size() / pool.flagged.size();
  }
  model.blend_ = Blend(model.members(), scores, pool.flagged, row_weights, context);

  MemberScores parts = model.blend_.parts(model.members(), std::move(scores));
  if (!pool.flagged.empty()) {
    model.lift_ = NoveltyLift(totals_of(parts), unusualness_of(parts), pool.flagged, context);
  }

  fit.training_scores =
      picks.size() < rows.rows ? preparation.score(model, rows, context) : Values(rows.rows);
  Values held_out = totals_of(model.with_lift(std::move(parts)));
  neighbors::equalise_copies(prepared, pool.unflagged, model, held_out, context);
  for (std::size_t i = 0; i < picks.size(); ++i) fit.training_scores[picks[i]] = held_out[i];
  return fit;
}

std::vector<Member> Hybrid::members() const {
  std::vector<Member> all;
  std::ranges::copy(UnsupervisedMembers::kMembers, std::back_inserter(all));
  if (!supervised_.empty()) std::ranges::copy(SupervisedMembers::kMembers, std::back_inserter(all));
  return all;
}

std::vector<const char*> Hybrid::part_names() const {
  std::vector<const char*> names;
  for (const Member& member : members()) names.push_back(member.name);
  if (!supervised_.empty()) names.push_back("novelty_lift");
  return names;
}

MemberScores Hybrid::with_lift(MemberScores parts) const {
  if (!supervised_.empty()) parts.push_back(lift_.lifts(totals_of(parts), unusualness_of(parts)));
  return parts;
}

void Hybrid::restore() const {
  require(supervised_.size() <= 1 && blend_.size() == members().size(),
          "The detector's members disagree in number.");
}

MemberScores Hybrid::contributions(RowsView rows, Context& context) const {
  const Views views = viewer_.look_at(rows, context);
  MemberScores scores = unsupervised_.score(views, context);
  for (const SupervisedMembers& group : supervised_) append(scores, group.score(views, context));
  return with_lift(blend_.parts(members(), std::move(scores)));
}

Values Hybrid::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  parallel_for(rows.rows, 512, context, [&](std::size_t begin, std::size_t end) {
    std::ranges::copy(totals_of(contributions(rows.slice(begin, end), context)), &scores[begin]);
    progress.advance(end - begin);
  });
  return scores;
}

}  // namespace outskirts::detectors::hybrid
