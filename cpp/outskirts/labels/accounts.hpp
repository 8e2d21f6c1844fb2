// The ways in which the flags could have come about, each with its probability.
//
// A row is an outlier with a probability p that rises with its position. An outlier is flagged with
// probability b, and a normal row with probability a, so a + (b - a) p of the rows are flagged
// (Elkan and Noto, 2008; Scott, Blanchard and Handy, 2013). The labels show only that sum, so it is
// the prior that tells a low b from a low p. It is a mixture of normal distributions, narrow enough
// for Laplace's approximation to hold in each. The cost does not depend on the rows.
#pragma once

#include "outskirts/labels/positions.hpp"

namespace outskirts::labels {

struct Counts {
  Values flagged, others;  // at each knot, among the rows that could have been flagged
  Values shares;           // of all the rows, at each knot
  double all_flagged;      // the share of all the rows
};

struct Account {
  double weight;                 // they sum to 1
  bool finds_no_fault;           // it takes every label to be right
  Values outlier_share;          // p, at each knot
  double if_outlier, if_normal;  // b and a
};

// `verdicts` says how far the other rows were called normal, and not left unlabelled: from 0 to 1.
std::vector<Account> accounts_of(const Knots& knots, Counts counts, double verdicts,
                                 const AuditOptions& options, Context& context);

}  // namespace outskirts::labels
