#include "outskirts/pairwise/kernel_panels.hpp"

#include <algorithm>

#include "outskirts/base/parallel.hpp"

namespace outskirts::pairwise {
namespace {

using simd::kMaxTileQueries;

// The dot form of the RBF kernel cancels terms of this size, which costs about 1e-12. Queries
// farther from the origin take the slower difference form.
constexpr double kLargestDotTerm = 4096;

simd::Pairing pairing_for(const Kernel& kernel, double query_term) {
  if (kernel.kind != KernelKind::kRbf) return simd::kPower;
  return -query_term <= kLargestDotTerm ? simd::kGaussianByDot : simd::kGaussianByDistance;
}

}  // namespace

KernelPanels::KernelPanels(const Kernel& kernel, const Embedded& rows, IndexSpan picks)
    : kernel_(kernel), panels_(rows.coordinates.columns) {
  const Values origin(rows.coordinates.columns);
  panels_.reserve(picks.size());
  Pacer pacer;
  for (Index pick : picks) {
    pacer.passed(origin.size());
    if (pick == kPadding) {
      panels_.append(origin.data(), 0);
    } else {
      panels_.append(rows.coordinates[pick], rows.terms[pick]);
    }
  }
}

// Calls `use(pairing, tile, places)`, where `places` are the tile's queries' positions in `picks`.
template <class Use>
void KernelPanels::for_each_tile(const Embedded& queries, IndexSpan picks, Context& context,
                                 Use use) const {
  const int degree = kernel_.kind == KernelKind::kPolynomial ? kernel_.degree : 1;
  parallel_for(
      picks.size(), panels_.query_block(), context, [&](std::size_t begin, std::size_t end) {
        for (const simd::Pairing pairing : {pairing_for(kernel_, 0), simd::kGaussianByDistance}) {
          const double* pointers[kMaxTileQueries];
          double terms[kMaxTileQueries];
          std::size_t places[kMaxTileQueries];
          for (std::size_t next = begin; next < end;) {
            std::size_t count = 0;
            for (; next < end && count < kMaxTileQueries; ++next) {
              const Index pick = picks[next];
              if (pick == kPadding || pairing_for(kernel_, queries.terms[pick]) != pairing)
                continue;
              pointers[count] = queries.coordinates[pick];
              terms[count] = queries.terms[pick];
              places[count++] = next;
            }
            if (count > 0) use(pairing, panels_.tile(pointers, terms, count, degree), places);
          }
        }
      });
}

void KernelPanels::values(const Embedded& queries, IndexSpan picks, double* out,
                          Context& context) const {
  for_each_tile(queries, picks, context, [&](auto pairing, const simd::Tile& tile, auto* places) {
    double* out_rows[kMaxTileQueries];
    for (std::size_t i = 0; i < tile.query_count; ++i)
      out_rows[i] = out + places[i] * padded_rows();
    simd::kernels().store[pairing](tile, out_rows);
  });
}

KernelExpansion::KernelExpansion(const Kernel& kernel, const Embedded& rows, IndexSpan picks,
                                 ValueSpan weights) {
  if (kernel.kind == KernelKind::kLinear) {
    // A linear expansion is one vector.
    Embedded total{Matrix(1, rows.coordinates.columns), {0.0}, {}};
    for (std::size_t i = 0; i < picks.size(); ++i) {
      for (std::size_t c = 0; c < rows.coordinates.columns; ++c) {
        total.coordinates[0][c] += weights[i] * rows.coordinates[picks[i]][c];
      }
    }
    rows_ = KernelPanels(kernel, total, Indices{0});
    weights_.assign(1, 1.0);
  } else {
    rows_ = KernelPanels(kernel, rows, picks);
    weights_.assign(weights.begin(), weights.end());
  }
  weights_.resize(rows_.padded_rows(), 0.0);
}

Values KernelExpansion::at(const Embedded& queries, IndexSpan picks, Context& context) const {
  Values results(picks.size());
  rows_.for_each_tile(queries, picks, context,
                      [&](auto pairing, const simd::Tile& tile, auto* places) {
                        double sums[kMaxTileQueries];
                        simd::kernels().weighted_sum[pairing](tile, weights_.data(), sums);
                        for (std::size_t i = 0; i < tile.query_count; ++i)
                          results[places[i]] = sums[i];
                      });
  return results;
}

Values KernelExpansion::at(const Embedded& queries, Context& context) const {
  return at(queries, all_indices(queries.size()), context);
}

}  // namespace outskirts::pairwise
