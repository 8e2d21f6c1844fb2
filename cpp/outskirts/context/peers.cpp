#include "outskirts/context/peers.hpp"

#include <numeric>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

// With more folds, trees could tell a flagged row by its having fewer flags than its key's others.
constexpr std::size_t kFolds = 4;
constexpr std::size_t kMostLevels = 129;
// A key's spread is drawn to the common one as if by this many rows, and is at least this share.
constexpr double kPriorRows = 5, kLeastSpread = 0.4;
constexpr double kDeviationsPerQuartiles = 1 / 1.349;
// Flags count only if they gather in some keys, by this many standard errors. That compares so
// many parts of each key's rows, in which copies stay together.
constexpr double kLeastAgreement = 3;
constexpr std::size_t kParts = 4 * kFolds;
// Shares start from the table's own, as if from this many verdicts or rows.
constexpr double kPriorVerdicts = 2, kPriorShareRows = 20;

std::vector<std::uint8_t> parts_of(RowsView records, Context& context) {
  std::vector<std::uint8_t> parts(records.rows);
  parallel_for(records.rows, block_for(5.0 * records.columns), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t row = begin; row < end; ++row)
                   parts[row] = fold_of(content_of(records[row], records.columns), kParts);
               });
  return parts;
}

}  // namespace

Peers::Peers(RowsView records, Index key, const std::vector<Quantity>& quantities,
             ValueSpan verdicts, Context& context)
    : cells_(records.columns), key_(key) {
  require_records(records, cells_);
  require_verdicts(verdicts, records.rows);
  for (const Quantity& quantity : quantities) {
    quantity.require_within(cells_);
    samples_.push_back({quantity});
  }
  const KeyGroups groups(records, key, context);
  const auto parts = parts_of(records.slice(0, verdicts.size()), context);
  const double flag_share = std::ranges::count(verdicts, kFlag) / std::max<double>(records.rows, 1);
  double agreement = 0, variance = 0;  // of a key's parts, in having more flags than their share
  Pacer pacer;
  for (Index group : ascending_order(groups.keys)) {
    const IndexSpan rows = groups[group];
    pacer.passed(16 * rows.size());
    keys_.push_back(groups.keys[group]);
    sizes_.push_back(rows.size());
    for (Sample& sample : samples_) {
      Values levels;
      for (Index row : rows) {
        levels.push_back(sample.quantity.level(sample.quantity.value(records[row])));
      }
      levels = without_nan(std::move(levels));
      std::ranges::sort(levels);
      const std::size_t count = std::min(levels.size(), kMostLevels);
      for (std::size_t i = 0; i < count; ++i) {
        sample.levels.push_back(levels[(2 * i + 1) * levels.size() / (2 * count)]);
      }
      sample.starts.push_back(sample.levels.size());
    }
    if (verdicts.empty()) continue;
    Index flags[kFolds] = {}, given[kFolds] = {};
    double excesses[kParts] = {};
    for (Index row : rows) {
      flags[parts[row] % kFolds] += verdicts[row] == kFlag;
      given[parts[row] % kFolds] += !std::isnan(verdicts[row]);
      excesses[parts[row]] += (verdicts[row] == kFlag) - flag_share;
    }
    double total = 0, squares = 0;
    for (const double excess : excesses) {
      agreement += excess * total;
      variance += square(excess) * squares;
      total += excess;
      squares += square(excess);
    }
    for (std::size_t fold = 0; fold < kFolds; ++fold) {
      flags_.push_back(std::reduce(flags, flags + kFolds) - flags[fold]);
      verdicts_.push_back(std::reduce(given, given + kFolds) - given[fold]);
    }
  }
  if (!(agreement > kLeastAgreement * std::sqrt(variance))) flags_ = verdicts_ = {};
  restore();
}

void Peers::restore() {
  require(key_ < cells_ && sizes_.size() == keys_.size() && flags_.size() == verdicts_.size() &&
              (flags_.empty() || flags_.size() == kFolds * keys_.size()),
          "The peers' sizes disagree.");
  for (const Sample& sample : samples_) {
    sample.quantity.require_within(cells_);
    require(sample.starts.size() == keys_.size() + 1 && std::ranges::is_sorted(sample.starts) &&
                sample.starts.back() == sample.levels.size(),
            "The peers' sizes disagree.");
  }
  const auto total = [](const Indices& counts) {
    return std::accumulate(counts.begin(), counts.end(), 1e-9);
  };
  double log_sizes = 0;
  for (Index size : sizes_) log_sizes += size * std::log(std::max(size, 1u));
  usual_size_ = std::exp(log_sizes / total(sizes_));
  flags_per_verdict_ = total(flags_) / total(verdicts_);
  flags_per_row_ = total(flags_) / ((kFolds - 1) * total(sizes_));
  verdicts_per_row_ = total(verdicts_) / ((kFolds - 1) * total(sizes_));
}

Names Peers::names() const {
  Names names = {"size", "rarity", "flags", "verdicts", "flag_rate", "flag_share", "verdict_share"};
  add_numbered(names, samples_.size(), {"value", "usual", "gap", "spread", "nearest", "deviation"});
  return names;
}

double* Peers::measure_flags(const double* record, std::size_t key, double* out) const {
  const bool is_known = key < keys_.size();
  // A new key is as rare as one that was seen once, so training rows look as new ones will.
  const double size = is_known ? sizes_[key] : 1;
  const std::size_t at = key * kFolds + fold_of(content_of(record, cells_), kFolds);
  const double flags = at < flags_.size() ? flags_[at] : 0;
  const double verdicts = at < verdicts_.size() ? verdicts_[at] : 0;
  const double rows = (size - 1) * (kFolds - 1) / kFolds + kPriorShareRows;
  *out++ = std::isnan(record[key_]) ? NAN : size;
  *out++ = std::isnan(record[key_]) ? NAN : 2 * std::max(std::log(usual_size_ / size), 0.0);
  *out++ = flags;
  *out++ = verdicts;
  *out++ = (flags + kPriorVerdicts * flags_per_verdict_) / (verdicts + kPriorVerdicts);
  *out++ = (flags + kPriorShareRows * flags_per_row_) / rows;
  *out++ = (verdicts + kPriorShareRows * verdicts_per_row_) / rows;
  return out;
}

// One level that equals the row's own is left out, so that a training row is not its own peer.
double* Peers::Sample::measure(const double* record, std::size_t key, double* out) const {
  const double value = quantity.value(record), level = quantity.level(value);
  ValueSpan all;
  if (key + 1 < starts.size()) all = {levels.data() + starts[key], starts[key + 1] - starts[key]};
  const std::size_t place = std::ranges::lower_bound(all, level) - all.begin();
  const bool has_own = place < all.size() && all[place] == level;
  const std::size_t count = all.size() - has_own;
  *out++ = value;
  if (count == 0 || std::isnan(level)) {
    const double none[] = {NAN, 0, quantity.spread, 0, 0};
    return std::ranges::copy(none, out).out;
  }
  const auto other = [&](std::size_t i) { return all[i + (has_own && i >= place)]; };
  const auto at = [&](double share) {
    const double position = share * (count - 1);
    const std::size_t below = position;
    return std::lerp(other(below), other(std::min(below + 1, count - 1)), position - below);
  };
  const double usual = at(0.5), own_spread = (at(0.75) - at(0.25)) * kDeviationsPerQuartiles;
  const double own_share = (count - 1) / (count - 1 + kPriorRows);
  const double spread =
      std::max(std::lerp(quantity.spread, own_spread, own_share), kLeastSpread * quantity.spread);
  // The median and the spread of a few rows are in doubt.
  const double doubt = std::sqrt(1 + 3.0 / count);
  *out++ = quantity.value_at(usual);
  *out++ = level - usual;
  *out++ = spread;
  *out++ = std::min(std::abs(level - other(std::min(place, count - 1))),
                    std::abs(level - other(place - (place > 0))));
  *out++ = (level - usual) / (spread * doubt);
  return out;
}

void Peers::measure(RowsView records, const Request& request, Context& context) const {
  require_records(records, cells_);
  const std::size_t count = 7 + 6 * samples_.size();
  const Measured measured(request, records.rows, count);
  parallel_for(records.rows, block_for(30.0 * count), context,
               [&](std::size_t begin, std::size_t end) {
                 Values all(count);
                 for (std::size_t row = begin; row < end; ++row) {
                   const double* record = records[row];
                   std::size_t key = std::ranges::lower_bound(keys_, record[key_]) - keys_.begin();
                   if (key < keys_.size() && keys_[key] != record[key_]) key = keys_.size();
                   double* out = measure_flags(record, key, all.data());
                   for (const Sample& sample : samples_) out = sample.measure(record, key, out);
                   measured.keep(row, all.data());
                 }
               });
}

}  // namespace outskirts::context
