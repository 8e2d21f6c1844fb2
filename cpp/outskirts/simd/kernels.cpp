// Compiled once per instruction set; the table named by OUTSKIRTS_KERNELS is its only export.
#include "outskirts/simd/kernels.hpp"

#include "outskirts/simd/column_maps.hpp"
#include "outskirts/simd/column_sort.hpp"
#include "outskirts/simd/gaussians.hpp"
#include "outskirts/simd/lane_distances.hpp"
#include "outskirts/simd/node_scans.hpp"
#include "outskirts/simd/packet_search.hpp"
#include "outskirts/simd/row_operations.hpp"
#include "outskirts/simd/row_sets.hpp"
#include "outskirts/simd/smo_scans.hpp"
#include "outskirts/simd/tiles.hpp"

#define OUTSKIRTS_QUOTE(name) #name
#define OUTSKIRTS_NAME(name) OUTSKIRTS_QUOTE(name)

namespace outskirts::simd {

namespace {

template <class Real>
constexpr KernelsIn<Real> kKernelsIn = {
    .store = {store_tile<kPower>, store_tile<kSquaredDistance>, store_tile<kGaussianByDot>,
              store_tile<kGaussianByDistance>},
    .weighted_sum = {sum_tile<kPower>, sum_tile<kSquaredDistance>, sum_tile<kGaussianByDot>,
                     sum_tile<kGaussianByDistance>},
    .smo_update = smo_update,
    .smo_partner = smo_partner,
};

}  // namespace

extern const Kernels OUTSKIRTS_KERNELS;
constexpr Kernels OUTSKIRTS_KERNELS = {
    .name = OUTSKIRTS_NAME(OUTSKIRTS_KERNELS),
    .float_lanes = kFloatLanes,
    .rescale = rescale<double>,
    .rescale_narrow = rescale<float>,
    .centre_rows = centre_rows,
    .sort_columns = sort_columns,
    .draw_in = draw_in,
    .wide = kKernelsIn<double>,
    .narrow = kKernelsIn<float>,
    .gaussian_distances = gaussian_distances,
    .nearest = nearest_in_tile,
    .nearest_by_lane = nearest_by_lane,
    .mean_root = mean_root,
    .search_by_dot = search_packet<float, true>,
    .search_narrow = search_packet<float, false>,
    .search_wide = search_packet<double, false>,
    .widen_ranges = widen_ranges,
    .count_at_most = count_at_most,
    .move_above = move_above,
    .route = route,
    .rows_at_most = rows_at_most,
    .fork_sets = fork_sets,
    .unite_sets = unite_sets,
    .whitened_norms = whitened_norms,
    .add_scatter = add_scatter,
    .soft_max = soft_max,
    .combine_rows = combine_rows,
    .subtract_outer = subtract_outer,
    .rotate_rows = rotate_rows,
    .multiply_add_peak = multiply_add_peak,
};

}  // namespace outskirts::simd
