#include "outskirts/features/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::features {
namespace {

constexpr double kPlantedShare = 0.1;
// The fewest groups of cells that each round of the search keeps.
constexpr std::size_t kKeptGroups = 16;
// The variants that are scored in one call hold about this many cells.
constexpr std::size_t kCellsPerCall = 1 << 19;

double commonest(const Values& cells) {
  std::map<double, std::size_t> counts;
  for (double cell : cells) ++counts[cell];
  const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return counts.empty() ? 0 : std::max_element(counts.begin(), counts.end(), fewer)->first;
}

// A quantile that the column really holds: a count is never "usually 1 to 3.45".
double nearest_cell(Values& cells, double share) {
  if (cells.empty()) return 0;
  const auto cell = cells.begin() + std::lround(share * (cells.size() - 1));
  std::nth_element(cells.begin(), cell, cells.end());
  return *cell;
}

// The search for one row's strongest cells. A group is a run of `cells`.
struct Search {
  struct Group {
    std::size_t begin, end;
    double effect = 0, planted = 0;
  };

  const double* row;
  double own_score;
  Indices cells;  // those that differ from the typical row, the farthest first
  std::vector<Group> untried, singles;

  void divide(std::size_t begin, std::size_t end, std::size_t parts) {
    const std::size_t size = end - begin;
    parts = std::min(parts, size);
    for (std::size_t i = 0; i < parts; ++i) {
      untried.push_back({begin + size * i / parts, begin + size * (i + 1) / parts});
    }
  }

  // Single cells are settled. Of the other groups, the strongest are halved for the next round.
  void narrow(std::size_t kept) {
    std::vector<Group> wide;
    for (const Group& group : untried)
      (group.end - group.begin == 1 ? singles : wide).push_back(group);
    Values weakness;
    for (const Group& group : wide) weakness.push_back(-std::max(group.effect, group.planted));
    untried.clear();
    if (wide.empty()) return;
    const Indices order = ascending_order(weakness);
    for (std::size_t i = 0; i < std::min(kept, wide.size()); ++i) {
      divide(wide[order[i]].begin, wide[order[i]].end, 2);
    }
  }

  // A model that remembers a training row, as a density does, scores it below all its variants.
  // The drops then say nothing, and the rises stand alone.
  void write(double* effects) const {
    double effect = 0, planted = 0;
    for (const Group& single : singles) {
      effect = std::max(effect, single.effect);
      planted = std::max(planted, single.planted);
    }
    const bool remembered = effect < kPlantedShare * planted;
    for (const Group& single : singles) {
      effects[cells[single.begin]] = remembered ? single.planted : single.effect;
    }
  }
};

class Explainer {
 public:
  Explainer(const ScoreFunction& score, RowsView usual, IndexSpan carried)
      : score_(score), usual_(usual), carried_(carried), is_carried_(usual.columns) {
    for (Index column = 0; column < carried.size(); ++column) {
      if (carried[column] != column) is_carried_[carried[column]] = true;
    }
    typical_score_ = scores_of(usual.slice(1, 2))[0];
  }

  void explain(RowsView rows, std::size_t kept, double* effects) const {
    const Values own_scores = scores_of(rows);
    std::vector<Search> searches;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      searches.push_back({rows[row], own_scores[row], farthest_first(rows[row]), {}, {}});
      searches.back().divide(0, searches.back().cells.size(), 2 * kept);
    }
    while (try_groups(searches)) {
      for (Search& search : searches) search.narrow(kept);
    }
    for (std::size_t row = 0; row < rows.rows; ++row) {
      searches[row].write(effects + row * rows.columns);
    }
  }

 private:
  const double* typical() const { return usual_[1]; }

  Values scores_of(RowsView rows) const {
    Values scores = score_(rows);
    require(scores.size() == rows.rows, "Give one score per row.");
    return scores;
  }

  // In this order the likely causes share a few groups, where ordinary cells cannot drown them.
  Indices farthest_first(const double* row) const {
    Indices cells = indices_where(usual_.columns, [&](Index column) {
      return !is_carried_[column] && row[column] != typical()[column];
    });
    Values nearness;
    for (Index column : cells) {
      // A blank, or another category, counts as one usual range.
      const double gap = std::abs(row[column] - typical()[column]);
      const double ranges = gap / (usual_[2][column] - usual_[0][column]);
      nearness.push_back(std::isfinite(ranges) ? -ranges : -1);
    }
    return gather(cells, ascending_order(nearness));
  }

  // Measures every untried group, and says whether there was one.
  bool try_groups(std::vector<Search>& searches) const {
    std::vector<std::pair<const Search*, Search::Group*>> trials;
    for (Search& search : searches) {
      for (Search::Group& group : search.untried) trials.emplace_back(&search, &group);
    }
    const std::size_t per_call = kCellsPerCall / (2 * usual_.columns) + 1;
    for (std::size_t begin = 0; begin < trials.size(); begin += per_call) {
      const auto part = std::span(trials).subspan(begin, std::min(per_call, trials.size() - begin));
      Matrix variants(0, usual_.columns);
      for (const auto& [search, group] : part) {
        variants.append(search->row);
        variants.append(typical());
        double *mended = variants[variants.rows - 2], *planted = variants[variants.rows - 1];
        for (std::size_t i = group->begin; i < group->end; ++i) {
          const Index column = search->cells[i];
          mended[column] = typical()[column];
          planted[column] = search->row[column];
          if (!carried_.empty()) planted[carried_[column]] = search->row[carried_[column]];
        }
      }
      const Values scores = scores_of(variants);
      for (std::size_t i = 0; i < part.size(); ++i) {
        const auto [search, group] = part[i];
        group->planted = kPlantedShare * (scores[2 * i + 1] - typical_score_);
        group->effect = (1 - kPlantedShare) * (search->own_score - scores[2 * i]) + group->planted;
      }
    }
    return !trials.empty();
  }

  const ScoreFunction& score_;
  RowsView usual_;
  IndexSpan carried_;
  std::vector<bool> is_carried_;
  double typical_score_;
};

}  // namespace

Matrix usual_values(RowsView rows, IndexSpan usual, IndexSpan categorical, Context& context) {
  require_rows_exist(usual, rows.rows);
  const std::vector<bool> is_category = column_mask(categorical, rows.columns);
  // Every fit pays for this, so the sample stays a small part of the rows.
  Indices sample =
      Random(0).sample(usual.size(), std::clamp<std::size_t>(usual.size() / 32, 400, 4000));
  for (Index& pick : sample) pick = usual[pick];
  Matrix values(3, rows.columns);
  parallel_for(rows.columns, block_for(25.0 * sample.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t column = begin; column < end; ++column) {
                   Values cells = column_values(rows, column, sample);
                   std::erase_if(cells, [](double cell) { return std::isnan(cell); });
                   const bool ranks = !is_category[column];
                   const double typical = ranks ? quantile(cells, 0.5) : commonest(cells);
                   values[0][column] = ranks ? nearest_cell(cells, 0.05) : typical;
                   values[1][column] = typical;
                   values[2][column] = ranks ? nearest_cell(cells, 0.95) : typical;
                 }
               });
  return values;
}

Matrix column_effects(const ScoreFunction& score, RowsView rows, RowsView usual, IndexSpan carried,
                      std::size_t top, Context& context) {
  require(usual.rows == 3, "The usual values are three rows.");
  require_columns(rows, usual.columns);
  require_rows(rows, 0);
  require(carried.empty() || carried.size() == rows.columns, "Give each column one to carry.");
  require_rows_exist(carried, rows.columns);
  Progress progress(context, "explaining", rows.rows);
  const Explainer explainer(score, usual, carried);
  const std::size_t kept = std::max(std::min(top, rows.columns), kKeptGroups);
  const std::size_t step =
      kCellsPerCall / (2 * std::min(2 * kept, rows.columns) * rows.columns) + 1;
  Matrix effects(rows.rows, rows.columns);
  for (std::size_t begin = 0; begin < rows.rows; begin += step) {
    const RowsView part = rows.slice(begin, std::min(begin + step, rows.rows));
    explainer.explain(part, kept, effects[begin]);
    progress.advance(part.rows);
  }
  return effects;
}

}  // namespace outskirts::features
