// Likelihoods from a forest that tells flagged rows from the rest.
#pragma once

#include "outskirts/base/matrix.hpp"

namespace outskirts::likelihood {

// Each row's probability of being normal: its out-of-bag score, through the label-noise model.
// Without both flagged and other rows there is nothing to learn, and the labels stand.
Values from_forest(RowsView rows, IndexSpan flagged, std::uint64_t seed, Context& context);

}  // namespace outskirts::likelihood
