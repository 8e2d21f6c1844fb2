// Which rows of a stream may teach its model and set its threshold.
//
// Spikes and bursts may not, since they would hide the next ones. A change that lasts may, since it
// is then what is normal. It goes row by row, so batches make no difference. O(1) for a row.
#pragma once

#include "outskirts/validation/calibrator.hpp"

namespace outskirts::validation {

class BurstGate {
 public:
  // The positions of the `scores` that pass. They come from before the model has seen their rows.
  Indices admit(ValueSpan scores, const Calibrator& calibrator);

  template <class Archive>
  void fields(Archive& archive) {
    archive("alarms", alarms_)("backlog", backlog_)("is_open", is_open_);
  }

 private:
  double alarms_ = 0;   // a fading count of the latest ones
  double backlog_ = 0;  // the rows that were held back, less what calm rows have made up for
  bool is_open_ = false;
};

}  // namespace outskirts::validation
