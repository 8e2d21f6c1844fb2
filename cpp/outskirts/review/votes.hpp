// Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) that tell finds from cleared rows.
//
// They are grown anew after each verdict, on the sketch's bytes. A row costs O(trees * splits) byte
// operations, sixteen rows at a time.
#pragma once

#include "outskirts/review/sketch.hpp"
#include "outskirts/review/verdicts.hpp"

namespace outskirts::review {

// For every row, the mean share of finds in its leaves.
std::vector<float> votes_of(const Sketch& sketch, const Verdicts& verdicts,
                            const VoteOptions& options, std::uint64_t seed, Context& context);

}  // namespace outskirts::review
