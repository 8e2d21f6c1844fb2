#include "outskirts/base/sorted_columns.hpp"

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts {

void for_each_sorted_column(RowsView rows, IndexSpan picks, Context& context,
                            const std::function<void(std::size_t, ValueSpan)>& use) {
  constexpr std::size_t kBand = simd::kSortedColumns;
  parallel_for(rows.columns, round_up(block_for(5.0 * picks.size()), kBand), context,
               [&](std::size_t begin, std::size_t end) {
                 AlignedVector<double> cells(picks.size() * kBand, 0.0);
                 Values sorted;
                 for (std::size_t first = begin; first < end; first += kBand) {
                   const std::size_t width = std::min(kBand, end - first);
                   for (std::size_t i = 0; i < picks.size(); ++i) {
                     for (std::size_t c = 0; c < width; ++c)
                       cells[i * kBand + c] = rows[picks[i]][first + c];
                   }
                   double blanks[kBand];
                   simd::kernels().sort_columns(cells.data(), picks.size(), blanks);
                   for (std::size_t c = 0; c < width; ++c) {
                     sorted.resize(picks.size() - static_cast<std::size_t>(blanks[c]));
                     for (std::size_t i = 0; i < sorted.size(); ++i)
                       sorted[i] = cells[i * kBand + c];
                     use(first + c, sorted);
                   }
                 }
               });
}

}  // namespace outskirts
