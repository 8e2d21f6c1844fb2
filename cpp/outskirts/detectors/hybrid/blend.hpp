// Putting the members' scores on one scale, and weighing them.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::detectors::hybrid {

enum class MemberKind {
  kUnusualness,          // in any column; it has no upper bound
  kRelevantUnusualness,  // in the columns that set the flagged rows apart
  kVotes,                // a share of flagged rows, which levels off far from them
  kMargin,               // keeps falling far from the flagged rows, where that means nothing
};

struct Member {
  const char* name;
  double weight;
  MemberKind kind;
};

// One list of scores per member.
using MemberScores = std::vector<Values>;

class Blend {
 public:
  Blend() = default;
  // `scores` are out of sample. `row_weights` undo any oversampling of the `flagged` rows.
  Blend(std::span<const Member> members, const MemberScores& scores, IndexSpan flagged,
        ValueSpan row_weights, Context& context);

  std::size_t size() const { return weights_.size(); }
  // Each member's part of the total score.
  MemberScores parts(std::span<const Member> members, MemberScores scores) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("centres", centres_)("spreads", spreads_)("floors", floors_)("weights", weights_);
  }
  void restore() const;

 private:
  void standardise_on(std::span<const Member> members, const MemberScores& scores,
                      ValueSpan row_weights, Context& context);
  void learn_weights(IndexSpan learners, const MemberScores& scores, IndexSpan flagged,
                     ValueSpan row_weights, Context& context);
  double standard(std::size_t member, double score) const {
    return within_max_magnitude((score - centres_[member]) / spreads_[member]);
  }

  Values centres_, spreads_, floors_, weights_;
};

}  // namespace outskirts::detectors::hybrid
