#include "outskirts/pairwise/row_runs.hpp"

#include <algorithm>

#include "outskirts/base/parallel.hpp"

namespace outskirts::pairwise {
namespace {

using simd::kPanelRows;

std::size_t scatter_side(std::size_t columns) { return round_up(columns + 1, simd::kScatterStep); }

Moments moments_from(const Matrix& sums, const Values& centre, Context& context) {
  const std::size_t columns = centre.size();
  Moments moments{sums[columns][columns], centre, Matrix(columns, columns)};
  if (!(moments.weight > 0)) return moments;
  Values shift(columns);
  for (std::size_t i = 0; i < columns; ++i)
    moments.mean[i] += shift[i] = sums[columns][i] / moments.weight;
  // In bands, so that the mirrored cells' lines stay in the cache.
  constexpr std::size_t kBand = 16;
  parallel_for(columns, round_up(block_for(columns), kBand), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t first = begin; first < end; first += kBand) {
                   for (std::size_t j = 0; j < std::min(first + kBand, end); ++j) {
                     for (std::size_t i = std::max(first, j); i < std::min(first + kBand, end);
                          ++i) {
                       const double cell = sums[i][j] / moments.weight - shift[i] * shift[j];
                       moments.covariance[i][j] = moments.covariance[j][i] =
                           i == j ? std::max(cell, 0.0) : cell;
                     }
                   }
                 }
               });
  return moments;
}

}  // namespace

RowRuns::Run::Run(const RowRuns& rows, Context& context)
    : rows_(rows),
      context_(context),
      scratch_(std::min(kRunRows, round_up(rows.rows_, kPanelRows)) * scatter_side(rows.columns_)) {
}

simd::CentredRun RowRuns::Run::about(ValueSpan centre) {
  context_.poll();
  return {rows_.cells_.data() + begin * rows_.columns_, round_up(count, kPanelRows) / kPanelRows,
          rows_.columns_, centre.data(), scratch_.data()};
}

void RowRuns::Run::whitened_norms(ValueSpan centre, const Matrix& whitener, double* out) {
  const simd::CentredRun whole = about(centre);
  // A wide table may have too few runs to share out.
  parallel_for(whole.panel_count, block_for(0.1 * square(whole.columns)), context_,
               [&](std::size_t first, std::size_t end) {
                 const std::size_t offset = first * kPanelRows * whole.columns;
                 simd::kernels().whitened_norms({whole.panels + offset, end - first, whole.columns,
                                                 whole.centre, whole.scratch + offset},
                                                whitener.cells.data(), out + first * kPanelRows);
               });
  std::fill(out + count, out + kRunRows, 0.0);
}

RowRuns::RowRuns(RowsView rows, Context& context)
    : rows_(rows.rows), columns_(rows.columns), cells_(round_up(rows_, kPanelRows) * columns_) {
  const std::size_t block = round_up(block_for(0.5 * columns_), kPanelRows);
  parallel_for(
      round_up(rows_, kPanelRows), block, context, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
          const double* source = rows[std::min(row, rows_ - 1)];
          double* lane = cells_.data() + (row - row % kPanelRows) * columns_ + row % kPanelRows;
          for (std::size_t c = 0; c < columns_; ++c) lane[c * kPanelRows] = source[c];
        }
      });
}

std::size_t RowRuns::block_rows(std::size_t centres) const {
  return round_up(block_for(centres * (2 + 0.03 * columns_ * columns_)), kRunRows);
}

void RowRuns::visit_runs(std::size_t begin, std::size_t end, Context& context,
                         const std::function<void(Run&)>& visit) const {
  Run run(*this, context);
  for (run.begin = begin; run.begin < end; run.begin += kRunRows) {
    run.count = std::min(kRunRows, end - run.begin);
    visit(run);
  }
}

void RowRuns::for_each(std::size_t centres, Context& context,
                       const std::function<void(Run&)>& visit) const {
  parallel_for(rows_, block_rows(centres), context,
               [&](std::size_t begin, std::size_t end) { visit_runs(begin, end, context, visit); });
}

std::vector<Moments> RowRuns::moments(const std::vector<Values>& centres, Context& context,
                                      const std::function<void(Run&, double*)>& weigh) const {
  const std::size_t side = scatter_side(columns_), count = centres.size();
  // Each part holds a matrix per centre, so wide tables get fewer parts.
  const std::size_t most_parts = std::clamp<std::size_t>((1 << 22) / (count * side * side), 2, 64);
  const std::size_t block = std::max(block_rows(count), round_up(rows_ / most_parts + 1, kRunRows));
  std::vector<std::vector<Matrix>> parts((rows_ + block - 1) / block);
  parallel_for(rows_, block, context, [&](std::size_t begin, std::size_t end) {
    std::vector<Matrix>& sums = parts[begin / block];
    for (; sums.size() < count; context.poll()) sums.emplace_back(side, side);
    AlignedVector<double> weights(count * kRunRows);
    visit_runs(begin, end, context, [&](Run& run) {
      weigh(run, weights.data());
      for (std::size_t k = 0; k < count; ++k) {
        double* own = &weights[k * kRunRows];
        std::fill(own + run.count, own + kRunRows, 0.0);
        const simd::CentredRun centred = run.about(centres[k]);
        const auto add_band = [&](std::size_t band) {
          simd::kernels().add_scatter(centred, own, band * simd::kScatterBand,
                                      sums[k].cells.data());
        };
        add_band(0);
        const std::size_t more = (side - 1) / simd::kScatterBand;
        parallel_for(more, 1, context, [&](std::size_t i, std::size_t) { add_band(more - i); });
      }
    });
  });
  std::vector<Moments> found;
  for (std::size_t k = 0; k < count; ++k, context.poll()) {
    Matrix& total = parts[0][k];
    for (std::size_t part = 1; part < parts.size(); ++part) {
      for (std::size_t i = 0; i < side * side; ++i) total.cells[i] += parts[part][k].cells[i];
    }
    found.push_back(moments_from(total, centres[k], context));
  }
  return found;
}

}  // namespace outskirts::pairwise
