// Principal components of fewer rows than columns. The rows' own products have the covariance's
// eigenvalues, in a smaller matrix.
#pragma once

#include "outskirts/base/spectrum.hpp"
#include "outskirts/detectors/pca.hpp"

namespace outskirts::detectors {

Matrix centred_rows(RowsView rows, ValueSpan mean);

// With as many vectors as the options ask for. Nothing, if the last of them holds so little
// variance that this way would lose its digits.
std::optional<Spectrum> wide_spectrum(RowsView rows, ValueSpan mean, const PcaOptions& options,
                                      Context& context);

// Each row's error under a model of all the others that has so many `components`, estimated from
// folds. With so few rows, two more things bias that. A row has a part in the columns' `scales`, so
// each fold is standardised again, unless they are empty. And errors change as rows are added,
// which one smaller model measures.
Values wide_held_out_errors(const TameRows& rows, ValueSpan scales, const PcaOptions& options,
                            std::size_t components, Context& context);

}  // namespace outskirts::detectors
