// What the audit believes before it has seen any label. docs/methods/audit.md explains the whole.
//
// The curve's prior was fitted to the benchmark's development sets.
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

struct AuditOptions {
  // Scores either split the classes, or only lean one way.
  CurvePrior sharp{{2.5, 3.3}, {2.9, 0.78}, {0.62, 0.34}, {1.4, 0.35}, {0.97, 0.58}};
  CurvePrior soft{{1.8, 0.58}, {1.6, 0.72}, {-0.41, 2.4}, {1.2, 0.56}, {0.38, 0.3}};
  double sharp_share = 0.91;
  // Outliers are a minority. Past this share of the rows, the prior falls off with this deviation.
  Belief most_outliers{0.3, 0.03};

  // The log odds that an outlier is flagged: where other rows were cleared, and where none was.
  Belief recall_among_verdicts{1.8, 1.1}, recall_of_flags_alone{-1.8, 2.4};
  Belief wrong_flags{-0.3, 1.2};  // the log odds that a flag is wrong
  // The chances that no label is wrong, and otherwise that no flag is.
  double right_among_verdicts = 0.037, right_of_flags_alone = 0.03, no_wrong_flags = 0.05;
  // Labels are taken to be right unless the odds against that are about this high. The ranges of
  // the rates make no such presumption.
  double odds_to_doubt = 1.2, doubt_steepness = 2;
  // No curve fits exactly. Its log odds at a knot are off by about this much, however many rows.
  double misfit = 0.06;
  double spread = 1.6;  // widens Laplace's approximation, which is too sure of itself

  // A gap between scores counts once it is this many times what the rows below it lead one to
  // expect, and then by this factor.
  double gap_steps = 4, gap_factor = 0.5;

  // Flags carry a signal if a test of their ranks passes its bar, in standard errors. Random flags
  // do so about twice in a hundred, since a model's folds lend them some likeness.
  double wilcoxon_bar = 3.3, savage_bar = 2.55, berk_jones_bar = 3.7;
  // The log odds that a signal is real: at the bar, and for each standard error past it.
  double belief_at_bar = 0.44, belief_slope = 1.1;
  // If they carry none, the log odds of being an outlier are a guess from the position alone, and a
  // flag adds this much.
  double guess_level = -2.7, guess_slope = 0.23, slope_without_flags = 0.45, guess_if_flagged = 0.87;

  // A review that picked its rows says less about the others. Their log odds are this level, plus
  // this share of those of a reviewed row that scores alike, give or take the doubt.
  double unreviewed_level = 0.92, unreviewed_share = 0.9, unreviewed_doubt = 2;
  // Multiplies the odds of a row that was looked at and cleared, where the labels cannot tell.
  double cleared_odds = 0.1;
  // Multiplies a row's odds of being an outlier when a threshold is set. Too few false alarms cost
  // as much as too many, and an outlier that counts as normal moves the threshold farther.
  double threshold_odds = 1.1;
};

}  // namespace outskirts::labels
