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

// Log odds at the middle rank, their rise with the position, and those of a flagged row there.
struct Guess {
  double level, slope, if_flagged;
};

struct AuditOptions {
  // Scores either split the classes, or only lean one way.
  CurvePrior sharp{{2.8, 1.9}, {2.7, 0.76}, {0.94, 0.15}, {1.6, 0.27}, {0.7, 0.64}};
  CurvePrior soft{{1.9, 0.47}, {1.2, 0.73}, {-0.29, 2.6}, {1.4, 0.54}, {-0.13, 0.23}};
  double sharp_share = 0.89;
  // Outliers are a minority. Past this share of the rows, the prior falls off with this deviation.
  Belief most_outliers{0.3, 0.03};

  // The log odds that an outlier is flagged: where other rows were cleared, and where none was.
  Belief recall_among_verdicts{1.4, 1}, recall_of_flags_alone{-2.2, 3.3};
  Belief wrong_flags{-0.58, 1.1};  // the log odds that a flag is wrong
  // The chances that no label is wrong, and otherwise that no flag is.
  double right_among_verdicts = 0.032, right_of_flags_alone = 0.015, no_wrong_flags = 0.067;
  // Labels are taken to be right unless the odds against that are about this high. The ranges of
  // the rates make no such presumption.
  double odds_to_doubt = 0.92, doubt_steepness = 2.4;
  // No curve fits exactly. Its log odds at a knot are off by about this much, however many rows.
  double misfit = 0.037;
  double spread = 1.8;  // widens Laplace's approximation, which is too sure of itself

  // A gap between scores counts once it is this many times what the rows below it lead one to
  // expect, and then by this factor.
  double gap_steps = 4, gap_factor = 0.51;

  // Flags carry a signal if a test of their ranks passes its bar, in standard errors. Random flags
  // do so about twice in a hundred, since a model's folds lend them some likeness.
  double wilcoxon_bar = 3.3, savage_bar = 2.55, berk_jones_bar = 3.7;
  // The log odds that a signal is real: at the bar, and for each standard error past it.
  double belief_at_bar = -0.4, belief_slope = 2;
  // If they carry none, the log odds of being an outlier are a guess from the position alone.
  Guess without_flags{-2.8, 0.45, 1.2}, with_many_flags{-2.8, 0.2, -0.3};
  double flags_halfway = 3;

  // A review that picked its rows says less about the others. Their log odds are this level, plus
  // this share of those of a reviewed row that scores alike, give or take the doubt.
  double unreviewed_level = 1, unreviewed_share = 0.93, unreviewed_doubt = 2;
  // Multiplies the odds of a row that was looked at and cleared, where the labels cannot tell.
  double cleared_odds = 0.1;
};

}  // namespace outskirts::labels
