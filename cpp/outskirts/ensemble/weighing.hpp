// How the members' and the channels' weights follow the labels.
#pragma once

#include "outskirts/ensemble/member.hpp"

namespace outskirts::ensemble {

// Each of these is from 0 to 1, and goes by out-of-sample `scores` of the pool.

// How far the labelled rows were picked from the top of a ranking that resembles the scores.
double review_bias(const Pool& pool, ValueSpan scores, const WeighingOptions& options);
// The share of flagged rows among as many top rows as there are flags.
double precision_of_flags(const Pool& pool, ValueSpan scores);
// How far the flags could as well have fallen at random.
double randomness_of_flags(const Pool& pool, ValueSpan scores, const RuleOptions& options);
// How far the flagged rows stand so high, in `surprises`, that other alarms cannot displace them.
double sparing_by_flags(const Pool& pool, ValueSpan surprises, const RuleOptions& options);
// How far the cleared rows can be taken for a fair sample of normal ones.
double trust_as_normal(const Pool& pool, double bias, const WeighingOptions& options);

// How many cleared rows it takes to vouch for their like.
std::size_t vouchers_needed(const Pool& pool, const WeighingOptions& options);

// Moves the weights towards a non-negative least-squares fit of the flags on the members' scores,
// which wrong flags do not bias. It takes hundreds of flags to move them far. As far as there is
// `bias`, an unlabelled row says nothing.
void learn_weights(std::vector<FittedMember>& members, const Pool& pool, double bias,
                   const WeighingOptions& options, Context& context);

}  // namespace outskirts::ensemble
