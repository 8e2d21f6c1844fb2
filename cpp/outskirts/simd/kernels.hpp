// The inner loops, as a table of functions compiled once for each instruction set.
//
// Arguments are plain structs of raw pointers: an inline function shared with the rest of the
// library could be emitted here with wide instructions and picked by the linker for everyone.
#pragma once

#include <cstddef>
#include <cstdint>

namespace outskirts::simd {

// (cell − origin) * factor within ±limit, for `count` cells that lie `step` apart.
struct Rescaling {
  const double* cells;
  std::size_t step, count;
  double origin, factor, limit;
};

// The same for rows that lie `step` apart, with an origin for each column.
struct Centring {
  const double* cells;
  std::size_t step, rows, columns;
  const double* origin;
  double factor, limit;
};

inline constexpr std::size_t kSortedColumns = 8;

// A panel holds this many rows column by column, so that vector lanes run across rows.
inline constexpr std::size_t kPanelRows = 32;
inline constexpr std::size_t kMaxTileQueries = 64;
// From this many columns, loops pass over those that are zero. They fill any vector.
inline constexpr std::size_t kFewestSparseColumns = 16;

// What a tile computes from a query q with term a, and a row r with term b.
enum Pairing {
  kPower,               // (q·r + a)^degree
  kSquaredDistance,     // |q − r|² + b
  kGaussianByDot,       // 2^(q·r + a + b)
  kGaussianByDistance,  // 2^(−|q − r|² / 2)
  kPairings,
};

template <class Real>
struct TileIn {
  const Real* const* queries;
  const Real* query_terms;
  std::size_t query_count;  // at most kMaxTileQueries
  const Real* panels;
  const Real* row_terms;
  std::size_t panel_count;
  std::size_t columns;
  int degree;
};
using Tile = TileIn<double>;

inline constexpr std::size_t kBankLanes = 16;

// For each query, the least squared distance to the rows in each lane.
struct LaneSearch {
  const float* queries;  // column by column
  std::size_t query_count, query_stride, columns;
  const float* cells;  // layers by columns by kBankLanes
  std::size_t layers;
  // If these are given, a query passes over the rows that have its tag.
  const std::uint32_t *query_tags, *row_tags;
  float* out;
  std::size_t out_stride;
};

// A run of solver variables, a multiple of kPanelRows long. A barrier is 0 where the variable
// may move that way, and infinite where it may not.
template <class Real>
struct SmoRun {
  Real* gradient;
  const Real* rise_barrier;
  const Real* fall_barrier;
  const Real* diagonal;
  std::size_t count;
};

struct SmoScan {
  std::size_t riser;  // the variable with the lowest gradient that may rise
  double lowest;
  double highest;  // among those that may fall
};

struct TreeNode {
  std::uint32_t begin, end;
  std::uint32_t children;  // the first of two; 0 in a leaf
};

inline constexpr std::size_t kPacketQueries = 32;
inline constexpr std::size_t kPacketRecords = 1024;
inline constexpr std::size_t kStripRows = 8;

struct KeptRow {
  std::uint32_t row;
  std::uint32_t queries;  // a bit for each that keeps it
};

// A filter for the k nearest rows of up to kPacketQueries nearby queries. It keeps each row whose
// computed squared distance is at most kth * stretch + norm_slack * |q|².
template <class Real>
struct PacketSearch {
  const TreeNode* nodes;
  const Real* boxes;  // per node: the lower corner, then the upper
  // In double precision, the rows in tree order, readable for kStripRows rows past their end. In
  // single precision, each leaf's rows in strips of kStripRows: their squared lengths, and then
  // their cells column by column.
  const Real* rows;
  const std::uint32_t* first_strips;  // per node
  // Optional: for each strip, a bit for each column that is not all zero, in whole words.
  const std::uint64_t* used_columns;
  const Real* queries;
  const double* squared_radii;  // if given, these stand in for kth, and k is 1
  std::size_t query_count, columns, k, depth;
  Real stretch, norm_slack;
  // 64-byte aligned, 128 * (3 * columns + k + 3 * depth + 8 + kPacketRecords) bytes.
  void* scratch;
  // Told of the kept rows, up to kPacketRecords at a time.
  void (*keep)(void* collector, const KeptRow*, std::size_t count);
  void* collector;
};

inline constexpr std::size_t kNodeColumnStep = 16;

// The rows of a tree node. `stride` is a multiple of kNodeColumnStep.
struct NodeRows {
  const float* cells;
  std::size_t stride;
  const std::uint32_t* picks;
  std::size_t count;
};

inline constexpr std::size_t kRunRows = 8 * kPanelRows;
inline constexpr std::size_t kScatterStep = 4, kScatterBand = 128;
inline constexpr double kLargestNorm = 1e300;

// Up to kRunRows rows in panels, taken about a centre. Its `side` is columns + 1, rounded up to
// kScatterStep.
struct CentredRun {
  const double* panels;
  std::size_t panel_count, columns;
  const double* centre;
  double* scratch;  // `side` values for each row
};

inline constexpr std::size_t kRoutedRows = 128;

// Rows that are `here` move to `right` if their cell is above the threshold.
struct Turn {
  std::uint32_t column;
  float threshold;
  std::int32_t here, right;
};

struct Route {
  std::int32_t start;
  std::uint32_t turn_count;
};

// Trees, for a block of rows laid out column by column. A row's place in a tree is the leftmost
// leaf below it, as that leaf's value shifted up by `leaf_bits`, plus its number.
struct Routing {
  const float* cells;  // columns by kRoutedRows
  const Route* routes;
  std::size_t route_count;
  const Turn* turns;  // route by route, parents first
  int leaf_bits;
};

inline constexpr std::size_t kSievedRows = 512, kLadderStep = 16;

// A bit for each row of a block.
struct alignas(64) RowSet {
  std::uint64_t words[kSievedRows / 64];
};

// Ascending thresholds under levels that each hold the last key of every step of the next. A level
// is padded with infinity to whole steps, and ends in one.
struct Ladder {
  const float* keys;
  const std::uint32_t* level_starts;  // from the top
  std::size_t levels, thresholds;
};

// A block's rows part at few of a column's thresholds, so runs of thresholds share a set of rows.
// For some thresholds: a bit for each that starts a new set, and the last set before them.
struct SetStarts {
  static constexpr std::uint32_t kThresholds = 32;

  std::uint32_t bits, before;
};

// Of the rows in the slot `right`, those that pass the threshold `cut` move to the slot `left`.
struct Fork {
  std::uint32_t left, right, cut;
};

// A part of a row-major matrix.
struct RowBlock {
  double* cells;
  std::size_t stride, rows, columns;
};

// The loops that come in both precisions.
template <class Real>
struct KernelsIn {
  void (*store[kPairings])(const TileIn<Real>&, Real* const* out_rows);
  void (*weighted_sum[kPairings])(const TileIn<Real>&, const Real* weights, double* out);
  // Adds step * (rise_row − fall_row) to the gradient, then scans it.
  SmoScan (*smo_update)(const SmoRun<Real>&, Real step, const Real* rise_row, const Real* fall_row);
  // The variable whose fall, paired with the riser, lowers the objective most.
  std::size_t (*smo_partner)(const SmoRun<Real>&, std::size_t riser, const Real* rise_row,
                             Real least_curvature);
};

struct Kernels {
  const char* name;
  std::size_t float_lanes;
  void (*rescale)(const Rescaling&, double* out);
  void (*rescale_narrow)(const Rescaling&, float* out);
  // Also gives each result's squared length. `out` may be the cells themselves.
  void (*centre_rows)(const Centring&, double* out, double* norms);
  // Of rows by kSortedColumns cells. NaN is counted in `blanks`, and becomes infinity.
  void (*sort_columns)(double* cells, std::size_t rows, double* blanks);
  // factor * asinh(cell), for cells up to 1e150.
  void (*draw_in)(double* cells, std::size_t count, double factor);

  KernelsIn<double> wide;
  KernelsIn<float> narrow;
  // Turns squared distances d² into √(2 − 2 exp(−gamma d²)). Rounds the count up to a multiple
  // of 8.
  void (*gaussian_distances)(double* squares, std::size_t count, double gamma);
  void (*nearest)(const Tile&, std::uint32_t* out_rows, double* out_squared_distances);
  void (*nearest_by_lane)(const LaneSearch&);
  // Of the `nearest` least among whole banks of squares, leaving out infinite ones; else 0.
  double (*mean_root)(const float* squares, std::size_t count, std::size_t nearest);

  // Each returns false, early, if its slack is too coarse for the distances that it meets.
  bool (*search_by_dot)(const PacketSearch<float>&);
  bool (*search_narrow)(const PacketSearch<float>&);
  bool (*search_wide)(const PacketSearch<double>&);

  // Makes each column's range hold the rows, of which there must be one.
  void (*widen_ranges)(const NodeRows&, float* low, float* high);
  // Per column, how many rows are at most its threshold.
  void (*count_at_most)(const NodeRows&, const float* thresholds, float* counts);
  // Rows whose place is `from` go `to` another if their bin is above the `last`.
  void (*move_above)(const std::uint8_t* bins, std::uint8_t last, std::uint8_t from,
                     std::uint8_t to, std::uint8_t* places, std::size_t count);
  // Adds up each row's leaf values by trying every split on every row, which beats walking a small
  // tree.
  void (*route)(const Routing&, double* totals);
  // For each threshold, the `rows` whose finite cell is at most that. Adds the distinct ones to the
  // `used` sets, and returns how many are then used. The cells must be readable to the block's end.
  std::uint32_t (*rows_at_most)(const Ladder&, const float* cells, const RowSet& rows, SetStarts*,
                                RowSet* sets, std::uint32_t used);
  void (*fork_sets)(const Fork*, std::size_t count, const SetStarts*, const RowSet* sets,
                    RowSet* slots);
  void (*unite_sets)(const RowSet*, const std::uint32_t* picks, std::size_t count, RowSet* out);

  // |W z|² for each row z, at most kLargestNorm. W is square and lower triangular.
  void (*whitened_norms)(const CentredRun&, const double* whitener, double* out);
  // Adds Σ weight (z, 1)(z, 1)ᵀ to the lower triangle of `sums`, which is `side` by `side`: to
  // kScatterBand of its lines, from `first`, so that threads can share them. The band from 0
  // must come first, since it fills the scratch for the others.
  void (*add_scatter)(const CentredRun&, const double* weights, std::size_t first, double* sums);
  // Turns term_count by kRunRows logarithms into each column's shares. The log of a column's sum
  // is its peak + log(total).
  void (*soft_max)(double* terms, std::size_t term_count, double* peaks, double* totals);

  // out = Σ weights[r] * row r.
  void (*combine_rows)(const RowBlock&, const double* weights, double* out);
  // Subtracts a xᵀ, and b yᵀ if that is given.
  void (*subtract_outer)(const RowBlock&, const double* a, const double* x, const double* b,
                         const double* y);
  // Turns each row against the next, from the top down.
  void (*rotate_rows)(const RowBlock&, const double* cosines, const double* sines);

  // Runs independent multiply-adds and returns how many: the yardstick for the tiles.
  double (*multiply_add_peak)(std::size_t rounds, double* sink);
};

// The widest table that the CPU supports, or the one that OUTSKIRTS_SIMD names.
const Kernels& kernels();
// Narrowest first, ended by nullptr.
const Kernels* const* supported_kernels();

template <class Real>
const KernelsIn<Real>& kernels_in() {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return kernels().narrow;
  } else {
    return kernels().wide;
  }
}

}  // namespace outskirts::simd
