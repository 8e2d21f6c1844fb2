#include "outskirts/features/relief.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/neighbors/rank_split.hpp"

namespace outskirts::features {
namespace {

// Numbers run from 0 to 1 and category codes stay whole, so min(|a − b|, 1) is ReliefF's
// difference for both.
double difference(double a, double b) { return std::min(std::abs(a - b), 1.0); }

struct Normalised {
  Matrix rows;
  Values stretch;  // for cutting into parts
};

Normalised normalise(RowsView given, IndexSpan categorical, Context& context) {
  const std::vector<bool> is_category = column_mask(categorical, given.columns);
  Normalised result{Matrix(given), Values(given.columns, 1.0)};
  const Indices all = all_indices(given.rows);
  for (std::size_t c = 0; c < given.columns; ++c) {
    context.poll();
    Values cells = column_values(given, c, all);
    if (is_category[c]) {
      std::sort(cells.begin(), cells.end());
      cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
      for (Index row : all) {
        result.rows[row][c] =
            std::lower_bound(cells.begin(), cells.end(), given[row][c]) - cells.begin();
      }
      result.stretch[c] = 1 / std::max(cells.size() - 1.0, 1.0);
      continue;
    }
    const auto [low, high] = std::ranges::minmax(cells);
    for (Index row : all) result.rows[row][c] = high > low ? (cells[row] - low) / (high - low) : 0;
  }
  return result;
}

// One part for each class, then each further one for the class whose parts are largest.
Indices parts_per_class(const std::vector<Indices>& members, std::size_t samples) {
  Indices parts(members.size(), 1);
  std::priority_queue<std::pair<double, Index>> largest;
  for (Index k = 0; k < members.size(); ++k) largest.emplace(members[k].size(), k);
  for (std::size_t given = members.size(); given < samples; ++given) {
    const Index k = largest.top().second;
    largest.pop();
    largest.emplace(1.0 * members[k].size() / ++parts[k], k);
  }
  return parts;
}

void draw_sample(const Normalised& data, std::vector<Indices> members, const ReliefOptions& options,
                 Relevance& result, Context& context) {
  Random random(options.seed);
  const std::size_t count = data.rows.rows;
  if (!options.active || options.samples >= count) {
    result.sample = random.sample(count, options.samples);
    result.weights.assign(result.sample.size(), 1.0 / result.sample.size());
    return;
  }
  const Indices parts = parts_per_class(members, options.samples);
  for (std::size_t k = 0; k < members.size(); ++k) {
    for (IndexSpan part :
         neighbors::equal_parts(data.rows, data.stretch, members[k], parts[k], context)) {
      result.sample.push_back(part[random.below(part.size())]);
      result.weights.push_back(1.0 * part.size() / count);
    }
  }
}

// A class's rows column by column, so that distances to many of them are summed at once.
Matrix transposed(RowsView rows, IndexSpan picks) {
  Matrix columns(rows.columns, picks.size());
  Pacer pacer;
  for (std::size_t i = 0; i < picks.size(); ++i, pacer.passed(rows.columns)) {
    for (std::size_t c = 0; c < rows.columns; ++c) columns[c][i] = rows[picks[i]][c];
  }
  return columns;
}

// The k members nearest to row `own`, without it. Of equally distant rows the earlier wins.
Indices nearest_members(RowsView rows, Index own, IndexSpan members, const Matrix& columns,
                        std::size_t k) {
  constexpr std::size_t kRun = 512;
  std::priority_queue<std::pair<double, Index>> nearest;
  for (std::size_t begin = 0; begin < members.size(); begin += kRun) {
    const std::size_t count = std::min(kRun, members.size() - begin);
    double distances[kRun] = {};
    for (std::size_t c = 0; c < rows.columns; ++c) {
      const double cell = rows[own][c], *others = columns[c] + begin;
      for (std::size_t i = 0; i < count; ++i) distances[i] += difference(cell, others[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (nearest.size() == k && distances[i] >= nearest.top().first) continue;
      if (members[begin + i] == own) continue;
      nearest.emplace(distances[i], members[begin + i]);
      if (nearest.size() > k) nearest.pop();
    }
  }
  Indices found;
  for (; !nearest.empty(); nearest.pop()) found.push_back(nearest.top().second);
  return found;
}

}  // namespace

Relevance relief(RowsView rows, IndexSpan classes, const ReliefOptions& options, Context& context) {
  require_rows(rows, 2);
  require(classes.size() == rows.rows, "Give one class per row.");
  require(options.samples >= 1 && options.neighbors >= 1,
          "n_samples and n_neighbors must be at least 1.");
  const std::size_t class_count = std::size_t{std::ranges::max(classes)} + 1;
  require(class_count >= 2, "y holds one class only. Label rows of at least two.");
  require(class_count <= kMostClasses, "y holds over 1,000 classes. Group its values into fewer.");
  std::vector<Indices> members(class_count);
  for (Index row = 0; row < rows.rows; ++row) members[classes[row]].push_back(row);
  for (const Indices& some : members) require(!some.empty(), "A class has no rows.");

  const Normalised data = normalise(rows, options.categorical, context);
  Relevance result;
  draw_sample(data, members, options, result, context);
  std::vector<Matrix> by_column;
  for (const Indices& some : members) by_column.push_back(transposed(data.rows, some));

  const std::size_t count = result.sample.size();
  const std::size_t block = std::max(block_for(0.5 * data.rows.cells.size()), count / 256);
  Matrix partials((count + block - 1) / block, rows.columns);
  Progress progress(context, "weighing columns", count);
  parallel_for(count, block, context, [&](std::size_t begin, std::size_t end) {
    double* totals = partials[begin / block];
    for (std::size_t i = begin; i < end; ++i) {
      const Index own = result.sample[i];
      const double strangers = rows.rows - members[classes[own]].size();
      for (std::size_t k = 0; k < class_count; ++k) {
        const Indices found =
            nearest_members(data.rows, own, members[k], by_column[k], options.neighbors);
        const double vote = k == classes[own] ? -1 : members[k].size() / strangers;
        for (Index other : found) {
          const double weight = result.weights[i] * vote / found.size();
          for (std::size_t c = 0; c < rows.columns; ++c)
            totals[c] += weight * difference(data.rows[own][c], data.rows[other][c]);
        }
      }
      progress.advance();
    }
  });
  for (std::size_t c = 0; c < rows.columns; ++c)
    result.columns.push_back(sum(column_values(partials, c, all_indices(partials.rows))));
  return result;
}

}  // namespace outskirts::features
