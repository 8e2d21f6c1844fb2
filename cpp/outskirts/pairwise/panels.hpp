// Rows laid out for the tiles, and the Euclidean work that is done on them.
#pragma once

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/context.hpp"
#include "outskirts/base/grid.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::pairwise {

template <class Real>
class PanelsIn {
 public:
  // Unused places in the last panel hold zeros, with `padding_term` as their term.
  explicit PanelsIn(std::size_t columns = 0, Real padding_term = 0)
      : columns_(columns), padding_term_(padding_term) {}

  void reserve(std::size_t rows);
  void append(const Real* row, Real term);
  Real& cell(std::size_t row, std::size_t column) {
    const std::size_t lane = row % simd::kPanelRows;
    return cells_[(row - lane) * columns_ + column * simd::kPanelRows + lane];
  }

  std::size_t rows() const { return rows_; }
  std::size_t padded_rows() const { return terms_.size(); }
  std::size_t columns() const { return columns_; }
  simd::TileIn<Real> tile(const Real* const* queries, const Real* query_terms, std::size_t count,
                          int degree = 1) const {
    return {queries,       query_terms,   count,
            cells_.data(), terms_.data(), padded_rows() / simd::kPanelRows,
            columns_,      degree};
  }
  // Queries per parallel block: whole register tiles, and enough work to be worth a thread.
  std::size_t query_block() const;

 protected:
  std::size_t columns_;
  Real padding_term_;
  std::size_t rows_ = 0;
  AlignedVector<Real> cells_, terms_;
};

class Panels : public PanelsIn<double> {
 public:
  using PanelsIn::PanelsIn;
  // One row for each of the grid's.
  explicit Panels(GridView rows);

  // Fills queries.rows by padded_rows() values.
  void dot_products(RowsView queries, double* out) const;
  // One row for each query, without the padding.
  Matrix dot_products(RowsView queries, Context& context) const;
};

// Each row's dot product with each, in half the time of `dot_products`.
Matrix own_products(RowsView rows, Context& context);

struct Nearest {
  Index row;
  double squared_distance;
};

// Distances come from differences, so a large offset in the data costs no precision.
class DistancePanels : public Panels {
 public:
  explicit DistancePanels(std::size_t columns = 0);
  explicit DistancePanels(RowsView rows);

  // Fills queries.rows by padded_rows() values; the padding is infinite.
  void squared_distances(RowsView queries, double* out) const;
  // The first of the nearest rows; there must be one.
  Nearest nearest(const double* query) const;
  std::vector<Nearest> nearest(RowsView queries, Context& context) const;
};

}  // namespace outskirts::pairwise
