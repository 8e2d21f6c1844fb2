// Several samples of rows, and the distance from a query to the nearest row in each.
//
// Each sample has a vector lane of its own, so a query costs one pass over the rows and no
// sorting. Cells are kept in single precision, and should be centred.
#pragma once

#include "outskirts/base/grid.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::neighbors {

// A training row must not meet its own group among the samples.
struct Exclusion {
  IndexSpan of_picks, of_queries;  // their groups; both empty for new rows

  Exclusion slice(std::size_t begin, std::size_t end) const {
    return {of_picks, of_queries.empty() ? of_queries : of_queries.subspan(begin, end - begin)};
  }
};

class RowSamples {
 public:
  // The number of samples is a multiple of this.
  static constexpr std::size_t kStep = simd::kBankLanes;

  RowSamples() = default;
  // Pick i goes to sample i % `count`.
  RowSamples(RowsView rows, IndexSpan picks, std::size_t count);

  std::size_t columns() const { return columns_; }
  std::size_t count() const { return count_; }
  // One row of count() squared distances per query; infinite where a sample has no row to meet.
  std::vector<float> nearest(GridView queries, const Exclusion& exclusion = {}) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("columns", columns_)("count", count_)("cells", cells_);
  }
  void restore() const;

 private:
  std::size_t layers() const { return cells_.size() / columns_ / count_; }
  // Samples are stored in banks of kStep, and a bank in layers: one row of each of its samples.
  std::size_t place_of(std::size_t pick) const;

  std::size_t columns_ = 0, count_ = 0;
  std::vector<float> cells_;  // each layer column by column
};

}  // namespace outskirts::neighbors
