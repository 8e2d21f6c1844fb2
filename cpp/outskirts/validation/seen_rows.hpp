// The out-of-sample scores of a model's own training rows, by a hash of their cells, for when those
// rows are scored again among others. A row costs O(columns + log rows).
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::validation {

class SeenRows {
 public:
  SeenRows() = default;
  // Equal rows take their mean.
  SeenRows(RowsView rows, ValueSpan scores);

  // `scores`, with those of the training rows replaced.
  Values recalled(RowsView rows, Values scores) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("hashes", hashes_)("scores", scores_);
  }
  void restore() const;

 private:
  std::vector<std::int64_t> hashes_;  // ascending
  Values scores_;
};

}  // namespace outskirts::validation
