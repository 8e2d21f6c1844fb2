// One member of the ensemble: a view, the models that score it, and a common scale.
#pragma once

#include <optional>
#include <variant>

#include "outskirts/detectors/gaussian_mixture.hpp"
#include "outskirts/ensemble/checks/checks.hpp"
#include "outskirts/ensemble/deviations.hpp"
#include "outskirts/ensemble/discriminant.hpp"
#include "outskirts/ensemble/nearness.hpp"
#include "outskirts/ensemble/pool.hpp"
#include "outskirts/ensemble/views.hpp"

namespace outskirts::ensemble {

// Chosen columns of a view, each with a factor. With none chosen, the view stays as it is.
struct Focus {
  Indices columns;
  Values factors;

  ColumnMatrix apply(GridView rows) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("columns", columns)("factors", factors);
  }
};

// Scores 0: for a fold that has nothing to learn from.
struct NoModel {
  Values score(RowsView rows, Context&) const { return Values(rows.rows); }

  template <class Archive>
  void fields(Archive&) {}
};

// Saved models hold a type's position, so new ones go last.
using Model =
    std::variant<NoModel, forest::ExtraTrees, forest::BoostedTrees, detectors::Svdd, Nearness,
                 Discriminant, forest::IsolationForest, neighbors::SampledDistance,
                 detectors::GaussianMixture, Checks, Deviations>;

// Subtracts a centre and divides by a spread.
struct Standard {
  double centre = 0, spread = 1;

  static Standard of(ValueSpan values);
  double operator()(double value) const { return within_max_magnitude((value - centre) / spread); }

  template <class Archive>
  void fields(Archive& archive) {
    archive("centre", centre)("spread", spread);
  }
};

struct Part {
  Model model;
  Focus focus = {};
  Standard standard = {};  // where the folds' models score on different levels

  Values score(GridView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("model", model)("focus", focus)("standard", standard);
  }
};

// Always above 0: close to the score far above it, and close to 0 far below.
inline double hinged(double score) {
  const double reach = std::abs(score) + std::sqrt(square(score) + 2);
  return score > 0 ? reach / 2 : 1 / reach;
}

// A training row's fold. New rows have none.
using HeldOut = std::optional<std::size_t>;

struct Member : Design {
  // One for each fold, fitted without it; or a single one.
  std::vector<Part> parts;
  Standard before = {}, after = {};  // on either side of the shape
  double weight = 0;
  // While fitting: for each fold, a model that has seen none of its groups.
  std::vector<Part> stand_ins = {};

  // The mean over the parts, or the score of the part that left the fold out.
  Values raw_scores(const Views& views, HeldOut fold, Context& context) const;
  Values held_out_raw_scores(const Views& views, const validation::Folds& folds,
                             Context& context) const;
  Values scaled(Values raw) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("kind", kind)("view", view)("parts", parts)("shape", shape);
    archive("before", before)("after", after)("weight", weight);
  }
  void restore() const;
};

struct FittedMember {
  // Sets the member's scale from the pool's `raw` out-of-sample scores.
  FittedMember(Member unscaled, Values raw, const Pool& pool, const EnsembleOptions& options);

  Member member;
  Values scores;  // of the pool's rows: out of sample, with mean 0 and deviation 1
};

}  // namespace outskirts::ensemble
