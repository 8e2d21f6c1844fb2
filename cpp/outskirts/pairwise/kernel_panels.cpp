#include "outskirts/pairwise/kernel_panels.hpp"

#include <algorithm>
#include <type_traits>

#include "outskirts/base/parallel.hpp"

namespace outskirts::pairwise {
namespace {

using simd::kMaxTileQueries;

// The dot form of the RBF kernel cancels terms of this size, which costs about 1e-12, or 1e-5 in
// single precision. Queries farther from the origin take the slower difference form.
template <class Real>
constexpr Real kLargestDotTerm = std::is_same_v<Real, double> ? 4096 : 64;

template <class Real>
simd::Pairing pairing_for(const Kernel& kernel, Real query_term) {
  if (kernel.kind != KernelKind::kRbf) return simd::kPower;
  return -query_term <= kLargestDotTerm<Real> ? simd::kGaussianByDot : simd::kGaussianByDistance;
}

}  // namespace

template <class Real>
KernelPanels<Real>::KernelPanels(const Kernel& kernel, const EmbeddedIn<Real>& rows,
                                 IndexSpan picks)
    : kernel_(kernel), panels_(rows.columns) {
  const std::vector<Real> origin(rows.columns);
  panels_.reserve(picks.size());
  Pacer pacer;
  for (Index pick : picks) {
    pacer.passed(origin.size());
    if (pick == kPadding) {
      panels_.append(origin.data(), 0);
    } else {
      panels_.append(rows[pick], rows.terms[pick]);
    }
  }
}

// Calls `use(pairing, tile, places)`, where `places` are the tile's queries' positions in `picks`.
template <class Real>
template <class Use>
void KernelPanels<Real>::for_each_tile(const EmbeddedIn<Real>& queries, IndexSpan picks,
                                       Context& context, Use use) const {
  const int degree = kernel_.kind == KernelKind::kPolynomial ? kernel_.degree : 1;
  // Blocks shorter than usual, so that the threads end a short loop together.
  const std::size_t usual = panels_.query_block();
  const std::size_t block = std::min(usual, round_up(usual / 8, kMaxTileQueries / 2));
  parallel_for(picks.size(), block, context, [&](std::size_t begin, std::size_t end) {
    struct Batch {
      simd::Pairing pairing;
      std::size_t count;
      const Real* pointers[kMaxTileQueries];
      Real terms[kMaxTileQueries];
      std::size_t places[kMaxTileQueries];
    } near, far;
    near.pairing = pairing_for(kernel_, Real{0});
    far.pairing = simd::kGaussianByDistance;
    near.count = far.count = 0;
    const auto flush = [&](Batch& batch) {
      if (batch.count == 0) return;
      use(batch.pairing, panels_.tile(batch.pointers, batch.terms, batch.count, degree),
          batch.places);
      batch.count = 0;
    };
    for (std::size_t place = begin; place < end; ++place) {
      const Index pick = picks[place];
      if (pick == kPadding) continue;
      Batch& batch = pairing_for(kernel_, queries.terms[pick]) == near.pairing ? near : far;
      batch.pointers[batch.count] = queries[pick];
      batch.terms[batch.count] = queries.terms[pick];
      batch.places[batch.count] = place;
      if (++batch.count == kMaxTileQueries) flush(batch);
    }
    flush(near);
    flush(far);
  });
}

template <class Real>
void KernelPanels<Real>::values(const EmbeddedIn<Real>& queries, IndexSpan picks, Real* out,
                                Context& context) const {
  for_each_tile(queries, picks, context, [&](auto pairing, const auto& tile, auto* places) {
    Real* out_rows[kMaxTileQueries];
    for (std::size_t i = 0; i < tile.query_count; ++i)
      out_rows[i] = out + places[i] * padded_rows();
    simd::kernels_in<Real>().store[pairing](tile, out_rows);
  });
}

template <class Real>
Values KernelPanels<Real>::sums(const EmbeddedIn<Real>& queries, IndexSpan picks,
                                const Real* weights, Context& context) const {
  Values results(picks.size());
  for_each_tile(queries, picks, context, [&](auto pairing, const auto& tile, auto* places) {
    double sums[kMaxTileQueries];
    simd::kernels_in<Real>().weighted_sum[pairing](tile, weights, sums);
    for (std::size_t i = 0; i < tile.query_count; ++i) results[places[i]] = sums[i];
  });
  return results;
}

template <class Real>
KernelExpansion<Real>::KernelExpansion(const Kernel& kernel, const EmbeddedIn<Real>& rows,
                                       IndexSpan picks, ValueSpan weights) {
  if (kernel.kind == KernelKind::kLinear) {
    // A linear expansion is one vector.
    EmbeddedIn<Real> total{rows.columns, AlignedVector<Real>(rows.columns, 0), {0}, {}};
    for (std::size_t i = 0; i < picks.size(); ++i) {
      for (std::size_t c = 0; c < rows.columns; ++c)
        total.cells[c] += weights[i] * rows[picks[i]][c];
    }
    rows_ = KernelPanels(kernel, total, Indices{0});
    weights_.assign(1, 1);
  } else {
    rows_ = KernelPanels(kernel, rows, picks);
    weights_.assign(weights.begin(), weights.end());
  }
  weights_.resize(rows_.padded_rows(), 0);
}

template class KernelPanels<double>;
template class KernelPanels<float>;
template class KernelExpansion<double>;
template class KernelExpansion<float>;

}  // namespace outskirts::pairwise
