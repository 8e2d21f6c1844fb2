// What the audit believes before it has seen any label. docs/methods/audit.md explains the whole.
//
// The priors were fitted to the benchmark's development sets, under every regime of labels.
#pragma once

namespace outskirts::labels {

// A normal distribution.
struct Belief {
  double mean, deviation;
};

// The log odds of being an outlier rise with a row's position. They are steepest at the `middle`,
// where they stand at `level`, and turn logarithmic once they have moved by a bend either way.
struct CurvePrior {
  Belief middle, log_slope, level, log_lower_bend, log_upper_bend;
};

// Log odds at the middle rank, their rise with the position, and those of a flagged row there.
struct Guess {
  double level, slope, if_flagged;
};

struct AuditOptions {
  // Scores either split the classes, or only lean one way.
  CurvePrior sharp{{2.8, 2.2}, {3.1, 0.66}, {1.1, 0.11}, {1.8, 0.25}, {1.2, 0.91}};
  CurvePrior soft{{1.8, 0.52}, {1.5, 0.86}, {0.17, 2.1}, {0.97, 0.48}, {0, 0.2}};
  double sharp_share = 0.91;
  // Outliers are a minority. Past this share of the rows, the prior falls off with this deviation.
  Belief most_outliers{0.3, 0.03};

  // The log odds that an outlier is flagged: where other rows were cleared, and where none was.
  Belief recall_among_verdicts{1.4, 0.95}, recall_of_flags_alone{-2.6, 3};
  Belief wrong_flags{-1, 1.2};  // the log odds that a flag is wrong
  // The chances that no label is wrong, and otherwise that no flag is.
  double right_among_verdicts = 0.08, right_of_flags_alone = 0.023, no_wrong_flags = 0.06;
  // Labels are taken to be right unless the odds against that are about this high. The ranges of
  // the rates make no such presumption.
  double odds_to_doubt = 1, doubt_steepness = 2.8;
  // No curve fits exactly. Its log odds at a knot are off by about this much, however many rows.
  double misfit = 0.033;
  double spread = 2;  // widens Laplace's approximation, which is too sure of itself

  // A gap between scores counts once it is this many times what the rows below it lead one to
  // expect, and then by this factor.
  double gap_steps = 4, gap_factor = 0.41;

  // Flags carry a signal if a test of their ranks passes its bar, in standard errors. Random flags
  // do so about twice in a hundred, since a model's folds lend them some likeness.
  double wilcoxon_bar = 3.3, savage_bar = 2.55, berk_jones_bar = 3.7;
  // The log odds that a signal is real: at the bar, and for each standard error past it.
  double belief_at_bar = -0.4, belief_slope = 2;
  // If they carry none, the log odds of being an outlier are a guess from the position alone.
  Guess without_flags{-2.7, 0.38, 1.2}, with_many_flags{-2.8, 0.2, -0.3};
  double flags_halfway = 3;

  // A review that picked its rows says less about the others. Their log odds are this level, plus
  // this share of those of a reviewed row that scores alike, give or take the doubt.
  double unreviewed_level = 1, unreviewed_share = 0.96, unreviewed_doubt = 2;
  // Multiplies the odds of a row that was looked at and cleared, where the labels cannot tell.
  double cleared_odds = 0.1;

  // For each missed outlier to a flag, this share of a probable outlier still counts as normal in a
  // threshold; and up to this much more where rows were cleared.
  double caution = 0.002, caution_if_checked = 0.028;
};

}  // namespace outskirts::labels
