// The members that describe the rows that are not flagged, and so catch kinds of outlier that
// nobody has labelled.
//
// Three take the broad view, which outliers in the table cannot spoil. Two look at a row's
// own surroundings, which sees far more, but only among rows that are known to be normal.
#pragma once

#include "outskirts/ensemble/member.hpp"

namespace outskirts::ensemble {

struct Described {
  std::vector<FittedMember> members;
  double bias = 0;  // of the cleared rows, towards unusual ones
};

// `influences` are those of the pool's blind sample on the whitening.
Described fit_describers(const Views& views, const Pool& pool, ValueSpan influences,
                         const EnsembleOptions& options, Context& context);

}  // namespace outskirts::ensemble
