// The members that describe the rows that are not flagged, and so catch kinds of outlier that
// nobody has labelled.
//
// Three go by small samples, in which outliers in the table seldom meet. Two look at a row's
// nearest surroundings, which sees far more, but only among rows that are known to be normal.
#pragma once

#include "outskirts/ensemble/member.hpp"

namespace outskirts::ensemble {

struct Described {
  std::vector<FittedMember> members;
  double bias = 0;  // of the cleared rows, towards unusual ones
};

Described fit_describers(const Views& views, const Pool& pool, const EnsembleOptions& options,
                         Context& context);

}  // namespace outskirts::ensemble
