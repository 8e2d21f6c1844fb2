// The default detector: up to four channels, each a list of members, under one rule.
//
//   labels       members that learn from the flags and the cleared rows
//   unusualness  members that describe the rows that are not flagged
//   context      deviations from what is usual for a row's card, product or machine
//   checks       single values that no vote should drown
//
// A row's score is log Σ weight * exp(surprise): a weighted Bonferroni rule (Genovese, Roeder and
// Wasserman, 2006). A channel spends about its weight's share of the false alarms, and strong
// evidence in any one of them wins.
//
// The members learn from a bounded pool, so time and memory are linear in the rows.
#pragma once

#include <string>

#include "outskirts/ensemble/channel.hpp"
#include "outskirts/ensemble/lens.hpp"

namespace outskirts::ensemble {

struct EnsembleFit;

// Rows are as given: cells may be NaN, and categories are codes.
class Ensemble : public Scorer {
 public:
  static EnsembleFit fit(const Table& table, const EnsembleOptions& options, Context& context);

  std::size_t columns() const override { return lenses_[0].order.columns(); }
  // Each member's part of the rows' scores, by name. The parts add up to them.
  std::vector<std::pair<std::string, Values>> contributions(RowsView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("lenses", lenses_)("channels", channels_);
  }
  void restore() const;

 private:
  friend class Fitting;
  // One list per channel.
  using Surprises = std::vector<Values>;
  struct Judgement {
    std::vector<MemberScores> members;
    Surprises surprises;
    Values totals;
  };

  Values score_rows(RowsView rows, Context& context) const override;
  Judgement judge(RowsView rows, HeldOut fold, Context& context) const;
  Values combined(const Surprises& surprises) const;

  std::vector<Lens> lenses_;
  std::vector<Channel> channels_;
};

struct EnsembleFit {
  Ensemble model;
  Values training_scores;  // out of sample
  Values relevances;       // per column; they sum to 1
};

}  // namespace outskirts::ensemble
