// Ensemble::fit, step by step.
#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/ensemble/describers.hpp"
#include "outskirts/ensemble/ensemble.hpp"
#include "outskirts/ensemble/learners.hpp"
#include "outskirts/ensemble/weighing.hpp"
#include "outskirts/labels/audit.hpp"

namespace outskirts::ensemble {

class Fitting {
 public:
  Fitting(const Table& table, const EnsembleOptions& options, Context& context)
      : table_(table), options_(options), context_(context), pool_(table, options, context) {}

  EnsembleFit run() {
    const Values held_out = fit_pool();
    fit_.training_scores = score_unpooled();
    for (std::size_t i = 0; i < pool_.size(); ++i)
      fit_.training_scores[pool_.rows[i]] = held_out[i];
    for (Channel& channel : model_.channels_) {
      for (Member& member : channel.members) member.stand_ins.clear();
    }
    return std::move(fit_);
  }

 private:
  // Returns the pool's out-of-sample scores.
  Values fit_pool() {
    const Matrix rows = gather(table_.rows, pool_.rows);
    const ColumnUses& uses = options_.uses;
    const Views views = add_lens(rows, uses.described);
    Fitted<Checks> checks =
        Checks::fit(views.of(View::kGiven), model_.lenses_[0].order.places_of(options_.categorical),
                    pool_, options_, context_);
    Described described = fit_describers(views, pool_, options_, context_);

    fit_.relevances.assign(rows.columns, 1.0 / rows.columns);
    normal_weights_ = normal_weights({});
    double left = 1 - options_.rule.checks;
    const bool learns = !pool_.labelled(Label::kFlagged).empty() && !pool_.unflagged().empty() &&
                        pool_.fold_count > 1;
    if (learns && uses.learned == uses.described) {
      left -= add_labels(views, described.bias, left);
    } else if (learns) {
      left -= add_labels(add_lens(rows, uses.learned), described.bias, left);
    }
    const bool has_labels = !surprises_.empty();
    if (sum(uses.deviation_weights) > 0) left -= add_deviations(rows, left);
    add(FittedChannel(std::move(described.members), options_.sharpness), left, 0);
    add_cleared(views);
    add_checks(std::move(checks), has_labels);
    Values held_out = model_.combined(surprises_);
    validation::level_equal_rows(rows, pool_.unflagged(), pool_.copies, model_, held_out, context_);
    return held_out;
  }

  // Returns the pool's views through it.
  Views add_lens(const Matrix& rows, const Indices& columns) {
    Lens& lens = model_.lenses_.emplace_back();
    lens.order = ColumnOrder(RowsView(rows).slice(0, pool_.blind_size), options_.categorical,
                             columns.empty() ? all_indices(rows.columns) : columns);
    Matrix arranged = lens.order.arranged(rows);
    lens.viewer = Viewer(RowsView(arranged).slice(0, pool_.blind_size),
                         lens.order.places_of(options_.categorical), options_.scale, options_.views,
                         context_);
    return lens.viewer.look_at(std::move(arranged), context_);
  }

  void add(FittedChannel fitted, double weight, std::size_t lens) {
    fitted.channel.surprise = surprise_among(fitted.scores, normal_weights_, options_.rule);
    fitted.channel.weight = weight;
    fitted.channel.lens = lens;
    add(std::move(fitted.channel), std::move(fitted.scores));
  }

  void add(Channel channel, Values scores) {
    channel.surprise.apply(scores);
    surprises_.push_back(std::move(scores));
    model_.channels_.push_back(std::move(channel));
  }

  // Rows that `scores` show to be missed outliers must not make their own kind less surprising.
  Values normal_weights(ValueSpan scores) const {
    const Indices flagged = pool_.labelled(Label::kFlagged);
    const Values believed =
        scores.empty() || flagged.empty()
            ? Values(pool_.size(), 1.0)
            : labels::audit(scores,
                            {flagged, pool_.labelled(Label::kCleared), pool_.shares, pool_.groups},
                            context_)
                  .normal_weights;
    Values weights(pool_.size());
    for (Index row : pool_.presumed_normal()) weights[row] = believed[row];
    return weights;
  }

  // These two return the part of the `available` weight that the channel takes. The `views` are
  // through the last lens.
  double add_labels(const Views& views, double bias, double available) {
    const Lens& lens = model_.lenses_.back();
    const auto look_at = [&](IndexSpan rows) {
      return lens.look_at(gather(table_.rows, rows), context_);
    };
    Learned learned = fit_learners(views, pool_, look_at, bias, options_, context_);
    if (learned.relevances.empty() || learned.members.empty()) return 0;
    const Indices sources = gather(lens.order.sources(), lens.viewer.sources());
    std::ranges::fill(fit_.relevances, 0.0);
    for (std::size_t c = 0; c < sources.size(); ++c) {
      fit_.relevances[sources[c]] += learned.relevances[c];
    }
    boosts_ = std::ranges::any_of(learned.members, [](const FittedMember& fitted) {
      return fitted.member.kind == MemberKind::kBoostedTrees;
    });
    FittedChannel labels(std::move(learned.members), 0);

    normal_weights_ = normal_weights(labels.scores);
    const RuleOptions& rule = options_.rule;
    const double randomness = randomness_of_flags(pool_, labels.scores, rule);
    add(std::move(labels), available, model_.lenses_.size() - 1);
    const double spared = sparing_by_flags(pool_, surprises_.back(), rule);
    const double unusual = std::lerp(std::lerp(rule.unusual, rule.unusual_if_spared, spared),
                                     rule.unusual_if_random, randomness);
    return model_.channels_.back().weight = available - unusual;
  }

  double add_deviations(const Matrix& rows, double available) {
    constexpr double kWholeRange = 20;  // of surprises
    const Values& all = options_.uses.deviation_weights;
    const double total = sum(all);
    const Views views =
        add_lens(rows, indices_where(all.size(), [&](Index c) { return all[c] > 0; }));
    auto [model, scores] =
        Deviations::fit(views.of(View::kGiven), gather(all, model_.lenses_.back().order.sources()),
                        normal_weights_, options_, context_);
    Member member{{MemberKind::kContext, View::kGiven}, {{std::move(model)}}};
    member.weight = 1;
    const DeviationOptions& own = options_.deviations;
    const double least =
        own.least_surprise * std::max(1 - square(std::ranges::max(all) / own.sure_weight), 0.0);
    const double weight = available * std::min(total, own.most_share);
    add({.members = {std::move(member)},
         .surprise = {{least - kWholeRange, least},
                      {least - own.steepness * kWholeRange, least},
                      1,
                      kWholeRange},
         .weight = weight,
         .lens = model_.lenses_.size() - 1},
        scores);
    add_cleared(views);
    return weight;
  }

  // To the channel that was added last.
  void add_cleared(const Views& views) {
    Values& surprises = surprises_.back();
    auto clearing = ClearedAlarms::fit(views, pool_, surprises, options_, context_);
    if (!clearing) return;
    surprises = std::move(clearing->training_scores);
    model_.channels_.back().cleared.push_back(std::move(clearing->model));
  }

  void add_checks(Fitted<Checks> checks, bool has_labels) {
    Member member{{MemberKind::kChecks, View::kGiven}, {{std::move(checks.model)}}};
    member.weight = 1;
    const Values others = model_.combined(surprises_);
    const RuleOptions& rule = options_.rule;
    const double wild = has_labels ? rule.wild_excess_if_labelled : rule.wild_excess;
    Polyline surprise =
        surprise_of_checks(checks.training_scores, others, normal_weights(others), wild, rule);
    add({{std::move(member)}, std::move(surprise), options_.rule.checks},
        std::move(checks.training_scores));
  }

  // A row goes to its fold's models if the boosted trees have seen it, or the pool holds its group.
  // The others are as new.
  Values score_unpooled() const {
    constexpr std::size_t kBlockRows = simd::kSievedRows;
    const Index unseen = pool_.fold_count, pooled = unseen + 1;
    validation::Folds folds(table_.rows.rows, unseen);
    if (pool_.has_wide_groups()) folds = pool_.table_folds;
    for (std::size_t i = 0; i < pool_.more.size() && boosts_; ++i) {
      folds[pool_.more.rows[i]] = pool_.more.folds[i];
    }
    for (Index row : pool_.rows) folds[row] = pooled;
    Values scores(folds.size());
    Progress progress(context_, "scoring", folds.size());
    for (Index fold = 0; fold <= unseen; ++fold) {
      const Indices rows =
          indices_where(folds.size(), [&](Index row) { return folds[row] == fold; });
      parallel_for(rows.size(), kBlockRows, context_, [&](std::size_t begin, std::size_t end) {
        const IndexSpan block = IndexSpan(rows).subspan(begin, end - begin);
        const Values found =
            model_.judge(gather(table_.rows, block), fold == unseen ? HeldOut() : fold, context_)
                .totals;
        for (std::size_t i = 0; i < block.size(); ++i) scores[block[i]] = found[i];
        progress.advance(block.size());
      });
    }
    return scores;
  }

  const Table& table_;
  const EnsembleOptions& options_;
  Context& context_;
  const Pool pool_;
  EnsembleFit fit_;
  Ensemble& model_ = fit_.model;
  Ensemble::Surprises surprises_;  // of the pool's rows, out of sample
  Values normal_weights_;
  bool boosts_ = false;
};

namespace {

void check(const Table& table, const ColumnUses& uses) {
  require_columns_exist(uses.described, table.rows.columns);
  require_columns_exist(uses.learned, table.rows.columns);
  require(uses.deviation_weights.empty() || uses.deviation_weights.size() == table.rows.columns,
          "Give each column a weight as a deviation, or none.");
  require_weights(uses.deviation_weights);
  require_rows(table.rows, 1);
  require_finite(table.rows, Missing::kAllow);
  for (const IndexSpan rows : {table.flagged, table.cleared}) {
    require_rows_exist(rows, table.rows.rows);
    require(std::ranges::is_sorted(rows), "The labelled rows must ascend.");
  }
  require(table.weights.empty() || table.weights.size() == table.rows.rows,
          "Give one weight per row.");
  require_weights(table.weights);
  require(table.groups.empty() || table.groups.size() == table.rows.rows,
          "Give one group per row.");
  require_rows_exist(table.groups, table.rows.rows);
}

}  // namespace

EnsembleFit Ensemble::fit(const Table& table, const EnsembleOptions& options, Context& context) {
  check(table, options.uses);
  if (std::ranges::count(table.weights, 0.0) == 0) return Fitting(table, options, context).run();

  // Rows of no weight are as if they came later.
  const auto counts = [&](Index row) { return table.weights[row] > 0; };
  const Indices kept = indices_where(table.rows.rows, counts);
  const Indices dropped = indices_where(table.rows.rows, std::not_fn(counts));
  require(!kept.empty(), "At least one weight must be above 0.");
  const auto among_kept = [&](IndexSpan rows) {
    return indices_where(kept.size(),
                         [&](Index i) { return std::ranges::binary_search(rows, kept[i]); });
  };
  Values weights;
  Indices groups;
  for (Index row : kept) {
    weights.push_back(table.weights[row]);
    if (!table.groups.empty()) groups.push_back(table.groups[row]);
  }
  EnsembleFit fit =
      Ensemble::fit({gather(table.rows, kept), among_kept(table.flagged), among_kept(table.cleared),
                     weights, validation::numbered_groups(groups)},
                    options, context);
  const Values later = fit.model.score(gather(table.rows, dropped), context);
  Values scores(table.rows.rows);
  for (std::size_t i = 0; i < kept.size(); ++i) scores[kept[i]] = fit.training_scores[i];
  for (std::size_t i = 0; i < dropped.size(); ++i) scores[dropped[i]] = later[i];
  fit.training_scores = std::move(scores);
  return fit;
}

}  // namespace outskirts::ensemble
