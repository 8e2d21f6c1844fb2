// An upper bound on the outliers among some rows, from a random sample of them.
//
// A reviewer watches the bound and stops when it pleases them, which would spoil an ordinary
// interval. This one holds at every sample size at once: it is a confidence sequence for sampling
// without replacement, by betting (Waudby-Smith and Ramdas, 2020). O(sample * log rows).
#pragma once

#include <cstddef>
#include <span>

namespace outskirts::review {

// The rows hold more outliers than this, those of the sample included, with a chance of at most
// 1 - `confidence`. `are_finds` is in the order of drawing.
std::size_t most_outliers(std::size_t rows, std::span<const bool> are_finds, double confidence);

}  // namespace outskirts::review
