// The default detector of saved format 1: a weighted sum of standardised members, and a lift for
// unusual rows. Nothing fits one now, but those that were saved keep their scores.
#pragma once

#include <string>

#include "outskirts/migrations/version_1/members.hpp"

namespace outskirts::version_1 {

// It scores rows that have been through the preparation that was saved with it.
class Hybrid : public Scorer {
 public:
  std::size_t columns() const override { return viewer_.columns(); }
  // The parts that add up to the rows' scores, by name.
  std::vector<std::pair<std::string, Values>> contributions(RowsView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("viewer", viewer_)("unsupervised", unsupervised_)("supervised", supervised_);
    archive("blend.centres", centres_)("blend.spreads", spreads_)("blend.floors", floors_);
    archive("blend.weights", weights_)("lift.blend", blend_tail_)("lift.unusualness",
                                                                  unusual_tail_);
  }
  void restore() const;

 private:
  // A high quantile of the normal rows' scores, and its height above their median.
  struct Tail {
    double start = 0, height = 0;

    template <class Archive>
    void fields(Archive& archive) {
      archive("start", start)("height", height);
    }
  };

  Values score_rows(RowsView rows, Context& context) const override;
  MemberScores parts_of(RowsView rows, Context& context) const;
  double lift(double blend, double unusualness) const;

  Viewer viewer_;
  UnsupervisedMembers unsupervised_;
  std::vector<SupervisedMembers> supervised_;  // none or one
  Values centres_, spreads_, floors_, weights_;
  Tail blend_tail_, unusual_tail_;
};

}  // namespace outskirts::version_1
