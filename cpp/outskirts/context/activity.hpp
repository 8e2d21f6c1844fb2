// The history of an entity that acts now and then, such as a card or a shop: how often, for how
// much, with whom, and how its checked rows turned out. Each is set against the entity's own habit.
//
// Counts and sums in a window come from running sums. Habits come from the latest few dozen events.
// So a row costs O(1), however busy its entity is.
#pragma once

#include "outskirts/context/history.hpp"
#include "outskirts/context/quantity.hpp"

namespace outskirts::context {

struct ActivityOptions {
  // Ascending. Habits are counted in periods as long as the second.
  Values windows;
  double label_delay = 0;  // a verdict counts this long after its row
  // The size of the first is also summed, unless it is a ratio.
  std::vector<Quantity> quantities;
  Indices partners;  // other keys
  Indices compared;  // a row repeats another if these columns are equal; none, if that is not asked

  template <class Archive>
  void fields(Archive& archive) {
    archive("windows", windows)("label_delay", label_delay)("quantities", quantities);
    archive("partners", partners)("compared", compared);
  }
};

class Activity : public History {
 public:
  static constexpr std::size_t kWindows = 4;

  Activity() = default;
  // It takes the table's common habits from the `records`, and holds none of them yet.
  Activity(RowsView records, Index key, ActivityOptions options, const Retention& retention,
           Context& context);

  Names names() const override;

  template <class Archive>
  void fields(Archive& archive) {
    archive("options", options_)("unit", unit_);
    archive("common_extra", common_extra_)("common_haste", common_haste_);
    history_fields(archive);
  }
  void restore();

 private:
  class Measuring;

  std::size_t partner_cell(std::size_t partner) const;
  std::size_t read_cells() const override;
  std::size_t event_cells() const override;
  void read(const double* record, double* event) const override;
  void derive(double key, const Timeline& line, std::size_t at, double* event) const override;
  void measure_at(double key, const Timeline& line, std::size_t at, Cursors& cursors,
                  const Measured& measured, double* out) const override;
  // In whole units.
  double amount_of(const double* event) const;

  ActivityOptions options_;
  double unit_ = 0;  // in which amounts are summed; 0 if there are none
  // In the whole table: an active period's rows beyond its first, and the share of the rows that
  // follow another within the first window.
  double common_extra_ = 0, common_haste_ = 0;
};

}  // namespace outskirts::context
