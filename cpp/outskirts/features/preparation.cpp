#include "outskirts/features/preparation.hpp"

#include <algorithm>
#include <optional>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::features {
namespace {

constexpr std::size_t kEncodedSampleRows = 50'000;
constexpr std::size_t kRowsPerThread = 1024;

}  // namespace

Preparation::Preparation(RowsView rows, ValueSpan weights, const PreparationOptions& options,
                         Context& context)
    : columns_(rows.columns),
      standardises_(options.standardise),
      passes_missing_(options.passes_missing) {
  require_rows(rows, 1);
  require(weights.empty() || weights.size() == rows.rows, "Give one weight per row.");
  require_finite(rows, options.encode || passes_missing_ ? Missing::kAllow : Missing::kRefuse);
  if (options.encode) encoder_ = ColumnEncoder(rows, options.categorical, context);
  if (!options.standardise && !options.clips) return;
  if (encodes()) {
    // Encoding can widen a table many times, so the scales come from a sample.
    const Indices counted =
        indices_where(rows.rows, [&](Index row) { return weights.empty() || weights[row] > 0; });
    const Indices sample = gather(counted, Random(0).sample(counted.size(), kEncodedSampleRows));
    Values sample_weights;
    for (Index row : sample) sample_weights.push_back(weights.empty() ? 1 : weights[row]);
    scaler_ = ColumnScaler(encoder_.transform(gather(rows, sample)), sample_weights,
                           {standardises_, encoder_.derived()}, context);
  } else {
    scaler_ = ColumnScaler(rows, weights, {standardises_, options.categorical}, context);
  }
}

void Preparation::restore() const {
  require(columns_ > 0 && columns_ <= kMaxRows && (!encodes() || encoder_.columns() == columns_),
          "The preparation's sizes disagree.");
}

void Preparation::check(RowsView rows) const {
  require_columns(rows, columns_);
  require_finite(rows, takes_missing() ? Missing::kAllow : Missing::kRefuse);
}

Matrix Preparation::transform(RowsView rows) const {
  Matrix prepared = encodes() ? encoder_.transform(rows) : Matrix(rows);
  if (standardises_) scaler_.transform(prepared);
  return prepared;
}

void Preparation::transform(RowsView rows, GridSpan prepared) const {
  encoder_.transform(rows, prepared);
  if (!standardises_) return;
  require_columns(shape_of(prepared), scaler_.columns());
  for (std::size_t c = 0; c < prepared.columns; ++c) {
    if (scaler_.centres()[c] == 0 && scaler_.scales()[c] == 1) continue;
    for (double& cell : prepared.column(c)) cell = scaler_.scaled(cell, c);
  }
}

Values Preparation::score(const Scorer& model, RowsView rows, Context& context) const {
  check(rows);
  if (!changes_rows()) return model.score(rows, context);
  const std::size_t chunk =
      std::max<std::size_t>((1 << 21) / std::max<std::size_t>(model.columns(), 1), 1024);
  if (rows.rows <= kRowsPerThread) return model.score(transform(rows), context);
  Values scores;
  scores.reserve(rows.rows);
  Matrix prepared(std::min(chunk, rows.rows), encodes() ? encoder_.sources().size() : columns_);
  std::optional<Progress> progress;  // one chunk is better reported by the model itself
  if (rows.rows > chunk) progress.emplace(context, "scoring", rows.rows);
  for (std::size_t begin = 0; begin < rows.rows; begin += chunk) {
    const RowsView given = rows.slice(begin, std::min(begin + chunk, rows.rows));
    parallel_for(given.rows, kRowsPerThread, context, [&](std::size_t first, std::size_t end) {
      std::ranges::copy(transform(given.slice(first, end)).cells, prepared[first]);
    });
    const Values part = model.score(RowsView(prepared).slice(0, given.rows), context);
    scores.insert(scores.end(), part.begin(), part.end());
    if (progress) progress->advance(part.size());
  }
  return scores;
}

}  // namespace outskirts::features
