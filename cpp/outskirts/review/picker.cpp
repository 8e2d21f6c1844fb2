#include "outskirts/review/picker.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/review/votes.hpp"

namespace outskirts::review {

namespace {

double bounded_logit(double share) { return logit(std::clamp(share, 0.01, 0.99)); }

Indices rows_of(const Verdicts& verdicts) {
  Indices rows;
  for (const Verdict verdict : verdicts) rows.push_back(verdict.row);
  return rows;
}

// The `labels` that no verdict overrules, and then the verdicts.
Verdicts joined(Verdicts labels, const Verdicts& verdicts) {
  Indices judged = rows_of(verdicts);
  std::ranges::sort(judged);
  std::erase_if(labels,
                [&](Verdict label) { return std::ranges::binary_search(judged, label.row); });
  labels.insert(labels.end(), verdicts.begin(), verdicts.end());
  return labels;
}

Weights between(Weights from, const Weights& to, double share) {
  for (double Weights::* each : {&Weights::score, &Weights::remoteness, &Weights::isolation,
                                 &Weights::votes, &Weights::finds_around, &Weights::sameness}) {
    from.*each = std::lerp(from.*each, to.*each, share);
  }
  return from;
}

}  // namespace

Picker::Picker(const Scan& scan, const PickerOptions& options, Context& context)
    : options_(options),
      sketch_(scan.rows, scan.categorical, scan.scores, options.sketch, options.seed, context),
      likeness_(sketch_, options_.likeness, options.seed),
      log_odds_(scan.probabilities.begin(), scan.probabilities.end()) {
  require(log_odds_.size() == sketch_.rows(), "Give one probability per row.");
  require_finite(log_odds_, "probabilities");
  for (double& each : log_odds_) each = bounded_logit(each);
  require(scan.keys.rows == 0 || scan.keys.columns == sketch_.rows(), "Give one key per row.");
  require_rows_exist(scan.flagged, sketch_.rows());
  require_rows_exist(scan.cleared, sketch_.rows());
  Verdicts believed;
  for (const bool is_find : {false, true}) {
    const std::size_t first = believed.size();
    for (Index row : is_find ? scan.flagged : scan.cleared) {
      if ((log_odds_[row] > 0) == is_find) believed.push_back({row, is_find});
    }
    for (Index i : Random(options.seed).sample(believed.size() - first, options.most_labels)) {
      labels_.push_back(believed[first + i]);
    }
  }
  for (std::size_t line = 0; line < scan.keys.rows; ++line) {
    kins_.emplace_back(ValueSpan(scan.keys[line], scan.keys.columns), scan.times, believed,
                       options.kin);
  }
  // Random flags would have half of the rows below them, on the whole.
  double lead = 0;
  for (double below : gather(rank_shares(scan.scores), scan.flagged)) lead += 2 * below - 1;
  taught_ = std::clamp(lead / (scan.flagged.size() + options.taught_flags), 0.0, 1.0);
}

void Picker::check(const Verdicts& verdicts) const {
  require_rows_exist(rows_of(verdicts), sketch_.rows());
}

Verdicts Picker::latest_of(const Verdicts& verdicts) const {
  const LikenessOptions& own = options_.likeness;
  const std::size_t most =
      std::clamp(own.verdict_cells / sketch_.width(), own.least_verdicts, own.most_verdicts);
  Verdicts latest;
  std::size_t counts[2] = {};
  for (auto verdict = verdicts.rbegin(); verdict != verdicts.rend(); ++verdict) {
    if (counts[verdict->is_find]++ < most) latest.push_back(*verdict);
  }
  return latest;
}

// A verdict counts by its likeness beyond the `least`.
std::vector<Tally> Picker::tallies_around(const Likeness::Rows& rows, const Verdicts& verdicts,
                                          double least, Context& context) const {
  const Matrix alike = likeness_.between(rows_of(verdicts), rows, context);
  std::vector<Tally> found(rows.size());
  for (std::size_t v = 0; v < verdicts.size(); ++v) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      found[i].add(verdicts[v].is_find, std::max(alike[v][i] - least, 0.0));
    }
  }
  return found;
}

double Picker::recent_share(const Verdicts& verdicts) const {
  double share = options_.first_share;
  for (const Verdict verdict : verdicts) {
    share += (verdict.is_find - share) / options_.recent_verdicts;
  }
  return share;
}

// The share of finds around a find, without its own verdict.
double Picker::coherence_of(const Verdicts& verdicts, Context& context) const {
  Indices finds;
  for (const Verdict verdict : verdicts) {
    if (verdict.is_find) finds.push_back(verdict.row);
  }
  const Matrix alike = likeness_.between(rows_of(verdicts), likeness_.laid_out(finds), context);
  Values shares;
  for (std::size_t f = 0; f < finds.size(); ++f) {
    Tally around;
    for (std::size_t v = 0; v < verdicts.size(); ++v) {
      if (verdicts[v].row != finds[f]) around.add(verdicts[v].is_find, alike[v][f]);
    }
    shares.push_back(around.share(0));
  }
  return mean(shares);
}

Weights Picker::weights_for(std::size_t verdicts, double recent, double coherence) const {
  const double dryness = std::pow(1 - recent, options_.dry_run);
  Weights weights = between(between(options_.searching, options_.following, coherence),
                            options_.exploring, dryness);
  const double newness = (1 - taught_) * std::exp(-(verdicts / options_.opening_verdicts));
  weights = between(weights, options_.opening, newness);
  weights.score += taught_ * (1 - dryness) * options_.taught_score;
  weights.audit = taught_ * (1 - dryness) * options_.taught_audit;
  return weights;
}

Indices Picker::shortlist(ValueSpan worths, std::span<const bool> is_open, std::size_t count,
                          std::uint64_t seed) const {
  using Entry = std::pair<double, Index>;  // minus its worth, so that the worst is on top
  std::vector<std::priority_queue<Entry>> best(options_.samples + 1);
  const std::size_t unvaried = count - std::min(count, options_.most_varied);
  Pacer pacer;
  for (Index row = 0; row < worths.size(); ++row, pacer.passed()) {
    if (!is_open[row]) continue;
    std::uint64_t draw = mix_bits(seed + row);
    for (std::size_t level = 0; level < best.size(); ++level, draw /= options_.thinning) {
      const Entry entry{-worths[row], row};
      const bool is_full =
          best[level].size() == (level ? options_.thinned_rows : options_.best_rows + unvaried);
      if (!is_full || entry < best[level].top()) {
        if (is_full) best[level].pop();
        best[level].push(entry);
      }
      if (draw % options_.thinning) break;
    }
  }
  Indices rows;
  for (auto& level : best) {
    for (; !level.empty(); level.pop()) rows.push_back(level.top().second);
  }
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

// Positions among the `rows`. Each pick takes worth away from the rows like it.
Indices Picker::varied(ValueSpan worths, IndexSpan rows, const Likeness::Rows& laid_out,
                       std::size_t count, double weight, Context& context) const {
  Indices order = all_indices(rows.size());
  Values left(worths.begin(), worths.end()), sameness(rows.size());
  const auto is_better = [&](Index a, Index b) {
    return left[a] != left[b] ? left[a] > left[b] : a < b;
  };
  count = std::min(count, rows.size());
  auto next = order.begin();
  for (; next < order.begin() + std::min(count, options_.most_varied); ++next) {
    std::iter_swap(next, std::min_element(next, order.end(), is_better));
    const Matrix alike = likeness_.between(rows.subspan(*next, 1), laid_out, context);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      left[i] = worths[i] - weight * std::log1p(sameness[i] += alike[0][i]);
    }
  }
  std::partial_sort(next, order.begin() + count, order.end(), is_better);
  order.resize(count);
  return order;
}

Picks Picker::next(const Verdicts& verdicts, std::span<const bool> is_open, std::size_t count,
                   Context& context) const {
  check(verdicts);
  require(is_open.size() == sketch_.rows(), "Say for each row whether it is open.");
  count = std::min(count, sketch_.rows());
  const std::uint64_t seed = Random(options_.seed, verdicts.size()).bits();
  const Verdicts known = joined(labels_, verdicts), latest = latest_of(known);
  const double recent = recent_share(verdicts);
  const Weights weights = weights_for(verdicts.size(), recent, coherence_of(latest, context));
  const Votes trees(sketch_, known, options_.votes, seed, context);
  const std::vector<float> rough = trees.rough(context);
  const auto worth_of = [&](float vote) {
    return weights.votes * std::log(vote + options_.votes.least_vote);
  };

  Values first_worths(sketch_.rows());
  parallel_for(sketch_.rows(), block_for(10), context, [&](std::size_t begin, std::size_t end) {
    for (Index row = begin; row < end; ++row) {
      first_worths[row] =
          weights.audit * log_odds_[row] + weights.score * sketch_.surprise(row, Sketch::kScore) +
          weights.remoteness * sketch_.surprise(row, Sketch::kRemoteness) +
          weights.isolation * sketch_.surprise(row, Sketch::kIsolation) + worth_of(rough[row]);
    }
  });
  for (const Kin& kin : kins_) kin.add_evidence(verdicts, options_.kin_weight, first_worths);

  const Indices rows = shortlist(first_worths, is_open, count, seed);
  const Likeness::Rows laid_out = likeness_.laid_out(rows);
  const std::vector<Tally> around = tallies_around(laid_out, latest, 0, context);
  const std::vector<float> votes = trees.of(rows, context);
  Values worths = gather(first_worths, rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    worths[i] += worth_of(votes[i]) - worth_of(rough[rows[i]]) +
                 weights.finds_around * std::log(around[i].share(options_.usual_share));
  }

  Picks picks;
  const ChanceOptions& chance = options_.chance;
  for (Index i : varied(worths, rows, laid_out, count, weights.sameness, context)) {
    const double odds =
        chance.base + chance.votes * votes[i] + chance.recent_finds * bounded_logit(recent);
    picks.rows.push_back(rows[i]);
    picks.chances.push_back(logistic(verdicts.empty() ? log_odds_[rows[i]] : odds));
  }
  return picks;
}

Values Picker::probabilities_of(IndexSpan rows, const Verdicts& verdicts, Context& context) const {
  constexpr std::size_t kBlockRows = 4096;
  check(verdicts);
  require_rows_exist(rows, sketch_.rows());
  const Verdicts latest = latest_of(verdicts);
  Values found;
  while (found.size() < rows.size()) {
    const IndexSpan part =
        rows.subspan(found.size(), std::min(kBlockRows, rows.size() - found.size()));
    for (const Tally& around :
         tallies_around(likeness_.laid_out(part), latest, options_.much_alike, context)) {
      const double before = log_odds_[rows[found.size()]];
      found.push_back(logistic(before + bounded_logit(around.share(0.5, 2))));
    }
  }
  return found;
}

Values Picker::likeness_to(Index row, IndexSpan others, Context& context) const {
  require_rows_exist({&row, 1}, sketch_.rows());
  require_rows_exist(others, sketch_.rows());
  return likeness_.between({&row, 1}, likeness_.laid_out(others), context).cells;
}

}  // namespace outskirts::review
