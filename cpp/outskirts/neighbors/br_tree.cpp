#include "outskirts/neighbors/br_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <utility>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/neighbors/rank_split.hpp"

namespace outskirts::neighbors {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void require_boxes(Boxes boxes, std::size_t columns) {
  require(boxes.low.rows == boxes.high.rows && boxes.low.columns == boxes.high.columns,
          "low and high differ in shape. Give one upper corner for each lower one.");
  if (boxes.low.columns != columns) {
    throw InvalidInput("The tree has " + std::to_string(columns) + " columns, but was given " +
                       std::to_string(boxes.low.columns) + ". Give one number per column.");
  }
  for (std::size_t i = 0; i < boxes.low.rows * columns; ++i) {
    const double low = boxes.low.data[i], high = boxes.high.data[i];
    if (low <= high) continue;
    const std::string where =
        " at row " + std::to_string(i / columns) + ", column " + std::to_string(i % columns);
    throw InvalidInput(low > high ? "low is above high" + where + ". Swap the two."
                                  : "There is NaN" + where + ". Replace it or drop the row.");
  }
}

void require_entries(Boxes boxes, std::size_t columns, std::size_t present) {
  require_boxes(boxes, columns);
  require_finite(boxes.low);
  require_finite(boxes.high);
  require(present + boxes.low.rows <= kMaxRows, "A tree holds at most two billion entries.");
}

void copy_box(Boxes boxes, std::size_t row, double* out) {
  std::copy_n(boxes.high[row], boxes.low.columns,
              std::copy_n(boxes.low[row], boxes.low.columns, out));
}

std::uint64_t key_of(const double* box, std::size_t columns) {
  std::uint64_t key = 0;
  // Adding 0 turns −0 into the 0 that it equals.
  for (std::size_t c = 0; c < 2 * columns; ++c)
    key = mix_bits(key + std::bit_cast<std::uint64_t>(box[c] + 0.0) + 1);
  return key;
}

void enlarge(double* box, const double* inner, std::size_t columns) {
  for (std::size_t c = 0; c < columns; ++c) {
    box[c] = std::min(box[c], inner[c]);
    box[columns + c] = std::max(box[columns + c], inner[columns + c]);
  }
}

void copy_centre(const double* box, std::size_t columns, double* out) {
  for (std::size_t c = 0; c < columns; ++c) out[c] = (box[c] + box[columns + c]) / 2;
}

// Past a few dozen entries, sorting by comparison would take longer than finding them.
void sort_entries(std::span<Index> entries) {
  if (entries.size() < 48) return std::sort(entries.begin(), entries.end());
  const Index largest = std::ranges::max(entries);
  Indices moved(entries.size());
  for (int shift = 0; shift < 32 && largest >> shift; shift += 8) {
    Index starts[257] = {};
    for (Index entry : entries) ++starts[((entry >> shift) & 255) + 1];
    std::partial_sum(starts, starts + 256, starts);
    for (Index entry : entries) moved[starts[(entry >> shift) & 255]++] = entry;
    std::ranges::copy(moved, entries.begin());
  }
}

// One over each column's span between its outer deciles, which wild cells leave alone.
Values stretch_of(RowsView centres) {
  const Indices sample = spread_indices(centres.rows, 500);
  Values stretch(centres.columns);
  for (std::size_t c = 0; c < centres.columns; ++c) {
    const Values cells = column_values(centres, c, sample);
    double span = quantile(cells, 0.9) - quantile(cells, 0.1);
    if (span == 0) span = quantile(cells, 1) - quantile(cells, 0);
    stretch[c] = span > 1e-150 ? 1 / span : 1;
  }
  return stretch;
}

}  // namespace

BrTree::BrTree(Boxes boxes, std::size_t bloom_bits, Context& context)
    : entries_(0, 2 * boxes.low.columns), bloom_bits_(bloom_bits) {
  require_entries(boxes, columns(), 0);
  repack(boxes, context);
}

void BrTree::restore() {
  require(entries_.rows == size() && entries_.columns % 2 == 0 && columns() <= 1'000'000,
          "The tree's sizes disagree.");
  require_finite(entries_);
  std::vector<bool> seen(size());
  for (Index id : ids_) {
    require(id < size() && !seen[id], "An entry's number is repeated or out of range.");
    seen[id] = true;
  }
  Context context(1);
  repack({}, context);
}

// Builds aside, so that a cancelled call leaves the tree as it was.
void BrTree::repack(Boxes added, Context& context) {
  require(columns() > 0, "The tree needs at least one column.");
  require(bloom_bits_ <= 64, "bloom_bits must be from 0 to 64.");
  const std::size_t count = size() + added.low.rows;
  Values given(entries_.columns);
  const auto box_at = [&](std::size_t position) -> const double* {
    if (position < size()) return entries_[position];
    copy_box(added, position - size(), given.data());
    return given.data();
  };
  Matrix centres(count, columns());
  for (std::size_t i = 0; i < count; ++i) copy_centre(box_at(i), columns(), centres[i]);

  BrTree tree;
  tree.entries_ = tree.boxes_ = Matrix(0, entries_.columns);
  tree.bloom_bits_ = bloom_bits_;
  tree.packed_ = count;
  tree.stretch_ = stretch_of(centres);
  Index height = 0;
  for (std::size_t room = kFanOut; room < count; room *= kFanOut) ++height;
  Indices order = all_indices(count);
  tree.pack(tree.add_node(height), centres, order, 0, context);
  centres = Matrix();

  tree.entries_.cells.reserve(count * entries_.columns);
  for (Index position : order) {
    if (tree.size() % 4096 == 0) context.poll();
    const double* box = box_at(position);
    tree.entries_.append(box);
    tree.keys_.push_back(key_of(box, columns()));
    tree.ids_.push_back(position < size() ? ids_[position] : position);
  }
  for (std::size_t node = tree.nodes_.size(); node-- > 0;) {
    if (node % 64 == 0 || tree.nodes_[node].level > 2) context.poll();
    tree.summarise(node);
  }
  *this = std::move(tree);
}

// Top down, so that siblings' centres never overlap. `members` become entries from `first` on.
void BrTree::pack(Index node, RowsView centres, std::span<Index> members, Index first,
                  Context& context) {
  const Index level = nodes_[node].level;
  if (level == 0) {
    for (Index i = 0; i < members.size(); ++i) nodes_[node].adopt(first + i);
    return;
  }
  std::size_t room = 1;
  for (Index below = 0; below < level; ++below) room *= kFanOut;
  const auto parts =
      equal_parts(centres, stretch_, members, (members.size() + room - 1) / room, context);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Index child = add_node(level - 1);
    nodes_[node].adopt(child);
  }
  for (std::size_t i = 0, begin = 0; i < parts.size(); begin += parts[i++].size()) {
    pack(nodes_[node].slots[i], centres, members.subspan(begin, parts[i].size()), first + begin,
         context);
  }
}

Index BrTree::add_node(Index level) {
  boxes_.cells.resize(++boxes_.rows * boxes_.columns);
  nodes_.emplace_back().level = level;
  return nodes_.size() - 1;
}

void BrTree::summarise(Index number) {
  Node& node = nodes_[number];
  double* box = boxes_[number];
  std::fill_n(std::fill_n(box, columns(), kInfinity), columns(), -kInfinity);
  node.entries = 0;
  for (Index child : node.children()) {
    enlarge(box, box_of(node, child), columns());
    node.entries += node.level == 0 ? 1 : nodes_[child].entries;
  }
  fill_filter(node, node.entries);
}

void BrTree::fill_filter(Node& node, std::size_t room_for) {
  if (bloom_bits_ == 0) return;
  node.filter = BloomFilter(room_for * bloom_bits_, node.level);
  add_keys(node, node.filter);
}

void BrTree::add_keys(const Node& node, BloomFilter& filter) const {
  for (Index child : node.children()) {
    node.level == 0 ? filter.add(keys_[child]) : add_keys(nodes_[child], filter);
  }
}

void BrTree::insert(Boxes boxes, Context& context) {
  require_entries(boxes, columns(), size());
  if (size() + boxes.low.rows > 2 * packed_) return repack(boxes, context);
  // So that an interrupt adds nothing, a short insertion never polls and a long one uses a copy.
  const std::size_t short_rows = 30'000 / columns() + 1;
  if (boxes.low.rows > short_rows) {
    BrTree grown = *this;
    for (std::size_t begin = 0; begin < boxes.low.rows; begin += short_rows, context.poll()) {
      const std::size_t end = std::min(begin + short_rows, boxes.low.rows);
      grown.insert({boxes.low.slice(begin, end), boxes.high.slice(begin, end)}, context);
    }
    *this = std::move(grown);
    return;
  }
  Values box(entries_.columns);
  for (std::size_t row = 0; row < boxes.low.rows; ++row) {
    copy_box(boxes, row, box.data());
    entries_.append(box.data());
    keys_.push_back(key_of(box.data(), columns()));
    ids_.push_back(size());
    insert_below(root_, size() - 1);
    if (nodes_[root_].count <= kFanOut) continue;
    const Index full = std::exchange(root_, add_node(nodes_[root_].level + 1));
    nodes_[root_].adopt(full);
    split_child(root_, full);
    summarise(root_);
  }
}

void BrTree::insert_below(Index number, Index entry) {
  if (nodes_[number].level == 0) {
    nodes_[number].adopt(entry);
  } else {
    const Index child = best_child(nodes_[number], entries_[entry]);
    insert_below(child, entry);
    if (nodes_[child].count > kFanOut) split_child(number, child);
  }
  enlarge(boxes_[number], entries_[entry], columns());
  Node& node = nodes_[number];
  if (++node.entries * bloom_bits_ > node.filter.bits()) fill_filter(node, node.entries * 3 / 2);
  node.filter.add(keys_[entry]);
}

// The child whose edges grow least, then the smallest. Volumes would be 0 for flat boxes.
Index BrTree::best_child(const Node& node, const double* box) const {
  const std::size_t d = columns();
  Index best = node.slots[0];
  std::pair least(kInfinity, kInfinity);
  for (Index child : node.children()) {
    const double* own = boxes_[child];
    double growth = 0, edges = 0;
    for (std::size_t c = 0; c < d; ++c) {
      growth +=
          stretch_[c] * (std::max(own[c] - box[c], 0.0) + std::max(box[d + c] - own[d + c], 0.0));
      edges += stretch_[c] * (own[d + c] - own[c]);
    }
    if (std::pair(growth, edges) >= least) continue;
    least = {growth, edges};
    best = child;
  }
  return best;
}

void BrTree::split_child(Index parent, Index child) {
  const Index sibling = add_node(nodes_[child].level);
  const auto slots = nodes_[child].slots;
  Matrix centres(slots.size(), columns());
  for (std::size_t i = 0; i < slots.size(); ++i)
    copy_centre(box_of(nodes_[child], slots[i]), columns(), centres[i]);
  Indices order = all_indices(slots.size());
  split_at_rank(centres, stretch_, order, kFanOut / 2);
  nodes_[child].count = 0;
  for (std::size_t i = 0; i < order.size(); ++i)
    nodes_[i < kFanOut / 2 ? child : sibling].adopt(slots[order[i]]);
  summarise(child);
  summarise(sibling);
  nodes_[parent].adopt(sibling);
}

template <Relation relation>
void BrTree::search(Index number, const double* query, std::uint64_t key, Matches& matches) const {
  const Node& node = nodes_[number];
  if (relation == Relation::kEquals && !node.filter.may_hold(key)) return;
  ++matches.visited;
  const std::size_t d = columns();
  // A box passes if its lower corner is at most `ceiling` and its upper at least `floor`.
  const double* ceiling = relation == Relation::kIntersects ? query + d : query;
  const double* floor = relation == Relation::kIntersects ? query : query + d;
  std::array<Index, kFanOut + 1> passed = node.slots;
  std::size_t count = node.count;
  // Column by column, the tests need no branch that the processor could guess wrong.
  for (std::size_t c = 0; c < d && count > 0; ++c) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double* box = box_of(node, passed[kept] = passed[i]);
      kept += (box[c] <= ceiling[c]) & (box[d + c] >= floor[c]);
    }
    count = kept;
  }
  for (Index child : IndexSpan(passed.data(), count)) {
    if (node.level > 0) {
      search<relation>(child, query, key, matches);
    } else if (relation != Relation::kEquals || std::equal(query, query + 2 * d, entries_[child])) {
      matches.entries.push_back(ids_[child]);
    }
  }
}

Matches BrTree::find(Relation relation, Boxes queries, Context& context) const {
  require_boxes(queries, columns());
  constexpr std::size_t kBlock = 256;
  std::vector<Matches> parts((queries.low.rows + kBlock - 1) / kBlock);
  parallel_for(queries.low.rows, kBlock, context, [&](std::size_t begin, std::size_t end) {
    Matches part;
    Values box(entries_.columns);
    for (std::size_t row = begin, polled_at = 0; row < end; ++row) {
      copy_box(queries, row, box.data());
      const std::size_t before = part.entries.size();
      if (relation == Relation::kEquals) {
        search<Relation::kEquals>(root_, box.data(), key_of(box.data(), columns()), part);
      } else if (relation == Relation::kIntersects) {
        search<Relation::kIntersects>(root_, box.data(), 0, part);
      } else {
        search<Relation::kCovers>(root_, box.data(), 0, part);
      }
      sort_entries(std::span(part.entries).subspan(before));
      part.counts.push_back(part.entries.size() - before);
      if (part.visited < polled_at + 1000) continue;
      polled_at = part.visited;
      context.poll();
    }
    parts[begin / kBlock] = std::move(part);
  });
  Matches all;
  for (Matches& part : parts) {
    all.counts.insert(all.counts.end(), part.counts.begin(), part.counts.end());
    all.entries.insert(all.entries.end(), part.entries.begin(), part.entries.end());
    all.visited += part.visited;
    part = Matches();
  }
  return all;
}

void BrTree::nearest(const double* point, std::size_t k, std::vector<Near>& found) const {
  found.clear();
  if (k > 0) search_nearest(root_, point, k, found);
}

void BrTree::search_nearest(Index number, const double* point, std::size_t k,
                            std::vector<Near>& found) const {
  const Node& node = nodes_[number];
  const std::size_t d = columns();
  const auto reach = [&] { return found.size() < k ? kInfinity : found.back().first; };
  std::array<Near, kFanOut + 1> children;
  std::size_t count = 0;
  for (Index child : node.children()) {
    const double* box = box_of(node, child);
    double squared = 0;
    for (std::size_t c = 0; c < d; ++c)
      squared += square(point[c] - std::max(box[c], std::min(point[c], box[d + c])));
    if (squared > reach()) continue;
    if (node.level > 0) {
      children[count++] = {squared, child};
      continue;
    }
    const Near near(squared, ids_[child]);
    found.insert(std::upper_bound(found.begin(), found.end(), near), near);
    if (found.size() > k) found.pop_back();
  }
  while (count > 0) {
    Near& next = *std::min_element(children.begin(), children.begin() + count);
    if (next.first > reach()) return;
    const Index child = next.second;
    next = children[--count];
    search_nearest(child, point, k, found);
  }
}

}  // namespace outskirts::neighbors
