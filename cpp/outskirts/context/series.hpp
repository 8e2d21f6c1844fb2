// The history of a machine that gives readings at a steady pace.
//
// A reading, less its machine's usual value and its rhythm, is split in two: the mean of the latest
// few, which shows a lasting fault, and its change from those before it, which shows a spike. A
// column that wanders has no usual value, so only its change counts until it has gone very far.
// After a break, a reading is judged alone.
//
// Fitting is O(rows * columns), and a row costs O(columns).
#pragma once

#include "outskirts/context/history.hpp"
#include "outskirts/context/rhythm.hpp"

namespace outskirts::context {

class Series : public History {
 public:
  // The readings in a recent mean, and in the past that it is set against.
  static constexpr std::size_t kRecentRows = 10, kPastRows = 400;

  Series() = default;
  // `gap` is the usual time between a machine's readings. With `has_calendar`, times are seconds.
  // It learns each column's ways from the `records`, and holds none of them yet.
  Series(RowsView records, Index key, IndexSpan columns, double gap, bool has_calendar,
         const Retention& retention, Context& context);

  Names names() const override;
  // For each column.
  std::vector<bool> have_rhythm() const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("machines", machines_)("sensors", sensors_)("longest_gap", longest_gap_);
    history_fields(archive);
  }
  void restore();

 private:
  // One column. A level is a reading less its centre and its rhythm, in units of its noise.
  struct Sensor {
    Index column = 0;
    Values centres, noises;  // for each machine, and then for a new one
    Rhythm rhythm;
    bool wanders = false;
    bool is_smooth = false;  // whether the last three levels foretell the next better than the mean
    double mean_spread = 0;  // of the recent means
    double range = 0;        // of those
    double change_spread = 1;
    double change_factor = 1;    // that, over the levels' spread
    double repeat_surprise = 0;  // that a reading equals the one before

    Sensor() = default;
    Sensor(Index read, const std::vector<Trace>& machines, double gap, Context& context);
    double expected(std::size_t machine, double local_time) const {
      return centres[machine] + rhythm.at(machine, local_time);
    }
    void learn_ways(const std::vector<Values>& levels);

    template <class Archive>
    void fields(Archive& archive) {
      archive("column", column)("centres", centres)("noises", noises)("rhythm", rhythm);
      archive("wanders", wanders)("is_smooth", is_smooth)("mean_spread", mean_spread);
      archive("change_spread", change_spread);
      archive("range", range)("change_factor", change_factor)("repeat_surprise", repeat_surprise);
    }
  };

  std::size_t read_cells() const override;
  std::size_t event_cells() const override;
  void read(const double* record, double* event) const override;
  void derive(double key, const Timeline& line, std::size_t at, double* event) const override;
  void measure_at(double key, const Timeline& line, std::size_t at, Cursors& cursors,
                  const Measured& measured, double* out) const override;
  std::size_t machine_of(double key) const;
  // How many of the events before `at` lead up to it without a break, up to `most`.
  std::size_t unbroken(const Timeline& line, std::size_t at, std::size_t most) const;

  Values machines_;  // their keys, ascending
  std::vector<Sensor> sensors_;
  double longest_gap_ = 0;  // that is no break
};

}  // namespace outskirts::context
