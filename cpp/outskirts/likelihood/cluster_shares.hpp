// Likelihoods from the labels around a row; our formulation, after Liu, Xiao, Yu, Hao and Cao
// (2014). Each is the probability that the row is normal. `flagged` lists the flagged rows.
#pragma once

#include "outskirts/cluster/kernel_kmeans.hpp"
#include "outskirts/neighbors/local_outlier_factor.hpp"

namespace outskirts::likelihood {

// The share of unflagged rows in the row's cluster; 0 for a row that is alone in it.
Values from_kernel_kmeans(RowsView rows, IndexSpan flagged,
                          const cluster::KernelKMeansOptions& options, Context& context);

// The share of unflagged rows, the row included, within its mean reachability distance.
Values from_kernel_lof(RowsView rows, IndexSpan flagged, const neighbors::LofOptions& options,
                       Context& context);

}  // namespace outskirts::likelihood
