#include "outskirts/validation/burst_gate.hpp"

#include <algorithm>

namespace outskirts::validation {
namespace {

// Rows that would raise an alarm at this rate are a burst once they are this many, among about the
// last twenty. Chance does that to one such row in several thousand.
constexpr double kRate = 0.01, kFading = 0.95, kBurstAlarms = 3;
// A spike lies this many times as far above the median score as any other row.
constexpr double kSpikeReaches = 2;
// Spikes make the backlog grow only while they are over a fifth of the rows. Milder alarms could
// hide less, and count for more.
constexpr double kRelief = 0.25, kMildPace = 3;
// A change has lasted once the backlog is this large. The gate then stays open until half as
// many calm rows have come.
constexpr double kLastingRows = 1000, kClosingPace = 2;

}  // namespace

Indices BurstGate::admit(ValueSpan scores, const Calibrator& calibrator) {
  const double threshold = calibrator.threshold(kRate), median = calibrator.threshold(0.5);
  const double spike = median + kSpikeReaches * (calibrator.highest() - median);
  return indices_where(scores.size(), [&](Index row) {
    const bool is_alarm = scores[row] > threshold;
    alarms_ = kFading * alarms_ + is_alarm;
    const bool stands_out = is_alarm && (alarms_ > kBurstAlarms || scores[row] > spike);
    const double relief = is_open_ ? kClosingPace : kRelief;
    backlog_ = std::clamp(backlog_ + (stands_out ? (scores[row] > spike ? 1 : kMildPace) : -relief),
                          0.0, kLastingRows);
    is_open_ = backlog_ == kLastingRows || (is_open_ && backlog_ > 0);
    return is_open_ || !stands_out;
  });
}

}  // namespace outskirts::validation
