#include "outskirts/ensemble/describers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/ensemble/weighing.hpp"
#include "outskirts/validation/cross_fit.hpp"

namespace outskirts::ensemble {
namespace {

constexpr std::size_t kStretchRows = 2048;
constexpr double kMostStretch = 2;

class Describing {
 public:
  Describing(const Views& views, const Pool& pool, const EnsembleOptions& options, Context& context)
      : views_(views), pool_(pool), options_(options), context_(context) {}

  // Nothing, if the member does not suit the table.
  std::optional<FittedMember> fit(const Design& design) const {
    switch (design.kind) {
      case MemberKind::kIsolation:
        return isolation(design);
      case MemberKind::kDistance:
        return distance(design, pool_.presumed_normal(), options_.distance);
      case MemberKind::kLocalDistance:
        return distance(design, pool_.presumed_normal(), options_.local_distance);
      case MemberKind::kNeighbours:
        return neighbours(design);
      default:
        require(design.kind == MemberKind::kMixture, "That member is no describer.");
        return mixture(design);
    }
  }

 private:
  // For each fold, how much farther its rows would lie, had they had no say in the whitening.
  Values stretches() const {
    const Matrix rows = views_.of(View::kWhitened);
    const Indices sample = spread_indices(pool_.blind_size, kStretchRows);
    const auto whitening_of = [&](IndexSpan picks) {
      return features::Whitening(gather(rows, picks), Values(rows.columns),
                                 options_.views.whitening, context_);
    };
    const auto length_of = [&](IndexSpan picks, const features::Whitening& whitening) {
      return quantile(features::lengths_of(whitening.apply(gather(rows, picks), context_)), 0.5);
    };
    const features::Whitening whole = whitening_of(sample);
    Values by_fold(pool_.fold_count, 1.0);
    for (std::size_t fold = 0; fold < by_fold.size(); ++fold) {
      Indices own, others;
      for (Index row : sample) (pool_.folds[row] == fold ? own : others).push_back(row);
      if (own.empty() || others.size() < own.size()) continue;
      const double seen = length_of(own, whole), unseen = length_of(own, whitening_of(others));
      if (seen > 0) by_fold[fold] = std::clamp(unseen / seen, 1.0, kMostStretch);
    }
    return by_fold;
  }

  // A member's scale goes by its `own` scores, so that groups do not tilt the members' balance.
  FittedMember by_stand_ins(Member member, Values own, Values held_out) const {
    FittedMember fitted(std::move(member), std::move(own), pool_, options_);
    fitted.scores = fitted.member.scaled(std::move(held_out));
    return fitted;
  }

  // `fit` takes the rows to learn from and a seed, and leaves a row's copies out of its score.
  // Wider groups take a stand-in for each fold.
  template <class Fit>
  FittedMember held_out(const Design& design, IndexSpan usable, Fit fit) const {
    Member member{design, {}};
    auto [whole, own] = fit(usable, seed_for(design.kind, options_.seed));
    member.parts.push_back({std::move(whole)});
    if (!pool_.has_wide_groups()) return {std::move(member), std::move(own), pool_, options_};
    const auto score_fold = [&](const validation::Split& split) {
      Indices others;
      std::ranges::set_intersection(usable, split.training, std::back_inserter(others));
      auto [model, scores] =
          fit(others.empty() ? usable : others, seed_for(design.kind, options_.seed, split.fold));
      member.stand_ins.push_back({std::move(model)});
      return gather(scores, split.held_out);
    };
    Values scores = validation::cross_fit(pool_.folds, score_fold, context_);
    if (design.shape == Shape::kDistance && design.view == View::kRanksAndWhitened) {
      const Values factors = stretches();
      for (std::size_t row = 0; row < scores.size(); ++row)
        scores[row] *= factors[pool_.folds[row]];
    }
    return by_stand_ins(std::move(member), std::move(own), std::move(scores));
  }

  FittedMember isolation(const Design& design) const {
    const Matrix rows = views_.of(design.view);
    return held_out(design, pool_.presumed_normal(), [&](IndexSpan usable, std::uint64_t seed) {
      forest::IsolationOptions options = options_.isolation;
      options.seed = seed;
      return forest::IsolationForest::fit(rows, usable, pool_.copies, options, context_);
    });
  }

  FittedMember distance(const Design& design, IndexSpan all_usable,
                        const neighbors::SampledDistanceOptions& options) const {
    const Matrix rows = views_.of(design.view);
    return held_out(design, all_usable, [&](IndexSpan usable, std::uint64_t seed) {
      auto fitted =
          neighbors::SampledDistance::fit(rows, usable, pool_.copies, options, seed, context_);
      // A training row helped to set the columns' scales, so it lies nearer than a new row would,
      // by about one part in the number of rows. With many columns, that is enough to add false
      // alarms.
      for (double& score : fitted.training_scores) score *= 1 + 1.0 / pool_.blind_size;
      return fitted;
    });
  }

  FittedMember neighbours(const Design& design) const {
    neighbors::SampledDistanceOptions options = options_.neighbours;
    options.most_rows = std::clamp(options_.neighbour_cells / views_.in_place(design.view).columns,
                                   options_.least_neighbours, options.most_rows);
    return distance(design, pool_.labelled(Label::kCleared), options);
  }

  // One model for each of the `folds`, fitted without it; none if the rows are too few.
  std::vector<Part> mixtures(const Design& design, const validation::Folds& folds) const {
    const MixtureMemberOptions& own = options_.mixture;
    const std::uint64_t seed = seed_for(design.kind, options_.seed);
    const Indices cleared = pool_.labelled(Label::kCleared);
    const Indices drawn = gather(cleared, Random(seed).sample(cleared.size(), own.most_rows));
    std::vector<Indices> training(pool_.fold_count);
    for (std::size_t fold = 0; fold < training.size(); ++fold) {
      std::ranges::copy_if(drawn, std::back_inserter(training[fold]),
                           [&](Index row) { return folds[row] != fold; });
    }
    const std::size_t columns = views_.in_place(design.view).columns;
    const std::size_t rows = std::ranges::min(training, {}, &Indices::size).size();
    const std::size_t components =
        std::min({own.most_components, own.most_cells / (columns * columns),
                  rows / (own.rows_per_column * (columns + 1))});
    std::vector<Part> parts(components > 0 ? training.size() : 0);
    parallel_for(parts.size(), 1, context_, [&](std::size_t fold, std::size_t) {
      const detectors::MixtureOptions options{.components = components,
                                              .least_share = 0,
                                              .fixed_ridge = {},
                                              .starts = 1,
                                              .most_steps = own.steps,
                                              .seed = seed + fold};
      parts[fold].model =
          detectors::GaussianMixture::fit(views_.of(design.view, training[fold]), options, context_)
              .model;
    });
    return parts;
  }

  std::optional<FittedMember> mixture(const Design& design) const {
    Member member{design, mixtures(design, pool_.folds)};
    if (member.parts.empty()) return std::nullopt;
    Values scores = member.held_out_raw_scores(views_, pool_.folds, context_);
    if (!pool_.has_wide_groups())
      return FittedMember(std::move(member), std::move(scores), pool_, options_);
    const validation::Folds mixed =
        validation::stratified_folds(pool_.copies, {}, pool_.fold_count, options_.seed);
    member.stand_ins = std::exchange(member.parts, mixtures(design, mixed));
    if (member.parts.empty()) return std::nullopt;
    Values own = member.held_out_raw_scores(views_, mixed, context_);
    return by_stand_ins(std::move(member), std::move(own), std::move(scores));
  }

  const Views& views_;
  const Pool& pool_;
  const EnsembleOptions& options_;
  Context& context_;
};

}  // namespace

Described fit_describers(const Views& views, const Pool& pool, const EnsembleOptions& options,
                         Context& context) {
  Progress progress(context, "describing the rows", options.describers.size());
  // Unlike the members' scores, these do not depend on which rows are flagged.
  const Values lengths = features::lengths_of(views.of(View::kWhitened));
  const Describing describing(views, pool, options, context);
  Described described{{}, review_bias(pool, lengths, options.weighing)};
  const double trust = trust_as_normal(pool, described.bias, options.weighing);
  for (const Describer& describer : options.describers) {
    progress.advance();
    const double weight = std::lerp(describer.mixed, describer.normal, trust);
    if (weight < options.weighing.least_weight) continue;
    if (std::optional<FittedMember> fitted = describing.fit(describer)) {
      fitted->member.weight = weight;
      described.members.push_back(std::move(*fitted));
    }
  }
  require(!described.members.empty(), "No describer in the list suits these rows and labels.");
  return described;
}

}  // namespace outskirts::ensemble
