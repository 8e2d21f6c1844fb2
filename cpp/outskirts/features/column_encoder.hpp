// Turning missing cells and category codes into plain numbers.
//
// A numeric column keeps its cells, with the median for a missing one, and gains a 0/1 column if
// any training cell was missing. A categorical column becomes one column of rarity, and a 0/1
// column for each of its commonest categories; a missing cell is a category of its own.
#pragma once

#include "outskirts/base/grid.hpp"

namespace outskirts::features {

class ColumnEncoder {
 public:
  ColumnEncoder() = default;
  ColumnEncoder(RowsView rows, IndexSpan categorical, Context& context);

  std::size_t columns() const { return codings_.size(); }
  // For each output column, the input column that it comes from.
  const Indices& sources() const { return sources_; }
  // Output columns that are already on a unit scale; standardising would inflate the rare ones.
  const Indices& derived() const { return derived_; }

  void transform(RowsView rows, GridSpan encoded) const;
  Matrix transform(RowsView rows) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("codings", codings_);
  }
  void restore();

 private:
  struct Coding {
    double fill = 0;
    Index indicators = 0;
    Values categories;     // ascending; empty for a numeric column
    Values rarities;       // per category, then for an unseen one
    Indices indicator_of;  // likewise; from 1, or 0 for none

    template <class Archive>
    void fields(Archive& archive) {
      archive("fill", fill)("indicators", indicators)("categories", categories);
      archive("rarities", rarities)("indicator_of", indicator_of);
    }
    void restore() const;
  };

  static Coding numeric_coding(Values cells);
  static Coding categorical_coding(Values cells, std::size_t most_indicators);

  std::vector<Coding> codings_;
  Indices sources_, derived_;
};

}  // namespace outskirts::features
