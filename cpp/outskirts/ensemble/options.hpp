// Every choice that the default detector makes. docs/methods/detector.md explains the whole.
//
// The defaults were chosen on the benchmark's development sets. A fitted ensemble keeps what it
// needs of them, so changing one changes no saved model.
#pragma once

#include <vector>

#include "outskirts/ensemble/design.hpp"
#include "outskirts/features/whitening.hpp"
#include "outskirts/forest/boosted_trees.hpp"
#include "outskirts/forest/extra_trees.hpp"
#include "outskirts/forest/isolation_forest.hpp"
#include "outskirts/neighbors/sampled_distance.hpp"

namespace outskirts::ensemble {

// A member that learns from the labels, and its weight under three kinds of labelling. Real
// labels lie between them.
struct Learner : Design {
  double noisy;          // few flags, or many wrong or missing ones
  double clean;          // many flags, which the rows' cells explain almost fully
  double reviewed;       // verdicts on the top of some ranking
  bool is_kept = false;  // at the least weight, where it would be dropped
};

// A member that describes the rows that are not flagged, and its weight under two conditions.
struct Describer : Design {
  double mixed;   // outliers may hide among those rows
  double normal;  // they are known to be normal
};

struct PoolOptions {
  // The members learn from a sample that takes no notice of labels. It holds this many encoded
  // cells, within these numbers of rows.
  std::size_t cells = 1 << 22, least_rows = 4096, most_rows = 32'768;
  // Flagged rows are added up to this share of that limit, and so are cleared ones.
  double labelled_share = 0.25;
  // The boosted trees take one byte for a cell, and learn from this many times as many rows.
  double boosting_factor = 6;
  // A weight repeats its row. The lightest row counts once, unless that would make the pool this
  // many times the table.
  double most_repeats = 4;
  std::size_t folds = 4;
};

struct ViewOptions {
  double straight_deviations = 2.5;  // compression leaves cells much as they are up to here
  std::size_t rank_knots = 64;       // per column; ranks are interpolated between them
  // Whitening adds noise of this variance to the 0/1 columns of categories and blanks, and makes
  // any other column's up to 1. So a rare one lies about as far out as a normal value that rare.
  double indicator_noise = 0.25;
  features::WhiteningOptions whitening;
};

// The small trees are grown first in each fold. Their out-of-bag votes say which labels to doubt,
// and their gains which columns matter, for the learners that are no trees.
struct LessonOptions {
  static constexpr Design kDesign{MemberKind::kSmallTrees, View::kRanksAndWhitened};
  forest::ExtraTreesOptions small_trees{.trees = 64, .column_share = 0.4, .least_leaf_rows = 10};
  double most_leaf_share = 0.05;  // of the rows: it lowers least_leaf_rows in small tables
  // A tree has the square root of the flags as leaves, within these bounds.
  std::size_t least_leaves = 12, most_leaves = 48;
  double flag_doubt_power = 4;  // a flag weighs its row's rank, from 0 to 1, to this power
  double doubted_share = 0.1;   // other rows lose weight in this top share of the votes
  double least_weight = 0.02;
  // Where verdicts are few, the cleared rows together weigh as much as the unlabelled ones, but
  // none more than this share of those.
  double most_cleared_weight = 0.03;
  std::size_t most_columns = 24;  // the most relevant, each stretched by √relevance
};

struct SvddMemberOptions {
  std::size_t normal_rows = 192, flagged_rows = 96;  // drawn in each fold
  double gamma_factor = 0.7;                         // times the usual gamma
  double nu = 0.2, outlier_nu = 0.5, margin = 10, tolerance = 1e-3;
};

struct NearnessOptions {
  std::size_t sample_rows = 16;  // at most, in each of 16 samples of each kind of row
  double flagged_share = 0.25;   // a sample holds at most this share of the flags, or two
  double softening = 0.02;       // added to squared distances, in total variances
  // How much more it counts to be far from normal rows than near flagged ones.
  double remoteness = 1.2;
};

struct DiscriminantOptions {
  // The flagged rows' covariance starts as the others', worth this many rows and one per column.
  double prior_rows = 20;
  double ridge = 0.02;  // in mean variances
};

// The boosted trees go from the first options to the second as the labels become plentiful.
struct BoostedMemberOptions {
  forest::BoostingOptions scarce{
      .trees = 50, .learning_rate = 0.15, .most_leaves = 3, .cuts_tried = 2};
  std::size_t plentiful_trees = 170, plentiful_leaves = 16, plentiful_cuts = 10;
};

struct MixtureMemberOptions {
  std::size_t most_components = 8;
  std::size_t rows_per_column = 4;  // that a component needs
  std::size_t most_rows = 4096, steps = 8;
  std::size_t most_cells = 8192;  // in all its covariances; over 90 columns, there is no mixture
};

// How the weights follow the labels.
struct WeighingOptions {
  // The flags' precision is the share of flagged rows at the top of the small trees' ranking. Flags
  // are half way to plentiful at this many, times its square.
  double plentiful_flags = 30;
  // They are as clean as the precision to this power, or half that with this few of them.
  double clean_power = 3.5, clean_flags = 10;
  // Labelled rows came from a review if they rank above the unlabelled ones: from this many
  // standard errors, and fully at this lead. This many cleared rows count as half of a review.
  double bias_errors = 2, reviewed_lead = 0.75, reviewed_rows = 5;
  // How far the out-of-sample scores are expected to move a learner's weight, with many flags, and
  // the flags at which that is halved. A few flags of one kind would favour what learns them best.
  double latitude = 0.22, halving_flags = 250;
  // Flags that hardly follow the scores must not make every weighing seem as good, so they are
  // taken to rise with them at least this steeply.
  double least_slope = 0.05;
  // There an unlabelled row counts as far as the labels come from no review, to this power.
  double unreviewed_power = 4;
  // Cleared rows are known to be normal if they are this share of the rows, with no flags. Flags
  // show that the source has outliers, and this many of them halve that trust.
  double normal_share = 0.5, flags_that_halve = 3;
  // How many cleared rows it takes to vouch for their like: where verdicts are rare, and where
  // every row is called normal, which is then often a default.
  double vouchers_if_rare = 2, vouchers_if_all = 8;
  // A member that would weigh less is neither fitted nor scored.
  double least_weight = 0.03;
};

struct CheckOptions {
  // A value is gross if it lies this share of their range away from the usual values. Few
  // distinct values say less of their range, so this many of their mean steps are added.
  double margin_share = 0.6, margin_steps = 6;
  // Light tails need less: this many times the span of the outermost steps, or this share.
  double margin_tails = 1.5, least_margin_share = 0.3;
  std::size_t tail_steps = 40;
  double most_deviations = 4.8;  // a cell so far from the usual ones is gross in any case
  // Values apart from the rest are usual too if they are this share of the rows, and this many.
  double usual_share = 0.02;
  std::size_t usual_rows = 5;
  // A value like the other ones apart is still gross, so that wild cells do not hide one another.
  // That fades if the table has more such rows than this share and this number.
  double wild_share = 0.003, wild_rows = 5;
  double rounding = 1e-6;  // a smaller relative change in a constant is no change

  // A relation must leave at most this share of a column's spread unexplained.
  double most_unexplained = 0.5;
  double least_margin = 0.1;  // in the column's spreads, however exact the relation is
  std::size_t most_relations = 256, most_predictors = 8;
  // A predictor must explain this share of the variance that is left, and this many rows' worth.
  double least_gain = 0.05, least_gain_rows = 15;
  double trimmed_deviations = 4;  // rows farther from a relation have no say in it
  // A number is checked within a category that narrows it to this share, in the geometric mean.
  double least_narrowing = 0.75;
  std::size_t most_pairs = 64;
  // A category is judged from this many rows, and its spread is drawn as far to the common one.
  std::size_t category_rows = 5;
  std::size_t search_rows = 2048;  // that are searched for relations and pairs
};

// Unusual rows that were cleared vouch for rows like them.
struct ClearingOptions {
  double least_surprise = 3.5;  // of such a row
  std::size_t most_rows = 512;
  // A row is like a cleared one if it is at most this share as far from it as from the bulk, and
  // unlike it once it is as far. Distances to the bulk count up to this quantile of the table's.
  double like_share = 0.6, farthest_quantile = 0.99;
  double kept_surprise = 2;  // vouching takes away only what lies above this
};

struct DeviationOptions {
  // Deviations that are common among the outliers would hide one another. So one gains this
  // surprise, between these multiples of the size that the bulk of its column stays within, and
  // then more by the logarithm.
  double strong_surprise = 3, strong_from = 1.5, strong_at = 3.5;
  double bulk_share = 0.98, least_reach = 2;
  // Their tails do not end where the training rows' do, since histories go on filling.
  double tail_steepness = 1;
  // The columns' weights add up to their share of what is spent on unusual rows, up to this.
  double most_share = 0.9;
  // A mild deviation is mostly noise, and would blur the other channels' ranking. So below this
  // surprise it falls away this steeply. That limit sinks to 0 as the heaviest column's weight
  // nears the last.
  double least_surprise = 6.5, steepness = 3, sure_weight = 0.6;
};

// A row's score is log Σ weight * exp(surprise), over the channels.
struct RuleOptions {
  // The share of the false alarms that is spent on unusual rows which resemble no flagged one. It
  // is small unless the flagged rows can spare it, or could be random.
  double unusual = 0.012, unusual_if_spared = 0.95, unusual_if_random = 0.3;
  // Of the flagged rows above the second surprise, some share also passes the first. They spare it
  // as far as that share to this power.
  double sparing_surprise = 10, lost_surprise = 3, sparing_power = 12;
  // The prior odds of random flags. Otherwise a flagged row ranks above an unflagged one more often
  // than below it, by about this lead.
  double odds_of_random = 0.02, usual_lead = 0.6, lead_deviation = 0.25;
  double checks = 0.01;
  // A gross value ranks where the other channels put this share of the normal rows. That is enough
  // for an alarm at the default rate and no more, since long tails hold gross values too.
  double gross_share = 0.005;
  double least_excess = 0.6;  // below it, the checks say nothing
  // From this excess it ranks above every other row. Labels usually know better.
  double wild_excess = 2, wild_excess_if_labelled = 1000;
  // If more of the normal rows than this share and this number are gross, the margins widen.
  double most_gross_share = 0.004, most_gross_rows = 3;
  // Surprise is extrapolated where fewer normal rows than this score as high. It starts this many
  // times as steeply as it came, since a light tail ends there, and turns logarithmic after about
  // the bend, since a heavy one does not.
  double tail_rows = 4, tail_steepness = 4, tail_bend = 2.5;
  // Below that it is interpolated between knots this far apart: closer at first, where most rows
  // are. The slope that it came with is that of this many last steps.
  double first_step = 0.1, step = 0.7;
  std::size_t slope_steps = 3;
};

// Which members see each column. An empty list of columns means all of them.
struct ColumnUses {
  Indices described;         // by the describers and the checks
  Indices learned;           // by the learners
  Values deviation_weights;  // empty, or for each column; above 0 for a deviation in context
};

struct EnsembleOptions {
  Indices categorical;  // the columns that hold category codes
  ColumnUses uses;
  bool scale = true;  // if not, distances are in the columns' own units
  std::uint64_t seed = 0;

  std::vector<Learner> learners = {
      {LessonOptions::kDesign, 0.18, 0, 0},
      {{MemberKind::kDeepTrees, View::kCompressed}, 0.13, 0.72, 0},
      {{MemberKind::kClearedTrees, View::kRanksAndWhitened}, 0.08, 0.08, 0.86},
      {{MemberKind::kBoostedTrees, View::kRanksAndWhitened}, 0.12, 0.20, 0.05},
      {{MemberKind::kSvdd, View::kRanks, Shape::kHinge}, 0.03, 0, 0.03, true},
      {{MemberKind::kNearness, View::kRanks}, 0.15, 0, 0},
      {{MemberKind::kDiscriminant, View::kRanks}, 0.17, 0, 0.06},
      {{MemberKind::kRelevantDistance, View::kCompressed, Shape::kDistance}, 0.14, 0, 0},
  };
  std::vector<Describer> describers = {
      {{MemberKind::kIsolation, View::kRanksAndWhitened}, 0.3, 0},
      {{MemberKind::kDistance, View::kRanksAndWhitened, Shape::kDistance}, 0.5, 0},
      {{MemberKind::kLocalDistance, View::kCompressed, Shape::kDistance}, 0.2, 0},
      {{MemberKind::kNeighbours, View::kCompressedAndRanks, Shape::kDistance}, 0, 0.8},
      {{MemberKind::kMixture, View::kCompressed, Shape::kDistance}, 0, 0.2},
  };

  PoolOptions pool;
  ViewOptions views;
  LessonOptions lesson;
  // The learners' options hold for each fold.
  forest::ExtraTreesOptions deep_trees{
      .trees = 32, .column_share = 0.6, .least_leaf_rows = 1, .bags = false};
  forest::ExtraTreesOptions cleared_trees{
      .trees = 30, .column_share = 0.35, .least_leaf_rows = 2, .bags = false};
  // Unlabelled rows join the cleared ones there, at this share of the labelled rows, so that the
  // trees have seen what lies beyond the review.
  double unlabelled_among_cleared = 0.1;
  BoostedMemberOptions boosted_trees;
  SvddMemberOptions svdd;
  NearnessOptions nearness;
  DiscriminantOptions discriminant;
  neighbors::SampledDistanceOptions relevant_distance{
      .samples = 16, .most_rows = 192, .nearest = 16};

  forest::IsolationOptions isolation{.trees = 110, .most_rows = 32, .judges_range = false};
  neighbors::SampledDistanceOptions distance{.least_rows = 128, .most_rows = 256};
  // Only the nearer half of these samples count, so that a small cluster need not be in them all.
  neighbors::SampledDistanceOptions local_distance{
      .least_rows = 128, .most_rows = 256, .nearest = 16};
  neighbors::SampledDistanceOptions neighbours{.most_rows = 4096, .nearest = 2};
  // A wide table has fewer neighbours, so that they hold this many cells, but at least this many.
  std::size_t neighbour_cells = 1 << 17, least_neighbours = 512;
  MixtureMemberOptions mixture;
  // Distances count by their logarithms above this multiple of the typical one.
  double distance_knee = 0.25;
  // How far the describers' average leans towards the highest of them. Each is blind to some kinds
  // of outlier, and must not cancel another that sees them: a row between two clusters is central.
  double sharpness = 2.5;

  WeighingOptions weighing;
  CheckOptions checks;
  DeviationOptions deviations;
  ClearingOptions clearing;
  RuleOptions rule;
};

}  // namespace outskirts::ensemble
