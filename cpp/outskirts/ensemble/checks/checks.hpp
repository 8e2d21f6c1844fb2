// Simple checks, each of one quantity against its usual values: a cell, what is left of a relation
// between columns, or a cell within its category.
//
// A row scores the largest excess among them: 0 for most rows, and 1 or more for a gross one.
// Blanks and categories are never gross.
#pragma once

#include <variant>

#include "outskirts/ensemble/checks/categories.hpp"
#include "outskirts/ensemble/checks/relations.hpp"
#include "outskirts/ensemble/checks/usual_values.hpp"
#include "outskirts/ensemble/pool.hpp"

namespace outskirts::ensemble {

struct Cell {
  Index column = 0;

  double of(const double* row) const { return row[column]; }
  void require_within(std::size_t count) const { require_columns_exist({&column, 1}, count); }

  template <class Archive>
  void fields(Archive& archive) {
    archive("column", column);
  }
};

struct Check {
  std::variant<Cell, Relation, WithinCategory> quantity;
  UsualValues usual = {};

  template <class Archive>
  void fields(Archive& archive) {
    archive("quantity", quantity)("usual", usual);
  }
};

class Checks : public Scorer {
 public:
  // `rows` are the pool's. Each is scored against the usual values of the other folds.
  static Fitted<Checks> fit(RowsView rows, IndexSpan categorical, const Pool& pool,
                            const EnsembleOptions& options, Context& context);

  std::size_t columns() const override { return columns_; }

  template <class Archive>
  void fields(Archive& archive) {
    archive("columns", columns_)("checks", checks_)("rare_score", rare_score_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  Values scores_of(std::span<const Excess> excesses) const;

  std::size_t columns_ = 0;
  std::vector<Check> checks_;
  double rare_score_ = 1;  // of a value that is far from the usual ones, but like a few others
};

}  // namespace outskirts::ensemble
