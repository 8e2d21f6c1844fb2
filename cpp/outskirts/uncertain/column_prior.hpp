// What a column says about a cell before the cell is read, and where that puts its true value.
//
// A measurement whose error dwarfs the column's spread says next to nothing. Taken as it stands,
// nearly all of its error distribution would lie in empty space, and mark its row as an outlier.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/uncertain/error_model.hpp"

namespace outskirts::uncertain {

// In spreads from the column's centre.
struct Belief {
  double mean, deviation;
};

struct ColumnPrior {
  Index column = 0;
  double centre = 0;
  double spread = 1;  // of the true values: the errors' share is taken out
  bool constant = false;

  // The Gaussian posterior. The prior widens for a cell that its error cannot explain.
  Belief belief(UncertainRow row) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("column", column)("centre", centre)("spread", spread)("constant", constant);
  }
  void restore() const;
};

// By maximum likelihood, leaving wild cells out.
std::vector<ColumnPrior> fit_priors(const UncertainRows& rows, IndexSpan columns, Context& context);

}  // namespace outskirts::uncertain
