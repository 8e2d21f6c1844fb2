#include "outskirts/ensemble/ensemble.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

namespace outskirts::ensemble {
namespace {

constexpr std::size_t kBlockRows = simd::kSievedRows;

}  // namespace

void Ensemble::restore() const {
  const auto has_lens = [&](const Channel& channel) { return channel.lens < lenses_.size(); };
  require(!channels_.empty() && std::ranges::all_of(channels_, has_lens),
          "The detector's parts disagree in size.");
}

Values Ensemble::combined(const Surprises& surprises) const {
  Values weights;
  for (const Channel& channel : channels_) weights.push_back(channel.weight);
  return soft_maxima(surprises, weights);
}

Ensemble::Judgement Ensemble::judge(RowsView rows, HeldOut fold, Context& context) const {
  std::vector<Views> all_views;
  for (const Lens& lens : lenses_) all_views.push_back(lens.look_at(rows, context));
  Judgement found;
  for (const Channel& channel : channels_) {
    const Views& views = all_views[channel.lens];
    found.members.push_back(channel.member_scores(views, fold, context));
    found.surprises.push_back(channel.surprises(views, found.members.back(), context));
  }
  found.totals = combined(found.surprises);
  return found;
}

Values Ensemble::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  parallel_for(rows.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    std::ranges::copy(judge(rows.slice(begin, end), std::nullopt, context).totals, &scores[begin]);
    progress.advance(end - begin);
  });
  return scores;
}

// A channel's part is its share of the sum under the logarithm. Its members divide that by their
// weights, and by how far each finds the row above its mean.
std::vector<std::pair<std::string, Values>> Ensemble::contributions(RowsView rows,
                                                                    Context& context) const {
  std::vector<std::pair<std::string, Values>> parts;
  for (const Channel& channel : channels_) {
    for (const Member& member : channel.members)
      parts.emplace_back(name_of(member.kind), rows.rows);
  }
  parallel_for(rows.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    auto [scores, surprises, total] = judge(rows.slice(begin, end), std::nullopt, context);
    auto part = parts.begin();
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      const Channel& channel = channels_[c];
      for (Values& member : scores[c]) std::ranges::transform(member, member.begin(), hinged);
      const Values whole = channel.weighted_sum(scores[c]);
      for (std::size_t m = 0; m < channel.members.size(); ++m, ++part) {
        for (std::size_t i = 0; i < total.size(); ++i) {
          const double share = channel.weight * std::exp(surprises[c][i] - total[i]);
          part->second[begin + i] =
              total[i] * share * channel.members[m].weight * scores[c][m][i] / whole[i];
        }
      }
    }
  });
  return parts;
}

}  // namespace outskirts::ensemble
