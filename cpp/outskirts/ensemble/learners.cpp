#include "outskirts/ensemble/learners.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/free_memory.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/ensemble/lesson.hpp"
#include "outskirts/ensemble/weighing.hpp"

namespace outskirts::ensemble {
namespace {

constexpr std::size_t kChunkRows = 4096;
// Enough to place a histogram's cuts, and to find the level at which a model scores.
constexpr std::size_t kCutRows = 8192, kLevelRows = 512;

class Teacher {
 public:
  Teacher(const Views& views, const Pool& pool, const TableViewer& look_at,
          const EnsembleOptions& options, Context& context)
      : lessons(pool.fold_count),
        views_(views),
        pool_(pool),
        look_at_(look_at),
        options_(options),
        context_(context) {
    for_each_fold([&](std::size_t fold) {
      lessons[fold] = Lesson(views, pool, fold, options.lesson,
                             seed_for(MemberKind::kSmallTrees, options.seed, fold), context);
    });
  }

  FittedMember teach(const Design& design) {
    Member member{design, std::vector<Part>(pool_.fold_count)};
    if (member.kind == MemberKind::kBoostedTrees) bin_rows(member.view);
    for_each_fold([&](std::size_t fold) {
      if (lessons[fold].has_both_kinds()) member.parts[fold] = part(member, fold);
    });
    binned_.reset();
    Values raw = member.held_out_raw_scores(views_, pool_.folds, context_);
    return {std::move(member), std::move(raw), pool_, options_};
  }

  std::vector<Lesson> lessons;
  double plenty = 0;

 private:
  template <class Task>
  void for_each_fold(Task task) const {
    parallel_for(pool_.fold_count, 1, context_, [&](std::size_t fold, std::size_t) { task(fold); });
  }

  Part part(const Member& member, std::size_t fold) const {
    const Lesson& lesson = lessons[fold];
    const std::uint64_t seed = seed_for(member.kind, options_.seed, fold);
    switch (member.kind) {
      case MemberKind::kSmallTrees:
        return {lesson.small_trees};
      case MemberKind::kDeepTrees:
        return {grow(member.view, lesson.rows, options_.deep_trees, seed)};
      case MemberKind::kClearedTrees:
        return {grow(member.view, reviewed_rows(lesson, seed), options_.cleared_trees, seed)};
      case MemberKind::kBoostedTrees:
        return {boost(fold, seed)};
      default:
        return focused_part(member, lesson, seed);
    }
  }

  forest::ExtraTrees grow(View view, const Indices& rows, forest::ExtraTreesOptions options,
                          std::uint64_t seed) const {
    options.seed = seed;
    const Indices flagged = indices_where(
        rows.size(), [&](Index i) { return pool_.labels[rows[i]] == Label::kFlagged; });
    return forest::ExtraTrees::fit(views_.in_place(view), rows, flagged, options, context_).model;
  }

  Indices reviewed_rows(const Lesson& lesson, std::uint64_t seed) const {
    Indices labelled, unlabelled;
    for (Index row : lesson.rows) {
      (pool_.labels[row] == Label::kNone ? unlabelled : labelled).push_back(row);
    }
    const std::size_t added = std::ceil(options_.unlabelled_among_cleared * labelled.size());
    for (Index i : Random(seed).sample(unlabelled.size(), added)) labelled.push_back(unlabelled[i]);
    return labelled;
  }

  // The pool's rows, and then its further ones.
  void bin_rows(View view) {
    if (pool_.more.size() > 0) release_free_memory();
    binned_.emplace(views_.of(view, spread_indices(pool_.size(), kCutRows)),
                    pool_.size() + pool_.more.size(), context_);
    binned_->append(views_.in_place(view), context_);
    for (IndexSpan rest = pool_.more.rows; !rest.empty();) {
      const IndexSpan chunk = rest.first(std::min(rest.size(), kChunkRows));
      binned_->append(look_at_(chunk).in_place(view), context_);
      rest = rest.subspan(chunk.size());
    }
  }

  forest::BoostedTrees boost(std::size_t fold, std::uint64_t seed) const {
    Indices flagged, others;
    Index position = 0;
    for (const Draw* draw : {static_cast<const Draw*>(&pool_), &pool_.more}) {
      for (std::size_t i = 0; i < draw->size(); ++i, ++position) {
        if (draw->folds[i] == fold) continue;
        (draw->labels[i] == Label::kFlagged ? flagged : others).push_back(position);
      }
    }
    const BoostedMemberOptions& own = options_.boosted_trees;
    forest::BoostingOptions boosting = own.scarce;
    boosting.trees = std::lerp(boosting.trees, own.plentiful_trees, plenty);
    boosting.most_leaves = std::lerp(boosting.most_leaves, own.plentiful_leaves, plenty);
    boosting.cuts_tried = std::lerp(boosting.cuts_tried, own.plentiful_cuts, plenty);
    boosting.seed = seed;
    return forest::BoostedTrees::fit(*binned_, flagged, others, boosting, context_);
  }

  Part focused_part(const Member& member, const Lesson& lesson, std::uint64_t seed) const {
    const Matrix rows =
        gather_rows(lesson.focus.apply(views_.in_place(member.view)).view(), lesson.rows);
    Part part{.model = {}, .focus = lesson.focus};
    if (member.kind == MemberKind::kSvdd) {
      part.model = sphere(rows, lesson.weights, seed);
    } else if (member.kind == MemberKind::kNearness) {
      part.model = Nearness(rows, lesson.weights, options_.nearness, seed);
    } else if (member.kind == MemberKind::kRelevantDistance) {
      const Matrix drawn = gather(
          rows, Random(seed).weighted(lesson.weights.normal, options_.relevant_distance.most_rows));
      part.model =
          neighbors::SampledDistance::fit(drawn, all_indices(drawn.rows), all_indices(drawn.rows),
                                          options_.relevant_distance, seed, context_)
              .model;
      return part;
    } else {
      require(member.kind == MemberKind::kDiscriminant, "That member is no learner.");
      part.model = Discriminant(rows, lesson.weights, options_.discriminant, context_);
    }
    const Matrix sample = views_.of(member.view, spread_indices(pool_.blind_size, kLevelRows));
    part.standard = Standard::of(part.score(sample, context_));
    return part;
  }

  detectors::Svdd sphere(RowsView rows, const detectors::ExampleWeights& weights,
                         std::uint64_t seed) const {
    const SvddMemberOptions& own = options_.svdd;
    Random random(seed);
    detectors::ExampleWeights drawn{Values(rows.rows), Values(rows.rows)};
    for (Index row : random.weighted(weights.normal, own.normal_rows)) ++drawn.normal[row];
    for (Index row : random.weighted(weights.outlier, own.flagged_rows)) ++drawn.outlier[row];
    const Indices picks = indices_where(
        rows.rows, [&](Index row) { return drawn.normal[row] + drawn.outlier[row] > 0; });
    const detectors::SvddOptions options{
        .kernel = {.gamma = own.gamma_factor * pairwise::default_gamma(rows)},
        .nu = own.nu,
        .outlier_nu = own.outlier_nu,
        .cost = {},
        .margin = own.margin,
        .solver = {.tolerance = own.tolerance}};
    return detectors::Svdd::fit(gather(rows, picks),
                                {gather(drawn.normal, picks), gather(drawn.outlier, picks)},
                                options, context_)
        .model;
  }

  const Views& views_;
  const Pool& pool_;
  const TableViewer& look_at_;
  const EnsembleOptions& options_;
  Context& context_;
  std::optional<forest::BinnedRows> binned_;
};

Values mean_relevances(const std::vector<Lesson>& lessons) {
  const double count = std::ranges::count_if(lessons, &Lesson::has_both_kinds);
  Values means;
  for (const Lesson& lesson : lessons) {
    means.resize(std::max(means.size(), lesson.relevances.size()));
    for (std::size_t c = 0; c < lesson.relevances.size(); ++c)
      means[c] += lesson.relevances[c] / count;
  }
  return means;
}

}  // namespace

Learned fit_learners(const Views& views, const Pool& pool, const TableViewer& look_at, double bias,
                     const EnsembleOptions& options, Context& context) {
  Progress progress(context, "learning from the labels", options.learners.size() + 1);
  const WeighingOptions& weighing = options.weighing;
  Teacher teacher(views, pool, look_at, options, context);
  const FittedMember small_trees = teacher.teach(LessonOptions::kDesign);
  const double precision = precision_of_flags(pool, small_trees.scores);
  const double flags = pool.count_of(Label::kFlagged), good_flags = flags * square(precision);
  teacher.plenty = good_flags / (good_flags + weighing.plentiful_flags);
  const double clean =
      std::pow(precision, weighing.clean_power) * flags / (flags + weighing.clean_flags);
  bias = std::max(bias, review_bias(pool, small_trees.scores, weighing));
  Learned learned{{}, mean_relevances(teacher.lessons)};
  std::vector<bool> is_kept;
  for (const Learner& learner : options.learners) {
    progress.advance();
    const double weight =
        std::lerp(std::lerp(learner.noisy, learner.clean, clean), learner.reviewed, bias);
    if (weight < weighing.least_weight && !learner.is_kept) continue;
    is_kept.push_back(learner.is_kept);
    const bool is_taught = learner.kind == MemberKind::kSmallTrees;
    learned.members.push_back(is_taught ? small_trees : teacher.teach(learner));
    learned.members.back().member.weight = weight;
  }
  learn_weights(learned.members, pool, bias, weighing, context);
  for (std::size_t m = 0; m < is_kept.size(); ++m) {
    double& weight = learned.members[m].member.weight;
    if (is_kept[m]) weight = std::max(weight, weighing.least_weight);
  }
  std::erase_if(learned.members, [&](const FittedMember& fitted) {
    return fitted.member.weight < weighing.least_weight;
  });
  return learned;
}

}  // namespace outskirts::ensemble
