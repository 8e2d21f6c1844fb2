#include "outskirts/ensemble/pool.hpp"

#include <algorithm>
#include <array>

#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/features/column_encoder.hpp"
#include "outskirts/validation/dependence.hpp"

namespace outskirts::ensemble {
namespace {

// Enough to tell how wide the table is once its categories are encoded.
constexpr std::size_t kGlimpseRows = 512;

// Draws per unit of weight, by the strongest label among a row's copies.
using Rates = std::array<double, 3>;

class Sampler {
 public:
  Sampler(const Table& table, const validation::Groups& copies, const PoolOptions& options,
          std::uint64_t seed)
      : labels(table.rows.rows, Label::kNone),
        copies_(copies),
        weights_(table.weights),
        strata_(validation::group_count(copies), Label::kNone),
        seed_(seed) {
    for (Index row : table.cleared) labels[row] = strata_[copies_[row]] = Label::kCleared;
    // Flags on nearly every row tell no row from another.
    if (table.flagged.size() + options.folds <= labels.size()) {
      for (Index row : table.flagged) labels[row] = strata_[copies_[row]] = Label::kFlagged;
    }
    if (!weights_.empty()) {
      unit_ = std::max(std::ranges::min(weights_), mean(weights_) / options.most_repeats);
    }
    Pacer pacer;
    for (Index row = 0; row < labels.size(); ++row, pacer.passed()) {
      totals_[stratum(row)] += weight(row);
    }
  }

  // For a sample of about `rows`, and up to `labelled` rows of each label.
  Rates rates(double rows, double labelled) const {
    Rates found;
    found.fill(std::min(rows / sum(totals_), 1.0));
    for (std::size_t s = 1; s < found.size(); ++s) {
      found[s] = std::clamp(labelled / std::max(totals_[s], 1.0), found[0], 1.0);
    }
    return found;
  }

  // Appends the draws that `rates` add to those of the `lower` ones.
  void draw(const Rates& lower, const Rates& rates, Draw& drawn) const {
    Pacer pacer;
    for (Index row = 0; row < labels.size(); ++row, pacer.passed()) {
      const double luck = Random(seed_, copies_[row]).uniform();
      const auto repeats = [&](const Rates& at) {
        return static_cast<std::size_t>(weight(row) * at[stratum(row)] + luck);
      };
      drawn.rows.insert(drawn.rows.end(), repeats(rates) - repeats(lower), row);
    }
    drawn.labels = gather(labels, drawn.rows);
  }

  std::size_t stratum(Index row) const { return static_cast<std::size_t>(strata_[copies_[row]]); }

  std::vector<Label> labels;

 private:
  double weight(Index row) const { return weights_.empty() ? 1 : weights_[row] / unit_; }

  const validation::Groups& copies_;
  ValueSpan weights_;
  double unit_ = 1;
  std::vector<Label> strata_;
  Rates totals_{};
  std::uint64_t seed_;
};

}  // namespace

Indices Draw::labelled(Label label) const {
  return indices_where(size(), [&](Index i) { return labels[i] == label; });
}

Indices Draw::unflagged() const {
  return indices_where(size(), [&](Index i) { return labels[i] != Label::kFlagged; });
}

Pool::Pool(const Table& table, const EnsembleOptions& all_options, Context& context) {
  const PoolOptions& options = all_options.pool;
  const std::uint64_t seed = all_options.seed;
  // Copies differ in their context, since one comes after the other.
  const Indices& columns = all_options.uses.described;
  const Matrix described =
      columns.size() < table.rows.columns ? gather_columns(table.rows, columns) : Matrix();
  const validation::Dependence dependence = validation::dependence_of(
      described.columns > 0 ? described : table.rows, table.groups, {}, table.flagged, context);
  const Sampler sampler(table, dependence.copies, options, seed);
  const Matrix glimpse = gather(table.rows, spread_indices(table.rows.rows, kGlimpseRows));
  const std::size_t width =
      features::ColumnEncoder(glimpse, all_options.categorical, context).sources().size();
  const double limit = std::clamp(options.cells / width, options.least_rows, options.most_rows);
  const Rates blind_rates = sampler.rates(limit, 0);
  const Rates rates = sampler.rates(limit, options.labelled_share * limit);
  sampler.draw({}, blind_rates, *this);
  blind_size = size();
  sampler.draw(blind_rates, rates, *this);
  for (Index row : rows) shares.push_back(rates[0] / rates[sampler.stratum(row)]);

  const Indices names = gather(dependence.groups, rows);
  groups = validation::numbered_groups(names);
  copies = validation::numbered_groups(gather(dependence.copies, rows));
  folds = validation::stratified_folds(groups, labelled(Label::kFlagged), options.folds, seed);
  fold_count = std::min(options.folds, validation::group_count(groups));

  // More cleared rows than others would teach the boosted trees nothing new.
  const double wider = options.boosting_factor * limit;
  Rates wider_rates = sampler.rates(wider, options.labelled_share * wider);
  wider_rates[1] = std::max(wider_rates[0], rates[1]);
  sampler.draw(rates, wider_rates, more);
  validation::Folds of_groups = all_indices(validation::group_count(dependence.groups));
  for (Index& fold : of_groups) fold = mix_bits(fold) % fold_count;
  for (std::size_t i = 0; i < size(); ++i) of_groups[names[i]] = folds[i];
  more.folds = gather(of_groups, gather(dependence.groups, more.rows));
  if (dependence.is_wider_than_copies() && fold_count > 1)
    table_folds = gather(of_groups, dependence.groups);
}

Indices Pool::presumed_normal() const {
  Indices normal = indices_where(blind_size, [&](Index i) { return labels[i] != Label::kFlagged; });
  return normal.empty() ? blind() : normal;
}

double Pool::count_of(Label label) const {
  return validation::group_count(validation::numbered_groups(gather(copies, labelled(label))));
}

}  // namespace outskirts::ensemble
