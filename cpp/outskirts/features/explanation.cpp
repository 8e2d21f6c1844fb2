#include "outskirts/features/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/sorted_columns.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::features {
namespace {

constexpr double kPlantedShare = 0.1;
// A group is divided if its effect is at least this share of the row's strongest cell's.
constexpr double kLeastShare = 0.1;
// A cell within this share of its usual range from the median is nearly typical.
constexpr double kNearlyTypical = 0.25;
// The variants that are scored in one call hold about this many cells.
constexpr std::size_t kCellsPerCall = 1 << 19;

// The groups that one round tries. In a table no wider than this, every cell stands alone.
std::size_t most_groups(std::size_t top) { return std::max<std::size_t>(2 * top, 32); }

double commonest(ValueSpan cells) {
  std::map<double, std::size_t> counts;
  for (double cell : cells) ++counts[cell];
  const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return counts.empty() ? 0 : std::max_element(counts.begin(), counts.end(), fewer)->first;
}

// A quantile that the column really holds: a count is never "usually 1 to 3.45".
double nearest_cell(ValueSpan sorted, double share) {
  return sorted.empty() ? 0 : sorted[std::lround(share * (sorted.size() - 1))];
}

double median_of(ValueSpan sorted) {
  if (sorted.empty()) return 0;
  const double below = sorted[(sorted.size() - 1) / 2];
  return below + (sorted[sorted.size() / 2] - below) / 2;
}

// The search for one row's strongest cells.
struct Search {
  // A run of `cells`. The score drops when they are mended, and rises when they are planted.
  struct Group {
    std::size_t begin, end;
    double drop = 0, rise = 0;
    bool is_planted = false;

    bool is_single() const { return end == begin + 1; }
    double effect() const { return (1 - kPlantedShare) * drop + kPlantedShare * rise; }
  };

  const double* row;
  double own_score;
  Indices cells;  // those that differ from the typical row, the farthest first
  std::vector<Group> untried, singles;

  // Mending a cell that is nearly typical seldom moves the score, so those start in one group.
  void start(std::size_t far_cells, std::size_t top) {
    if (top >= cells.size()) far_cells = cells.size();
    const std::size_t count = std::min(far_cells, most_groups(top));
    for (std::size_t i = 0; i < count; ++i) {
      untried.push_back({i * far_cells / count, (i + 1) * far_cells / count});
    }
    if (far_cells < cells.size()) untried.push_back({far_cells, cells.size()});
  }

  // The `top`-th strongest effect that a single cell has shown, or a share of the strongest.
  double effect_to_beat(std::size_t top) const {
    Values effects(top + 1, 0.0);
    for (const Group& single : singles) effects.push_back(std::max(0.0, single.effect()));
    std::ranges::sort(effects, std::greater());
    return std::max(effects[top - (top > 0)], kLeastShare * effects[0]);
  }

  // The groups worth planting: single cells that may be among the `top`, and the farthest. Where
  // the score has levelled off, the drops say little, and every group is.
  std::vector<Group*> worth_planting(std::size_t top, double typical_score) {
    double most = 0;
    Values drops(top + 1, -std::numeric_limits<double>::infinity());
    for (const auto* groups : {&singles, &untried}) {
      for (const Group& group : *groups) {
        most = std::max(most, group.drop);
        if (group.is_single() && !std::isnan(group.drop)) drops.push_back(group.drop);
      }
    }
    std::ranges::sort(drops, std::greater());
    const bool is_level = most <= kPlantedShare * std::abs(own_score - typical_score);
    std::vector<Group*> chosen;
    for (Group& group : untried) {
      const bool may_lead = group.is_single() && (group.drop > drops[top] || group.begin == 0);
      if (is_level || may_lead) chosen.push_back(&group);
    }
    return chosen;
  }

  // Single cells are settled. Groups that may hold a stronger one are halved for the next round.
  void narrow(std::size_t top) {
    std::vector<Group> wide;
    for (const Group& group : std::exchange(untried, {})) {
      if (!group.is_single() || group.is_planted)
        (group.is_single() ? singles : wide).push_back(group);
    }
    Values weakness;
    for (const Group& group : wide) {
      // Cells that lower the score can hide one that raises it, so a negative effect counts too.
      weakness.push_back(-std::max(std::abs(group.effect()), kPlantedShare * group.rise));
    }
    const double least = effect_to_beat(top);
    for (Index i : ascending_order(weakness)) {
      if (-weakness[i] < least || untried.size() >= most_groups(top)) break;
      const std::size_t middle = (wide[i].begin + wide[i].end) / 2;
      untried.insert(untried.end(), {{wide[i].begin, middle}, {middle, wide[i].end}});
    }
  }

  // A model that remembers a training row, as a density does, scores it below all its variants.
  // The drops then say nothing, and the rises stand alone.
  void write(double* effects) const {
    double effect = 0, planted = 0;
    for (const Group& single : singles) {
      effect = std::max(effect, single.effect());
      planted = std::max(planted, kPlantedShare * single.rise);
    }
    const bool is_remembered = effect < kPlantedShare * planted;
    for (const Group& single : singles) {
      effects[cells[single.begin]] = is_remembered ? kPlantedShare * single.rise : single.effect();
    }
  }
};

class Explainer {
 public:
  Explainer(const ScoreFunction& score, RowsView usual, IndexSpan carried, std::size_t top)
      : score_(score),
        usual_(usual),
        carried_(carried),
        is_carried_(usual.columns),
        top_(std::min(top, usual.columns)) {
    for (Index column = 0; column < carried.size(); ++column) {
      if (carried[column] != column) is_carried_[carried[column]] = true;
    }
    typical_score_ = scores_of(usual.slice(1, 2))[0];
  }

  std::size_t rows_at_once() const {
    return kCellsPerCall / (std::min(most_groups(top_), usual_.columns) * usual_.columns) + 1;
  }

  void explain(RowsView rows, double* effects) const {
    const Values own_scores = scores_of(rows);
    std::vector<Search> searches;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      searches.push_back(search_of(rows[row], own_scores[row]));
    }
    while (run_round(searches)) {
    }
    for (std::size_t row = 0; row < rows.rows; ++row) {
      searches[row].write(effects + row * rows.columns);
    }
  }

 private:
  using Trials = std::vector<std::pair<const Search*, Search::Group*>>;
  enum class Change { kMend, kPlant };

  const double* typical() const { return usual_[1]; }

  Values scores_of(RowsView rows) const {
    Values scores = score_(rows);
    require(scores.size() == rows.rows, "Give one score per row.");
    return scores;
  }

  // With the farthest cells first, the likely causes share a few groups and are not drowned.
  Search search_of(const double* row, double own_score) const {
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
    Search search{row, own_score, gather(cells, ascending_order(nearness)), {}, {}};
    search.start(std::ranges::count_if(nearness, [](double n) { return -n > kNearlyTypical; }),
                 top_);
    return search;
  }

  // Says whether any group was left to try.
  bool run_round(std::vector<Search>& searches) const {
    Trials mended, planted;
    for (Search& search : searches) {
      for (Search::Group& group : search.untried) mended.emplace_back(&search, &group);
    }
    measure(mended, Change::kMend);
    for (Search& search : searches) {
      for (Search::Group* group : search.worth_planting(top_, typical_score_))
        planted.emplace_back(&search, group);
    }
    measure(planted, Change::kPlant);
    for (Search& search : searches) search.narrow(top_);
    return !mended.empty();
  }

  void measure(const Trials& trials, Change change) const {
    const bool plants = change == Change::kPlant;
    const std::size_t per_call = kCellsPerCall / usual_.columns + 1;
    for (std::size_t begin = 0; begin < trials.size(); begin += per_call) {
      const auto part = std::span(trials).subspan(begin, std::min(per_call, trials.size() - begin));
      Matrix variants(0, usual_.columns);
      for (const auto& [search, group] : part) {
        variants.append(plants ? typical() : search->row);
        double* variant = variants[variants.rows - 1];
        for (std::size_t i = group->begin; i < group->end; ++i) {
          const Index column = search->cells[i];
          variant[column] = (plants ? search->row : typical())[column];
          if (plants && !carried_.empty())
            variant[carried_[column]] = search->row[carried_[column]];
        }
      }
      const Values scores = scores_of(variants);
      for (std::size_t i = 0; i < part.size(); ++i) {
        const auto [search, group] = part[i];
        group->is_planted = plants;
        (plants ? group->rise : group->drop) =
            plants ? scores[i] - typical_score_ : search->own_score - scores[i];
      }
    }
  }

  const ScoreFunction& score_;
  RowsView usual_;
  IndexSpan carried_;
  std::vector<bool> is_carried_;
  std::size_t top_;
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
  for_each_sorted_column(rows, sample, context, [&](std::size_t column, ValueSpan sorted) {
    const bool ranks = !is_category[column];
    const double typical = ranks ? median_of(sorted) : commonest(sorted);
    values[0][column] = ranks ? nearest_cell(sorted, 0.05) : typical;
    values[1][column] = typical;
    values[2][column] = ranks ? nearest_cell(sorted, 0.95) : typical;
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
  const Explainer explainer(score, usual, carried, top);
  const std::size_t step = explainer.rows_at_once();
  Matrix effects(rows.rows, rows.columns);
  for (std::size_t begin = 0; begin < rows.rows; begin += step) {
    const RowsView part = rows.slice(begin, std::min(begin + step, rows.rows));
    explainer.explain(part, effects[begin]);
    progress.advance(part.rows);
  }
  return effects;
}

}  // namespace outskirts::features
