#include "outskirts/forest/bins.hpp"

#include <algorithm>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/search.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::forest {
namespace {

constexpr std::size_t kBlockRows = 512;

std::vector<float> cuts_among(const Values& cells) {
  const Values sorted = gather(cells, ascending_order(cells));
  std::vector<float> cuts;
  for (std::size_t cut = 0; cut + 1 < kBins; ++cut) {
    const double cell =
        sorted[static_cast<std::size_t>(towards_tails((cut + 1.0) / kBins) * sorted.size())];
    auto above = std::ranges::upper_bound(sorted, cell);
    if (above == sorted.end()) above = std::ranges::lower_bound(sorted, cell);
    if (above == sorted.begin()) break;
    const float threshold = threshold_between(above[-1], *above, 0.5);
    if (cuts.empty() || threshold > cuts.back()) cuts.push_back(threshold);
  }
  return cuts;
}

}  // namespace

BinnedRows::BinnedRows(RowsView sample, std::size_t expected_rows, Context& context)
    : narrowing_(sample), cuts_(sample.columns), bins_(sample.columns) {
  for (auto& column : bins_) column.reserve(expected_rows);
  const NarrowRows narrow = narrowing_.apply(sample);
  parallel_for(columns(), block_for(30.0 * sample.rows), context,
               [&](std::size_t begin, std::size_t end) {
                 Values cells(sample.rows);
                 for (std::size_t c = begin; c < end; ++c) {
                   for (std::size_t row = 0; row < sample.rows; ++row) cells[row] = narrow[row][c];
                   cuts_[c] = cuts_among(cells);
                 }
               });
}

void BinnedRows::append(GridView more, Context& context) {
  require_columns(shape_of(more), columns());
  const std::size_t first = rows();
  for (auto& column : bins_) column.resize(first + more.rows);
  parallel_for(more.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    float cells[kBlockRows];
    for (std::size_t c = 0; c < columns(); ++c) {
      narrowing_.apply_to_column(more.slice(begin, end), c, cells);
      for_each_place(
          cuts_[c], end - begin, [&](float cut, std::size_t i) { return cut < cells[i]; },
          [out = &bins_[c][first + begin]](std::size_t i, std::size_t bin) { out[i] = bin; });
    }
  });
}

}  // namespace outskirts::forest
