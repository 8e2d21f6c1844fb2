#include "outskirts/context/text.hpp"

#include <bit>
#include <cmath>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/context/records.hpp"

namespace outskirts::context {
namespace {

constexpr std::size_t kFolds = 5, kShortestRun = 2, kLongestRun = 4;
constexpr std::size_t kMostCharacters = 2000;  // that are read of one text
constexpr std::size_t kFewestBuckets = 1 << 10, kMostBuckets = 1 << 17;
// The sample holds this many of each kind of row, and this many characters of each.
constexpr std::size_t kSampleRows = 20'000, kSampleCharacters = 1 << 20;
// The regression takes this many steps of gradient descent with momentum. Its penalty is for one
// flag, and falls as they grow in number.
constexpr std::size_t kSteps = 40;
constexpr double kStep = 4, kMomentum = 0.85, kPenalty = 0.1;
// The rarity of so few runs says half as much as that of many.
constexpr double kPriorRuns = 10;

struct Document {
  Indices runs;  // the distinct buckets
  std::size_t fold = 0, length = 0;
};

Document document_of(std::string_view text, std::size_t buckets) {
  std::vector<std::uint64_t> characters = {' '};
  Document document;
  for (const unsigned char byte : text) {
    const bool continues = (byte & 0xc0) == 0x80;
    document.length += !continues;
    if (document.length > kMostCharacters) continue;
    if (continues) {
      characters.back() = characters.back() << 8 | byte;
    } else {
      characters.push_back(byte >= '0' && byte <= '9' ? '0' : byte);
    }
  }
  characters.push_back(' ');
  std::uint64_t whole = 0;
  for (std::size_t start = 0; start < characters.size(); ++start) {
    whole = mix_bits(whole + characters[start]);
    std::uint64_t bits = 0;
    for (std::size_t size = 1; size <= kLongestRun && start + size <= characters.size(); ++size) {
      bits = mix_bits(bits + characters[start + size - 1]);
      if (size >= kShortestRun) document.runs.push_back(bits & (buckets - 1));
    }
  }
  std::ranges::sort(document.runs);
  document.runs.erase(std::ranges::unique(document.runs).begin(), document.runs.end());
  document.fold = fold_of(whole >> 12, kFolds);
  return document;
}

// A run weighs 1 more than its rarity, and the weights are scaled to length 1.
double scale_of(const Document& document, const float* rarities) {
  double squares = 0;
  for (Index run : document.runs) squares += square(1 + rarities[run]);
  return 1 / std::sqrt(squares);
}

// A random choice among the `rows`, within the sample's bounds.
Indices sample_of(Indices rows, const Texts& texts) {
  Random(0).shuffle(rows);
  std::size_t count = 0;
  for (std::size_t characters = 0;
       count < std::min(rows.size(), kSampleRows) && characters < kSampleCharacters; ++count) {
    characters += std::min(texts[rows[count]].size(), kMostCharacters);
  }
  rows.resize(count);
  return rows;
}

struct Examples {
  std::vector<Document> others, flagged;
};

// Both kinds of row weigh the same in all. Returns the bias.
double regress(const Examples& examples, std::size_t fold, const float* rarities,
               std::span<float> weights, Context& context) {
  struct Example {
    const Document* document;
    double scale, target;
  };
  std::vector<Example> kept;
  double counts[2] = {};
  for (const int target : {0, 1}) {
    for (const Document& document : target ? examples.flagged : examples.others) {
      if (document.fold == fold) continue;
      kept.push_back({&document, scale_of(document, rarities), 1.0 * target});
      ++counts[target];
    }
  }
  if (counts[0] == 0 || counts[1] == 0) return 0;
  const double penalty = kPenalty / counts[1];
  Values own(weights.size()), pace(weights.size());
  double bias = 0;
  for (std::size_t step = 0; step < kSteps; ++step) {
    context.poll();
    for (std::size_t b = 0; b < own.size(); ++b)
      pace[b] = kMomentum * pace[b] - kStep * penalty * own[b];
    double total_pull = 0;
    for (const auto [document, scale, target] : kept) {
      double score = 0;
      for (Index run : document->runs) score += weights[run];
      const double pull =
          kStep * (target - logistic(bias + scale * score)) / (2 * counts[target > 0]);
      for (Index run : document->runs) pace[run] += pull * scale * (1 + rarities[run]);
      total_pull += pull;
    }
    bias += total_pull / 2;
    for (std::size_t b = 0; b < own.size(); ++b)
      weights[b] = (own[b] += pace[b]) * (1 + rarities[b]);
  }
  return bias;
}

}  // namespace

TextModel::TextModel(const Texts& texts, ValueSpan verdicts, Context& context) {
  require_verdicts(verdicts, texts.size());
  const auto sample = [&](bool flagged) {
    const auto is_meant = [&](Index row) {
      return !texts[row].empty() && flagged == (!verdicts.empty() && verdicts[row] == kFlag);
    };
    return sample_of(indices_where(texts.size(), is_meant), texts);
  };
  const Indices others = sample(false), flagged = sample(true);
  std::size_t characters = 0;
  for (Index row : others) characters += texts[row].size();
  const std::size_t size = std::clamp(std::bit_ceil(characters), kFewestBuckets, kMostBuckets);
  Examples examples;
  for (Index row : others) examples.others.push_back(document_of(texts[row], size));
  for (Index row : flagged) examples.flagged.push_back(document_of(texts[row], size));

  rarities_.resize(kFolds * size);
  weights_.resize(flagged.empty() ? 0 : kFolds * size);
  biases_.resize(kFolds);
  parallel_for(kFolds, 1, context, [&](std::size_t fold, std::size_t) {
    const std::span<float> rarities(&rarities_[fold * size], size);
    double count = 1;
    for (const Document& document : examples.others) {
      if (document.fold == fold) continue;
      for (Index run : document.runs) ++rarities[run];
      ++count;
    }
    for (float& rarity : rarities) rarity = std::log(count / (1 + rarity));
    if (weights_.empty()) return;
    biases_[fold] =
        regress(examples, fold, rarities.data(), {&weights_[fold * size], size}, context);
  });

  Values rarities, lengths;
  for (const Document& document : examples.others) {
    double total = 0;
    for (Index run : document.runs) total += rarities_[document.fold * size + run];
    rarities.push_back(total / document.runs.size());
    lengths.push_back(std::log(document.length + 1.0));
  }
  // Texts of a few patterns may be nearly all alike, and the next pattern is not wild for that.
  const auto spread_of = [](const Values& values) {
    return std::max((quantile(values, 0.9) - quantile(values, 0.1)) / 2.56, 0.15);
  };
  rarity_centre_ = quantile(rarities, 0.5);
  rarity_spread_ = spread_of(rarities);
  length_centre_ = quantile(lengths, 0.5);
  length_spread_ = spread_of(lengths);
}

std::size_t TextModel::buckets() const { return rarities_.size() / kFolds; }

void TextModel::restore() const {
  require(std::has_single_bit(buckets()) && biases_.size() == kFolds &&
              (weights_.empty() || weights_.size() == rarities_.size()),
          "A text model's sizes disagree.");
}

void TextModel::measure_one(std::string_view text, double* out) const {
  const Document document = document_of(text, buckets());
  const std::size_t first = document.fold * buckets();
  double score = 0, rarity = 0;
  for (Index run : document.runs) {
    score += weights_.empty() ? 0 : weights_[first + run];
    rarity += rarities_[first + run] - rarity_centre_;
  }
  *out++ =
      text.empty() ? NAN : biases_[document.fold] + score * scale_of(document, &rarities_[first]);
  *out++ = document.length;
  *out++ = text.empty()
               ? 0
               : std::max(rarity / (document.runs.size() + kPriorRuns), 0.0) / rarity_spread_;
  *out++ = text.empty() ? 0 : (std::log(document.length + 1.0) - length_centre_) / length_spread_;
}

void TextModel::measure(const Texts& texts, const Request& request, Context& context) const {
  const Measured measured(request, texts.size(), 4);
  parallel_for(texts.size(), 64, context, [&](std::size_t begin, std::size_t end) {
    double all[4];
    for (std::size_t row = begin; row < end; ++row) {
      measure_one(texts[row], all);
      measured.keep(row, all);
    }
  });
}

}  // namespace outskirts::context
