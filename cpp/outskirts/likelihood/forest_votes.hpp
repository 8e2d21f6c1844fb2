// Likelihoods from a forest that tells flagged rows from the rest.
#pragma once

#include "outskirts/forest/extra_trees.hpp"

namespace outskirts::likelihood {

// Trees too small to learn single wrong labels. They grow with the number of flags.
forest::ExtraTreesOptions noise_tolerant_trees(std::size_t rows, std::size_t flags,
                                               std::uint64_t seed);

// Each row's probability of being normal: its out-of-bag score, through the label-noise model.
// Without both flagged and other rows there is nothing to learn, and the labels stand.
Values from_forest(RowsView rows, IndexSpan flagged, std::uint64_t seed, Context& context);

}  // namespace outskirts::likelihood
