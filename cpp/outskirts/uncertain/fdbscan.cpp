#include "outskirts/uncertain/fdbscan.hpp"

#include <cmath>
#include <map>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/uncertain/proximity.hpp"

namespace outskirts::uncertain {
namespace {

constexpr double kNegligible = 1e-6;
constexpr Index kNobody = ~Index{0};

// The chance that a row has enough neighbours. Holds one thread's buffers.
class NeighborCounter {
 public:
  NeighborCounter(const SpatialIndex& index, const Proximity& proximity, Context& context)
      : index_(index),
        proximity_(proximity),
        context_(context),
        wide_{{}, {}, proximity.eps(), reach_of(index.shape(), kNegligible)},
        near_{{}, {}, proximity.eps(), 0} {}

  // Counts neither the row itself nor `besides`.
  double at_least(std::size_t wanted, Index place, Index besides = kNobody) {
    if (wanted == 0 || wanted >= index_.size()) return wanted == 0;
    wanted_ = wanted;
    lacking_.assign(1, 1.0);
    candidates_.clear();
    const UncertainRow row = index_.at(place);
    const auto is_inside = [&](Index other) {
      return squared_distance(row.values, index_.at(other).values, index_.columns()) <=
             square(proximity_.eps());
    };
    const auto consider = [&](Index other) {
      if (other == place || other == besides) return true;
      const double depth = proximity_.depth(row, index_.at(other));
      if (std::isinf(depth) && depth > 0) return --wanted_ > 0;
      if (depth > -wide_.reach) candidates_.emplace_back(depth, other);
      return true;
    };
    // The rows whose values are within eps usually settle the matter.
    near_.surround(row, index_.columns(), 0);
    const std::size_t plenty = 8 * wanted + 32;
    const bool open = index_.search(near_, [&](Index other) {
      return consider(other) && (candidates_.size() < plenty || !settle(row));
    });
    if (!open || settle(row)) return 1;
    wide_.surround(row, index_.columns(), wide_.reach);
    index_.search(wide_, [&](Index other) { return is_inside(other) || consider(other); });
    return settle(row) ? 1 : std::max(1 - shortfall(), 0.0);
  }

 private:
  double shortfall() const {
    if (wanted_ >= lacking_.size()) return 1;
    double total = 0;
    for (std::size_t count = 0; count < wanted_; ++count) total += lacking_[count];
    return total;
  }

  // Counts the candidates in, likeliest first. Returns whether enough neighbours are certain.
  bool settle(UncertainRow row) {
    std::make_heap(candidates_.begin(), candidates_.end());
    for (; !candidates_.empty(); candidates_.pop_back()) {
      if (shortfall() < kNegligible) return true;
      if (++evaluations_ % 256 == 0) context_.poll();
      std::pop_heap(candidates_.begin(), candidates_.end());
      const double p = proximity_.probability(row, index_.at(candidates_.back().second), scratch_);
      if (lacking_.size() <= wanted_) lacking_.push_back(0);
      for (std::size_t count = lacking_.size() - 1; count > 0; --count)
        lacking_[count] = lacking_[count] * (1 - p) + lacking_[count - 1] * p;
      lacking_[0] *= 1 - p;
    }
    return shortfall() < kNegligible;
  }

  const SpatialIndex& index_;
  const Proximity& proximity_;
  Context& context_;
  Region wide_, near_;
  Proximity::Scratch scratch_;
  std::vector<std::pair<double, Index>> candidates_;
  std::size_t wanted_ = 0;  // beyond the certain neighbours
  Values lacking_;          // the chance of exactly 0, 1, ... uncertain neighbours so far
  std::size_t evaluations_ = 0;
};

// Grows the clusters one after another, as DBSCAN does. Everything is indexed by place.
class Expansion {
 public:
  Expansion(const SpatialIndex& index, const Proximity& proximity, std::size_t min_samples,
            const Values& cores, Context& context)
      : index_(index),
        proximity_(proximity),
        further_(std::max<std::size_t>(min_samples, 2) - 2),
        alone_is_cluster_(min_samples == 1),
        cores_(cores),
        context_(context),
        counter_(index, proximity, context),
        region_{{}, {}, proximity.eps(), 0},
        unlabelled_(index.node_sizes()),
        labels_(index.size(), -1) {}

  void grow_from(Index seed) {
    if (labels_[seed] >= 0 || !is_core(seed) || !(alone_is_cluster_ || has_link(seed))) return;
    take(seed);
    while (!frontier_.empty()) {
      const Index core = frontier_.back();
      frontier_.pop_back();
      region_.surround(index_.at(core), index_.columns(), 0);
      const auto visit = [&](Index other) {
        if (labels_[other] < 0 && linked(core, other)) take(other);
        return true;
      };
      index_.search(region_, visit, unlabelled_.data());
      tick();
    }
    ++cluster_;
  }

  const Values& labels() const { return labels_; }

 private:
  bool is_core(Index place) const { return cores_[place] > 0.5; }

  void tick() {
    if (++steps_ % 32 == 0) context_.poll();
  }

  void take(Index place) {
    labels_[place] = cluster_;
    index_.strike(place, unlabelled_);
    if (is_core(place)) frontier_.push_back(place);
  }

  // A vague row in a crowd is surely core, yet near no one row in particular: it is noise.
  bool has_link(Index core) {
    region_.surround(index_.at(core), index_.columns(), 0);
    return !index_.search(region_,
                          [&](Index other) { return other == core || !linked(core, other); });
  }

  // Only rows whose values are within eps can be so with a probability above ½.
  bool linked(Index core, Index other) {
    tick();
    const double p = proximity_.probability(index_.at(core), index_.at(other), scratch_);
    if (p <= 0.5) return false;
    // The core probability is a lower bound on that of the further neighbours.
    if (p * std::max(cores_[core], cores_[other]) > 0.5) return true;
    return p * counter_.at_least(further_, core, other) > 0.5 ||
           (is_core(other) && p * counter_.at_least(further_, other, core) > 0.5);
  }

  const SpatialIndex& index_;
  const Proximity& proximity_;
  const std::size_t further_;
  const bool alone_is_cluster_;
  const Values& cores_;
  Context& context_;
  NeighborCounter counter_;
  Region region_;
  Proximity::Scratch scratch_;
  Indices unlabelled_, frontier_;
  Values labels_;
  std::size_t cluster_ = 0, steps_ = 0;
};

// Takes the clustered core rows nearest first. A noise row joins the first cluster for which the
// chance that none of them is within eps falls below ½.
Values with_adopted(const SpatialIndex& index, const Proximity& proximity, const Values& labels,
                    const Values& cores, Context& context) {
  const auto is_host = [&](Index place) { return labels[place] >= 0 && cores[place] > 0.5; };
  Indices hosts = index.node_sizes();
  for (Index place = 0; place < index.size(); ++place) {
    if (!is_host(place)) index.strike(place, hosts);
  }
  const double far = reach_of(index.shape(), kNegligible), limit = square(proximity.eps());
  Values adopted = labels;
  parallel_for(index.size(), 64, context, [&](std::size_t begin, std::size_t end) {
    Region region{{}, {}, proximity.eps(), 0};
    Proximity::Scratch scratch;
    std::vector<std::pair<double, Index>> nearest;
    std::size_t steps = 0;
    for (Index place = begin; place < end; ++place) {
      const UncertainRow row = index.at(place);
      std::map<double, double> missed;
      for (const double reach : {0.0, far}) {
        if (adopted[place] >= 0) break;
        context.poll();
        region.surround(row, index.columns(), region.reach = reach);
        const auto collect = [&](Index other) {
          const double gap = squared_distance(row.values, index.at(other).values, index.columns());
          if (is_host(other) && (gap > limit) == (reach > 0) &&
              proximity.depth(row, index.at(other)) > -far)
            nearest.emplace_back(-gap, other);
          return true;
        };
        nearest.clear();
        index.search(region, collect, hosts.data());
        std::make_heap(nearest.begin(), nearest.end());
        for (; !nearest.empty() && adopted[place] < 0; nearest.pop_back()) {
          if (++steps % 256 == 0) context.poll();
          std::pop_heap(nearest.begin(), nearest.end());
          const Index host = nearest.back().second;
          double& chance = missed.try_emplace(labels[host], 1.0).first->second;
          chance *= 1 - proximity.probability(row, index.at(host), scratch);
          if (chance < 0.5) adopted[place] = labels[host];
        }
      }
    }
  });
  return adopted;
}

}  // namespace

FuzzyClusters fdbscan(const SpatialIndex& index, double eps, std::size_t min_samples, bool adopt,
                      Context& context) {
  require(min_samples > 0, "min_samples must be at least 1.");
  const Proximity proximity(eps, index.columns(), index.shape(), index.shape());
  Values cores(index.size());
  Progress progress(context, "clustering", index.size());
  parallel_for(index.size(), 64, context, [&](std::size_t begin, std::size_t end) {
    NeighborCounter counter(index, proximity, context);
    for (Index place = begin; place < end; ++place) {
      cores[place] = counter.at_least(min_samples - 1, place);
      progress.advance();
    }
  });
  Indices place_of_row(index.size());
  for (Index place = 0; place < index.size(); ++place)
    place_of_row[index.row_of_place()[place]] = place;
  Expansion expansion(index, proximity, min_samples, cores, context);
  for (Index place : place_of_row) expansion.grow_from(place);
  Values labels = expansion.labels();
  if (adopt) labels = with_adopted(index, proximity, labels, cores, context);
  return {gather(labels, place_of_row), gather(cores, place_of_row)};
}

}  // namespace outskirts::uncertain
