// A row beside the training rows of its key: each quantity against their median, their number, and
// their share of flags, which leaves out the row's fold.
//
// Fitting is O(rows log rows), and a row costs O(log keys).
#pragma once

#include "outskirts/context/measures.hpp"
#include "outskirts/context/quantity.hpp"

namespace outskirts::context {

class Peers {
 public:
  Peers() = default;
  // `verdicts` may be empty.
  Peers(RowsView records, Index key, const std::vector<Quantity>& quantities, ValueSpan verdicts,
        Context& context);

  std::size_t cells() const { return cells_; }
  Names names() const;
  void measure(RowsView records, const Request& request, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("cells", cells_)("key", key_)("keys", keys_)("sizes", sizes_)("samples", samples_);
    archive("flags", flags_)("verdicts", verdicts_);
  }
  void restore();

 private:
  // For each key, its levels in ascending order, evenly thinned if they are many.
  struct Sample {
    Quantity quantity;
    Indices starts = {0};
    Values levels = {};

    double* measure(const double* record, std::size_t key, double* out) const;

    template <class Archive>
    void fields(Archive& archive) {
      archive("quantity", quantity)("starts", starts)("levels", levels);
    }
  };

  double* measure_flags(const double* record, std::size_t key, double* out) const;

  std::size_t cells_ = 0;
  Index key_ = 0;
  Values keys_;  // ascending
  Indices sizes_;
  std::vector<Sample> samples_;
  Indices flags_, verdicts_;  // for each key, those outside each fold; empty if they tell nothing

  double usual_size_ = 1;  // of a row's key, in the geometric mean
  double flags_per_verdict_ = 0, flags_per_row_ = 0, verdicts_per_row_ = 0;
};

}  // namespace outskirts::context
