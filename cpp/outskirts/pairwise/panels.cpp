#include "outskirts/pairwise/panels.hpp"

#include <algorithm>
#include <limits>

#include "outskirts/base/parallel.hpp"

namespace outskirts::pairwise {
namespace {

using simd::kMaxTileQueries;
using simd::kPanelRows;

// Calls `use(first query, tile)` for each tile-sized batch of queries.
template <class Use>
void for_each_tile(const Panels& panels, RowsView queries, Use use) {
  static constexpr double kNoTerms[kMaxTileQueries] = {};
  const double* pointers[kMaxTileQueries];
  for (std::size_t begin = 0; begin < queries.rows; begin += kMaxTileQueries) {
    const std::size_t count = std::min(kMaxTileQueries, queries.rows - begin);
    for (std::size_t i = 0; i < count; ++i) pointers[i] = queries[begin + i];
    use(begin, panels.tile(pointers, kNoTerms, count));
  }
}

void store_pairs(const Panels& panels, simd::Pairing pairing, RowsView queries, double* out) {
  for_each_tile(panels, queries, [&](std::size_t first, const simd::Tile& batch) {
    double* out_rows[kMaxTileQueries];
    for (std::size_t i = 0; i < batch.query_count; ++i) {
      out_rows[i] = out + (first + i) * panels.padded_rows();
    }
    simd::kernels().wide.store[pairing](batch, out_rows);
  });
}

}  // namespace

template <class Real>
void PanelsIn<Real>::reserve(std::size_t rows) {
  terms_.reserve(round_up(rows, kPanelRows));
  cells_.reserve(round_up(rows, kPanelRows) * columns_);
}

template <class Real>
void PanelsIn<Real>::append(const Real* row, Real term) {
  if (rows_ == padded_rows()) {
    cells_.resize(cells_.size() + kPanelRows * columns_, 0);
    terms_.resize(terms_.size() + kPanelRows, padding_term_);
  }
  for (std::size_t column = 0; column < columns_; ++column) cell(rows_, column) = row[column];
  terms_[rows_++] = term;
}

template <class Real>
std::size_t PanelsIn<Real>::query_block() const {
  const double nanoseconds = static_cast<double>(padded_rows() * (columns_ + 18)) / 40 + 20;
  return round_up(block_for(nanoseconds), nanoseconds > 1e5 ? 16 : kMaxTileQueries);
}

template class PanelsIn<double>;
template class PanelsIn<float>;

Panels::Panels(GridView rows) : PanelsIn(rows.columns) {
  rows_ = rows.rows;
  terms_.assign(round_up(rows_, kPanelRows), 0.0);
  cells_.resize(padded_rows() * columns_);
  Pacer pacer;
  for (std::size_t first = 0; first < rows_;
       first += kPanelRows, pacer.passed(kPanelRows * columns_)) {
    const std::size_t count = std::min(kPanelRows, rows_ - first);
    for (std::size_t c = 0; c < columns_; ++c) {
      double* const lanes = &cell(first, c);
      for (std::size_t lane = 0; lane < count; ++lane) lanes[lane] = rows(first + lane, c);
      std::fill(lanes + count, lanes + kPanelRows, 0.0);
    }
  }
}

Matrix Panels::dot_products(RowsView queries, Context& context) const {
  Matrix products(queries.rows, rows());
  parallel_for(queries.rows, query_block(), context, [&](std::size_t begin, std::size_t end) {
    AlignedVector<double> padded((end - begin) * padded_rows());
    dot_products(queries.slice(begin, end), padded.data());
    for (std::size_t i = begin; i < end; ++i)
      std::copy_n(padded.data() + (i - begin) * padded_rows(), rows(), products[i]);
  });
  return products;
}

void Panels::dot_products(RowsView queries, double* out) const {
  store_pairs(*this, simd::kPower, queries, out);
}

Matrix own_products(RowsView rows, Context& context) {
  Matrix products(rows.rows, rows.rows);
  parallel_for(rows.rows, kPanelRows, context, [&](std::size_t begin, std::size_t end) {
    const Matrix band =
        Panels(rows.slice(begin, end)).dot_products(rows.slice(begin, rows.rows), context);
    for (std::size_t i = begin; i < rows.rows; ++i) {
      for (std::size_t j = begin; j < end; ++j)
        products[i][j] = products[j][i] = band[i - begin][j - begin];
    }
  });
  return products;
}

DistancePanels::DistancePanels(std::size_t columns)
    : Panels(columns, std::numeric_limits<double>::infinity()) {}

DistancePanels::DistancePanels(RowsView rows) : DistancePanels(rows.columns) {
  reserve(rows.rows);
  for (std::size_t row = 0; row < rows.rows; ++row) append(rows[row], 0);
}

void DistancePanels::squared_distances(RowsView queries, double* out) const {
  store_pairs(*this, simd::kSquaredDistance, queries, out);
}

Nearest DistancePanels::nearest(const double* query) const {
  Nearest found;
  simd::kernels().nearest(tile(&query, nullptr, 1), &found.row, &found.squared_distance);
  return found;
}

std::vector<Nearest> DistancePanels::nearest(RowsView queries, Context& context) const {
  std::vector<Nearest> found(queries.rows);
  parallel_for(queries.rows, query_block(), context, [&](std::size_t begin, std::size_t end) {
    for_each_tile(*this, queries.slice(begin, end),
                  [&](std::size_t first, const simd::Tile& batch) {
                    Index nearest_rows[kMaxTileQueries];
                    double distances[kMaxTileQueries];
                    simd::kernels().nearest(batch, nearest_rows, distances);
                    for (std::size_t i = 0; i < batch.query_count; ++i) {
                      found[begin + first + i] = {nearest_rows[i], distances[i]};
                    }
                  });
  });
  return found;
}

}  // namespace outskirts::pairwise
