#include "outskirts/uncertain/spatial_index.hpp"

namespace outskirts::uncertain {

void Region::surround(UncertainRow row, std::size_t columns, double own_reach) {
  low.resize(columns);
  high.resize(columns);
  for (std::size_t c = 0; c < columns; ++c) {
    low[c] = row.values[c] - own_reach * row.errors[c];
    high[c] = row.values[c] + own_reach * row.errors[c];
  }
}

SpatialIndex::SpatialIndex(const UncertainRows& rows, Context& context) : shape_(rows.shape) {
  constexpr std::size_t kLeafRows = 16;
  constexpr double kErrorWeight = 4;  // searches reach several errors out
  rows.validate();
  require_rows(rows.values, 1);
  const std::size_t count = rows.columns();
  cells_ = Matrix(rows.size(), 2 * count);
  const auto fill = [&](IndexSpan order, double weight) {
    Pacer pacer;
    for (std::size_t place = 0; place < order.size(); ++place, pacer.passed(count)) {
      for (std::size_t c = 0; c < count; ++c) {
        cells_[place][c] = rows.values[order[place]][c];
        cells_[place][count + c] = weight * rows.errors[order[place]][c];
      }
    }
  };
  fill(all_indices(rows.size()), kErrorWeight);
  tree_ = neighbors::build_kd_tree(cells_, kLeafRows, context);
  fill(tree_.order, 1);
  boxes_ = neighbors::bounding_boxes(tree_, cells_);
}

Indices SpatialIndex::node_sizes() const {
  Indices sizes;
  for (const auto& node : tree_.nodes) sizes.push_back(node.end - node.begin);
  return sizes;
}

void SpatialIndex::strike(Index place, Indices& node_sizes) const {
  for (Index node = 0;;) {
    --node_sizes[node];
    const Index first = tree_.nodes[node].children;
    if (first == 0) return;
    node = first + (place >= tree_.nodes[first].end);
  }
}

}  // namespace outskirts::uncertain
