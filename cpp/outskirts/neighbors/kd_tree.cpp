#include "outskirts/neighbors/kd_tree.hpp"

#include <algorithm>
#include <limits>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/selection.hpp"

namespace outskirts::neighbors {
namespace {

struct Cut {
  std::size_t column;
  double value;
};

struct Keyed {
  double key;
  Index row;
};

// Kept from one node to the next.
struct Buffers {
  Values sums, squares;
  AlignedVector<Keyed> keyed;
};

// The mean of the column of largest variance, judged from a sample.
Cut choose_cut(RowsView rows, IndexSpan members, Buffers& buffers) {
  const std::size_t count =
      members.size() <= 32 ? (members.size() + 1) / 2 : 32 + members.size() / 64;
  const double* reference = rows[members[0]];
  Values &sums = buffers.sums, &squares = buffers.squares;
  for (Values* values : {&sums, &squares}) values->assign(rows.columns, 0);
  const double step = static_cast<double>(members.size()) / count;
  for (std::size_t i = 0; i < count; ++i) {
    const double* row = rows[members[static_cast<std::ptrdiff_t>(i * step)]];
    for (std::size_t c = 0; c < rows.columns; ++c) {
      sums[c] += row[c] - reference[c];
      squares[c] += square(row[c] - reference[c]);
    }
  }
  for (std::size_t c = 0; c < rows.columns; ++c) squares[c] -= sums[c] * (sums[c] / count);
  const std::size_t widest = std::max_element(squares.begin(), squares.end()) - squares.begin();
  return {widest, reference[widest] + sums[widest] / count};
}

// Returns the size of the left part. A cut at the mean falls into gaps between clusters, which
// makes tight boxes; near the leaves, a cut by rank fills them instead.
std::size_t split(RowsView rows, std::span<Index> members, std::size_t leaf_rows,
                  Buffers& buffers) {
  const Cut cut = choose_cut(rows, members, buffers);
  if (members.size() > 8 * leaf_rows) {
    const std::size_t left =
        move_to_front(members, [&](Index row) { return rows[row][cut.column] < cut.value; });
    if (std::min(left, members.size() - left) > members.size() / 64) return left;
  }
  const std::size_t left = round_up(members.size() / 2, leaf_rows);
  AlignedVector<Keyed>& keyed = buffers.keyed;
  keyed.resize(members.size());
  for (std::size_t i = 0; i < keyed.size(); ++i)
    keyed[i] = {rows[members[i]][cut.column], members[i]};
  nth_lowest(keyed, left, &Keyed::key);
  for (std::size_t i = 0; i < keyed.size(); ++i) members[i] = keyed[i].row;
  return left;
}

}  // namespace

void KdTree::divide(std::size_t parent, Index left_size) {
  if (left_size == 0) return;
  const simd::TreeNode node = nodes[parent];
  nodes[parent].children = static_cast<Index>(nodes.size());
  nodes.push_back({node.begin, node.begin + left_size, 0});
  nodes.push_back({node.begin + left_size, node.end, 0});
}

std::size_t KdTree::depth() const {
  Indices depths(nodes.size(), 1);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (const Index first = nodes[i].children) depths[first] = depths[first + 1] = depths[i] + 1;
  }
  return depths.back();
}

Indices KdTree::leaves() const {
  Indices found, waiting{0};
  while (!waiting.empty()) {
    const Index node = waiting.back(), children = nodes[node].children;
    waiting.pop_back();
    if (children == 0) {
      found.push_back(node);
    } else {
      waiting.insert(waiting.end(), {children + 1, children});
    }
  }
  return found;
}

KdTree build_kd_tree(RowsView rows, std::size_t leaf_rows, Context& context) {
  KdTree tree{all_indices(rows.rows), {{0, static_cast<Index>(rows.rows), 0}}};
  for (std::size_t level_begin = 0; level_begin < tree.nodes.size();) {
    const std::size_t count = tree.nodes.size() - level_begin;
    Indices left_sizes(count);
    const std::size_t block = block_for(20.0 * rows.rows / count);
    parallel_for(count, block, context, [&](std::size_t begin, std::size_t end) {
      Buffers buffers;
      for (std::size_t i = begin; i < end; ++i) {
        const simd::TreeNode& node = tree.nodes[level_begin + i];
        const auto members = std::span(tree.order).subspan(node.begin, node.end - node.begin);
        if (members.size() > leaf_rows) {
          left_sizes[i] = split(rows, members, leaf_rows, buffers);
        } else if (members.size() > leaf_rows / 2) {
          split(rows, members, leaf_rows / 2, buffers);
        }
      }
    });
    for (std::size_t i = 0; i < count; ++i) tree.divide(level_begin + i, left_sizes[i]);
    level_begin += count;
  }
  return tree;
}

Matrix bounding_boxes(const KdTree& tree, RowsView ordered) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Matrix boxes(2 * tree.nodes.size(), ordered.columns);
  Pacer pacer;
  for (std::size_t i = tree.nodes.size(); i-- > 0;) {
    const simd::TreeNode& node = tree.nodes[i];
    const RowsView inside = node.children == 0
                                ? ordered.slice(node.begin, node.end)
                                : RowsView(boxes).slice(2 * node.children, 2 * node.children + 4);
    double *low = boxes[2 * i], *high = boxes[2 * i + 1];
    std::fill_n(low, ordered.columns, kInfinity);
    std::fill_n(high, ordered.columns, -kInfinity);
    for (std::size_t row = 0; row < inside.rows; ++row, pacer.passed(ordered.columns)) {
      for (std::size_t c = 0; c < ordered.columns; ++c) {
        low[c] = std::min(low[c], inside[row][c]);
        high[c] = std::max(high[c], inside[row][c]);
      }
    }
  }
  return boxes;
}

}  // namespace outskirts::neighbors
