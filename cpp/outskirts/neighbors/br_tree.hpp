// An R-tree with a Bloom filter in each node; our formulation, after Hua, Xiao and Wang (2009).
//
// Entries are closed boxes, numbered from 0 in the order given; a point is a box without extent.
// Every answer is exact: the filters only end early the search for an entry that is absent.
// O(n log n) to load and amortised O(log n) to insert. The tree is packed afresh whenever it has
// doubled, so the order of insertion cannot ruin it.
#pragma once

#include <array>
#include <cstdint>

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"
#include "outskirts/neighbors/bloom_filter.hpp"

namespace outskirts::neighbors {

struct Boxes {
  RowsView low, high;
};

// How an entry must stand to the query.
enum class Relation { kEquals, kIntersects, kCovers };

struct Matches {
  Indices counts;           // per query
  Indices entries;          // query after query, each ascending
  std::size_t visited = 0;  // nodes whose children were tested
};

class BrTree {
 public:
  using Near = std::pair<double, Index>;  // a squared distance and an entry

  BrTree() = default;
  // `bloom_bits` is per entry and level; 0 gives a plain R-tree.
  BrTree(Boxes boxes, std::size_t bloom_bits, Context& context);

  std::size_t size() const { return ids_.size(); }
  std::size_t columns() const { return entries_.columns / 2; }

  // Adds none if it refuses one, or is cancelled.
  void insert(Boxes boxes, Context& context);
  // A query's bounds may be infinite.
  Matches find(Relation relation, Boxes queries, Context& context) const;
  // The k entries nearest to a point, ascending, then by number.
  void nearest(const double* point, std::size_t k, std::vector<Near>& found) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("entries", entries_)("ids", ids_)("bloom_bits", bloom_bits_);
  }
  void restore();

 private:
  static constexpr std::size_t kFanOut = 16;

  struct Node {
    Index level = 0;  // a leaf's is 0, and its children are entries
    Index count = 0;
    std::size_t entries = 0;
    BloomFilter filter;
    std::array<Index, kFanOut + 1> slots{};  // one spare, for the child that forces a split

    void adopt(Index child) { slots[count++] = child; }
    IndexSpan children() const { return {slots.data(), count}; }
  };

  const double* box_of(const Node& parent, Index child) const {
    return parent.level == 0 ? entries_[child] : boxes_[child];
  }
  void repack(Boxes added, Context& context);
  void pack(Index node, RowsView centres, std::span<Index> members, Index first, Context& context);
  Index add_node(Index level);
  void summarise(Index node);
  void fill_filter(Node& node, std::size_t room_for);
  void add_keys(const Node& node, BloomFilter& filter) const;
  void insert_below(Index node, Index entry);
  Index best_child(const Node& node, const double* box) const;
  void split_child(Index parent, Index child);
  template <Relation relation>
  void search(Index node, const double* query, std::uint64_t key, Matches& matches) const;
  void search_nearest(Index node, const double* point, std::size_t k,
                      std::vector<Near>& found) const;

  Matrix entries_;  // the lower corner, then the upper; in tree order up to `packed_`
  Indices ids_;
  std::size_t bloom_bits_ = 0;

  std::vector<std::uint64_t> keys_;  // each entry's hash
  std::vector<Node> nodes_;
  Matrix boxes_;  // of the nodes
  Index root_ = 0;
  std::size_t packed_ = 0;
  Values stretch_;  // makes the columns' extents comparable
};

}  // namespace outskirts::neighbors
