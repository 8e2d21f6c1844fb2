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
  CurvePrior sharp{{2.8, 1.7}, {2.9, 0.9}, {0.1, 0.7}, {2.2, 0.6}, {0.3, 0.5}};
  CurvePrior soft{{1.4, 1.2}, {1.0, 0.8}, {-1.2, 1.3}, {0.4, 0.7}, {0.5, 0.9}};
  double sharp_share = 0.7;
  // Outliers are a minority. Past this share of the rows, the prior falls off with this deviation.
  Belief most_outliers{0.3, 0.03};

  // The log odds that an outlier is flagged: where other rows were cleared, and where none was.
  Belief recall_among_verdicts{1.2, 1.4}, recall_of_flags_alone{-1, 1.5};
  Belief wrong_flags{0.2, 1.25};  // the log odds that a flag is wrong
  // The chances that no label is wrong, and otherwise that no flag is.
  double right_among_verdicts = 0.05, right_of_flags_alone = 0.05, no_wrong_flags = 0.1;
  // Labels are taken to be right unless the odds against that are about this high. The ranges of
  // the rates make no such presumption.
  double odds_to_doubt = 1, doubt_steepness = 2;
  // No curve fits exactly. Its log odds at a knot are off by about this much, however many rows.
  double misfit = 0.15;
  double spread = 1.1;  // widens Laplace's approximation, which is too sure of itself

  // A gap between scores counts once it is this many times what the rows below it lead one to
  // expect, and then by this factor.
  double gap_steps = 4, gap_factor = 0.6;

  // Flags carry a signal if a test of their ranks passes its bar, in standard errors. Random flags
  // do so about twice in a hundred, since a model's folds lend them some likeness.
  double wilcoxon_bar = 3.3, savage_bar = 2.55, berk_jones_bar = 3.7;
  // The log odds that a signal is real: at the bar, and for each standard error past it.
  double belief_at_bar = 0, belief_slope = 1.5;
  // If they carry none, the log odds of being an outlier are a guess from the position alone, and a
  // flag adds this much.
  double guess_level = -3.5, guess_slope = 0.1, guess_if_flagged = -0.3;

  // A review that picked its rows says less about the others. Their log odds are this level, plus
  // this share of those of a reviewed row that scores alike, give or take the doubt.
  double unreviewed_level = 0.2, unreviewed_share = 0.75, unreviewed_doubt = 2;
  // Multiplies the odds of a row that was looked at and cleared, where the labels cannot tell.
  double cleared_odds = 0.1;
  // Multiplies a row's odds of being an outlier when a threshold is set. Too few false alarms cost
  // as much as too many, and an outlier that counts as normal moves the threshold farther.
  double threshold_odds = 1.3;
};

}  // namespace outskirts::labels
