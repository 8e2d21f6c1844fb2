// Free text and names, as hashed runs of two to four characters (Weinberger and others, 2009).
//
// A text's likeness to the flagged ones is a logistic regression on its runs, weighted by their
// inverse frequency. Its rarity is the mean of minus the log of their frequencies. Both are kept
// for each fold, as `fold_of` explains. Digits all count as one character.
//
// It learns from a bounded sample, and a text costs O(its length).
#pragma once

#include "outskirts/context/measures.hpp"

namespace outskirts::context {

using Texts = std::vector<std::string>;  // UTF-8, in one letter case; empty for a blank

class TextModel {
 public:
  TextModel() = default;
  // `verdicts` may be empty.
  TextModel(const Texts& texts, ValueSpan verdicts, Context& context);

  // The last two are in deviations from the training texts' median.
  Names names() const { return {"likeness", "length", "rarity", "length_gap"}; }
  void measure(const Texts& texts, const Request& request, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("rarities", rarities_)("weights", weights_)("biases", biases_);
    archive("rarity_centre", rarity_centre_)("rarity_spread", rarity_spread_);
    archive("length_centre", length_centre_)("length_spread", length_spread_);
  }
  void restore() const;

 private:
  std::size_t buckets() const;
  void measure_one(std::string_view text, double* out) const;

  std::vector<float> rarities_, weights_;  // by fold and bucket; no weights without flags
  Values biases_;
  double rarity_centre_ = 0, rarity_spread_ = 1, length_centre_ = 0, length_spread_ = 1;
};

}  // namespace outskirts::context
