// Numbers that keep to a narrow range within each value of a category, such as a shop's sales.
#pragma once

#include "outskirts/ensemble/checks/numbers.hpp"
#include "outskirts/ensemble/options.hpp"

namespace outskirts::ensemble {

struct WithinCategory {
  Index category = 0, column = 0;
  Values codes;  // ascending
  Values centres, spreads;

  // The cell, in its category's spreads. NaN for a blank, or a category with too few rows.
  double of(const double* row) const;
  void require_within(std::size_t count) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("category", category)("column", column)("codes", codes);
    archive("centres", centres)("spreads", spreads);
  }
};

// The pairs are picked on the `searched` rows, from which the `numbers` come, and measured on all.
std::vector<WithinCategory> find_category_ranges(RowsView rows, IndexSpan categorical,
                                                 IndexSpan searched, const Numbers& numbers,
                                                 const CheckOptions& options, Context& context);

}  // namespace outskirts::ensemble
