#include "outskirts/neighbors/narrow_tree.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::neighbors {
namespace {

using simd::kStripRows;
constexpr double kNarrowLimit = 1e15;

bool is_mostly_at(const Values& origin, RowsView rows) {
  const Indices sample = spread_indices(rows.rows, 256);
  std::size_t equal = 0;
  for (Index row : sample) {
    for (std::size_t c = 0; c < rows.columns; ++c) equal += rows[row][c] == origin[c];
  }
  return 2 * equal > sample.size() * rows.columns;
}

}  // namespace

NarrowTree::NarrowTree(const KdTree& tree, RowsView ordered, RowsView wide_boxes, Context& context)
    : origin(rough_medians(ordered)),
      boxes(wide_boxes.rows * ordered.columns),
      first_strips(tree.nodes.size()) {
  const std::size_t columns = ordered.columns, strip_size = (columns + 1) * kStripRows;
  const bool is_sparse = columns >= simd::kFewestSparseColumns && is_mostly_at(origin, ordered);
  const std::size_t words = is_sparse ? (columns + 63) / 64 : 0;
  const Indices leaves = tree.leaves();
  std::size_t count = 0;
  for (Index leaf : leaves) {
    first_strips[leaf] = static_cast<Index>(count);
    count += (tree.nodes[leaf].end - tree.nodes[leaf].begin + kStripRows - 1) / kStripRows;
  }
  strips.resize((count + 1) * strip_size);  // the filter prefetches one ahead
  used_columns.resize(count * words);

  parallel_for(
      leaves.size(), block_for(60.0 * columns), context, [&](std::size_t begin, std::size_t end) {
        std::vector<float> cells(columns);
        for (Index leaf : std::span(leaves).subspan(begin, end - begin)) {
          const simd::TreeNode& node = tree.nodes[leaf];
          for (std::size_t i = 0; i < round_up(node.end - node.begin, kStripRows); ++i) {
            // Spare places repeat the last row.
            narrow(ordered[std::min<std::size_t>(node.begin + i, node.end - 1)], cells.data());
            const std::size_t strip = first_strips[leaf] + i / kStripRows;
            float* const place = &strips[strip * strip_size + i % kStripRows];
            float norm = 0;
            for (std::size_t c = 0; c < columns; ++c) {
              place[(c + 1) * kStripRows] = cells[c];
              norm += cells[c] * cells[c];
              if (is_sparse)
                used_columns[strip * words + c / 64] |= std::uint64_t{cells[c] != 0} << c % 64;
            }
            place[0] = norm;
          }
        }
      });
  fits = true;
  for (std::size_t row = 0; row < wide_boxes.rows; ++row)
    fits &= narrow(wide_boxes[row], &boxes[row * columns]);
}

bool NarrowTree::narrow(const double* row, float* out) const {
  bool all_fit = true;
  for (std::size_t c = 0; c < origin.size(); ++c) {
    const double moved = row[c] - origin[c];
    all_fit &= std::abs(moved) < kNarrowLimit;
    out[c] = static_cast<float>(std::clamp(moved, -kNarrowLimit, kNarrowLimit));
  }
  return all_fit;
}

}  // namespace outskirts::neighbors
