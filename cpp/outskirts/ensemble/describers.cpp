#include "outskirts/ensemble/describers.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/ensemble/weighing.hpp"

namespace outskirts::ensemble {
namespace {

class Describing {
 public:
  Describing(const Views& views, const Pool& pool, ValueSpan influences,
             const EnsembleOptions& options, Context& context)
      : views_(views), pool_(pool), influences_(influences), options_(options), context_(context) {}

  // Nothing, if the member does not suit the table.
  std::optional<FittedMember> fit(MemberKind kind) const {
    const Indices cleared = pool_.labelled(Label::kCleared);
    switch (kind) {
      case MemberKind::kIsolation:
        return isolation();
      case MemberKind::kDistance:
        return distance(kind, View::kCompressed, Shape::kBroadDistance, pool_.presumed_normal(),
                        options_.distance);
      case MemberKind::kMahalanobis:
        return mahalanobis();
      case MemberKind::kNeighbours:
        return neighbours(cleared);
      default:
        require(kind == MemberKind::kMixture, "That member is no describer.");
        return mixture(cleared);
    }
  }

 private:
  std::uint64_t seed_for(MemberKind kind) const {
    return Random(options_.seed, static_cast<std::uint64_t>(kind)).bits();
  }

  FittedMember isolation() const {
    const View view = View::kRanksAndWhitened;
    forest::IsolationOptions options = options_.isolation;
    options.seed = seed_for(MemberKind::kIsolation);
    auto [model, scores] = forest::IsolationForest::fit(views_.of(view), pool_.presumed_normal(),
                                                        pool_.groups, options, context_);
    return {
        {MemberKind::kIsolation, view, {{std::move(model)}}}, std::move(scores), pool_, options_};
  }

  FittedMember distance(MemberKind kind, View view, Shape shape, IndexSpan usable,
                        const neighbors::SampledDistanceOptions& options) const {
    auto [model, scores] = neighbors::SampledDistance::fit(views_.of(view), usable, pool_.groups,
                                                           options, seed_for(kind), context_);
    return {{kind, view, {{std::move(model)}}, shape}, std::move(scores), pool_, options_};
  }

  FittedMember neighbours(const Indices& cleared) const {
    const View view = View::kCompressedAndRanks;
    neighbors::SampledDistanceOptions options = options_.neighbours;
    options.most_rows = std::clamp(options_.neighbour_cells / views_.of(view, {}).columns,
                                   options_.least_neighbours, options.most_rows);
    return distance(MemberKind::kNeighbours, view, Shape::kFineDistance, cleared, options);
  }

  FittedMember mahalanobis() const {
    Values of_groups(pool_.size()), lengths(pool_.size());
    for (std::size_t i = 0; i < influences_.size(); ++i)
      of_groups[pool_.groups[i]] += influences_[i];
    const Matrix rows = views_.of(View::kWhitened);
    for (std::size_t i = 0; i < rows.rows; ++i) {
      lengths[i] = features::whitened_length({rows[i], rows.columns}, of_groups[pool_.groups[i]]);
    }
    return {{MemberKind::kMahalanobis, View::kWhitened, {{Length()}}, Shape::kBroadDistance},
            std::move(lengths),
            pool_,
            options_};
  }

  std::optional<FittedMember> mixture(const Indices& cleared) const {
    const MixtureMemberOptions& own = options_.mixture;
    Member member{MemberKind::kMixture, View::kCompressed, std::vector<Part>(pool_.fold_count),
                  Shape::kFineDistance};
    const Indices drawn =
        gather(cleared, Random(seed_for(member.kind)).sample(cleared.size(), own.most_rows));
    std::vector<Indices> training(pool_.fold_count);
    for (std::size_t fold = 0; fold < training.size(); ++fold) {
      std::ranges::copy_if(drawn, std::back_inserter(training[fold]),
                           [&](Index row) { return pool_.folds[row] != fold; });
    }
    const std::size_t columns = views_.of(member.view, {}).columns;
    const std::size_t rows = std::ranges::min(training, {}, &Indices::size).size();
    const std::size_t components =
        std::min({own.most_components, own.most_cells / (columns * columns),
                  rows / (own.rows_per_column * (columns + 1))});
    if (components == 0) return std::nullopt;
    parallel_for(training.size(), 1, context_, [&](std::size_t fold, std::size_t) {
      const detectors::MixtureOptions options{.components = components,
                                              .least_share = 0,
                                              .fixed_ridge = {},
                                              .starts = 1,
                                              .most_steps = own.steps,
                                              .seed = seed_for(member.kind) + fold};
      member.parts[fold].model =
          detectors::GaussianMixture::fit(views_.of(member.view, training[fold]), options, context_)
              .model;
    });
    Values scores = member.held_out_raw_scores(views_, pool_, context_);
    return FittedMember(std::move(member), std::move(scores), pool_, options_);
  }

  const Views& views_;
  const Pool& pool_;
  ValueSpan influences_;
  const EnsembleOptions& options_;
  Context& context_;
};

}  // namespace

Described fit_describers(const Views& views, const Pool& pool, ValueSpan influences,
                         const EnsembleOptions& options, Context& context) {
  Progress progress(context, "describing the rows", options.describers.size());
  const Describing describing(views, pool, influences, options, context);
  // Unlike the other members, this one does not depend on which rows are flagged.
  FittedMember lengths = *describing.fit(MemberKind::kMahalanobis);
  Described described{{}, review_bias(pool, lengths.scores, options.weighing)};
  const double trust = trust_as_normal(pool, described.bias, options.weighing);
  for (const Describer& describer : options.describers) {
    progress.advance();
    const double weight = std::lerp(describer.mixed, describer.normal, trust);
    if (weight < options.weighing.least_weight) continue;
    if (std::optional<FittedMember> fitted = describing.fit(describer.kind)) {
      fitted->member.weight = weight;
      described.members.push_back(std::move(*fitted));
    }
  }
  if (described.members.empty()) {
    lengths.member.weight = 1;
    described.members.push_back(std::move(lengths));
  }
  return described;
}

}  // namespace outskirts::ensemble
