#include "outskirts/cluster/one_pass.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::cluster {

double default_radius(RowsView rows, IndexSpan categorical, std::uint64_t seed) {
  require(rows.rows >= 2,
          "The automatic radius needs at least 2 rows, but X has 1 sample or none. Give more "
          "rows, or a radius.");
  const std::vector<bool> is_category = column_mask(categorical, rows.columns);
  // A row differs from a cluster's mixture of categories by less than from another row. At full
  // weight, the radius lets a few clusters swallow every row, in a way that depends on their order.
  constexpr double kMismatch = 2.0 / 3;
  Random random(seed);
  Values distances(8000);
  for (double& distance : distances) {
    const Index first = random.below(rows.rows);
    const double *a = rows[first], *b = rows[(first + 1 + random.below(rows.rows - 1)) % rows.rows];
    for (std::size_t c = 0; c < rows.columns; ++c) {
      distance += is_category[c] ? kMismatch * (a[c] != b[c]) : square(a[c] - b[c]);
    }
    distance = std::sqrt(distance / rows.columns);
  }
  const double wild = 5 * quantile(distances, 0.9);
  if (wild > 0) std::erase_if(distances, [&](double distance) { return distance > wild; });
  return std::max(0.0, mean(distances) - deviation(distances) / 4);
}

OnePass::OnePass(std::size_t columns, OnePassOptions options)
    : options_(std::move(options)), centroids_(0, columns), tallies_(0, kTallyFields) {
  restore();
}

void OnePass::restore() {
  require(options_.radius >= 0, "radius must be 0 or more.");
  require(options_.max_clusters >= 1 && options_.max_clusters <= kMostClusters,
          "max_clusters must be from 1 to 10,000.");
  require(columns() > 0 && centroids_.rows == clusters() && tallies_.columns == kTallyFields &&
              clusters() <= options_.max_clusters,
          "The cluster summaries' sizes disagree.");
  require_columns_exist(options_.categorical, columns());
  require_finite(centroids_);
  require_finite(tallies_);
  for (double size : sizes_) require(size >= 1 && std::isfinite(size), "A cluster is empty.");
  panels_ = pairwise::DistancePanels(centroids_);
  tallies_by_cluster_.resize(clusters());
  for (Index tally = 0; tally < tallies_.rows; ++tally) {
    const double column = tallies_[tally][kColumn], cluster = tallies_[tally][kCluster];
    require(column >= 0 && column < columns() && cluster >= 0 && cluster < clusters(),
            "A category count belongs to no cluster.");
    index_tally(tally);
  }
}

void OnePass::index_tally(Index tally) {
  const double* fields = tallies_[tally];
  tallies_by_category_[{static_cast<Index>(fields[kColumn]), fields[kCategory]}].push_back(tally);
  tallies_by_cluster_[static_cast<Index>(fields[kCluster])].push_back(tally);
}

IndexSpan OnePass::tallies_of(Index column, double category) const {
  const auto entry = tallies_by_category_.find({column, category});
  return entry == tallies_by_category_.end() ? IndexSpan() : entry->second;
}

void OnePass::open_cluster(const double* row) {
  centroids_.append(row);
  for (Index column : options_.categorical) centroids_[clusters()][column] = 0;
  panels_.append(centroids_[clusters()], 0);
  sizes_.push_back(0);
  tallies_by_cluster_.emplace_back();
}

void OnePass::join(Index cluster, const double* row) {
  const double share = 1 / ++sizes_[cluster];
  double* centroid = centroids_[cluster];
  for (std::size_t c = 0; c < columns(); ++c) centroid[c] += (row[c] - centroid[c]) * share;
  for (Index column : options_.categorical) {
    centroid[column] = 0;
    const IndexSpan known = tallies_of(column, row[column]);
    const auto own = std::find_if(known.begin(), known.end(), [&](Index tally) {
      return tallies_[tally][kCluster] == cluster;
    });
    if (own != known.end()) {
      ++tallies_[*own][kCount];
      continue;
    }
    const double tally[kTallyFields] = {1.0 * column, row[column], 1.0 * cluster, 1};
    tallies_.append(tally);
    index_tally(tallies_.rows - 1);
  }
  for (std::size_t c = 0; c < columns(); ++c) panels_.cell(cluster, c) = centroid[c];
}

Indices OnePass::add(RowsView rows, Context& context) {
  require_columns(rows, columns());
  Indices labels(rows.rows);
  Probe probe(*this);
  Progress progress(context, "clustering", rows.rows);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    if (row % 256 == 255) progress.advance(256);
    const auto [cluster, distance] = clusters() > 0 ? probe.nearest(rows[row]) : std::pair(0u, 0.0);
    const bool opens =
        clusters() == 0 || (distance > radius() && clusters() < options_.max_clusters);
    labels[row] = opens ? clusters() : cluster;
    if (opens) open_cluster(rows[row]);
    join(labels[row], rows[row]);
  }
  return labels;
}

Indices OnePass::nearest(RowsView rows, Context& context) const {
  require_columns(rows, columns());
  require(clusters() > 0, "There are no clusters yet. Add rows first.");
  Indices labels(rows.rows);
  parallel_for(rows.rows, 2048, context, [&](std::size_t begin, std::size_t end) {
    Probe probe(*this);
    for (std::size_t row = begin; row < end; ++row) labels[row] = probe.nearest(rows[row]).first;
  });
  return labels;
}

Values OnePass::cluster_distances(Index cluster) const {
  Values sums(panels_.padded_rows());
  panels_.squared_distances(RowsView(centroids_).slice(cluster, cluster + 1), sums.data());
  sums.resize(clusters());
  for (Index column : options_.categorical) {
    Values matches(clusters());
    for (Index own : tallies_by_cluster_[cluster]) {
      if (tallies_[own][kColumn] != column) continue;
      for (Index other : tallies_of(column, tallies_[own][kCategory])) {
        matches[static_cast<Index>(tallies_[other][kCluster])] +=
            tallies_[own][kCount] * tallies_[other][kCount];
      }
    }
    for (std::size_t other = 0; other < clusters(); ++other) {
      sums[other] += square(1 - matches[other] / (sizes_[cluster] * sizes_[other]));
    }
  }
  for (double& total : sums) total = std::sqrt(total / columns());
  return sums;
}

const double* OnePass::Probe::numeric_part(const double* row) {
  numeric_.assign(row, row + clustering_.columns());
  for (Index column : clustering_.options_.categorical) numeric_[column] = 0;
  return numeric_.data();
}

void OnePass::Probe::sum_squares(const double* row) {
  const Indices& categorical = clustering_.options_.categorical;
  sums_.resize(clustering_.panels_.padded_rows());
  clustering_.panels_.squared_distances({numeric_part(row), 1, clustering_.columns()},
                                        sums_.data());
  sums_.resize(clustering_.clusters());
  // A category differs by 1 from every cluster that has not seen it.
  for (double& total : sums_) total += categorical.size();
  for (Index column : categorical) {
    for (Index tally : clustering_.tallies_of(column, row[column])) {
      const auto cluster = static_cast<Index>(clustering_.tallies_[tally][kCluster]);
      sums_[cluster] +=
          square(1 - clustering_.tallies_[tally][kCount] / clustering_.sizes_[cluster]) - 1;
    }
  }
}

ValueSpan OnePass::Probe::distances(const double* row) {
  sum_squares(row);
  for (double& total : sums_) total = std::sqrt(std::max(total, 0.0) / clustering_.columns());
  return sums_;
}

std::pair<Index, double> OnePass::Probe::nearest(const double* row) {
  pairwise::Nearest found;
  if (clustering_.options_.categorical.empty()) {
    found = clustering_.panels_.nearest(row);
  } else {
    sum_squares(row);
    const auto lowest = std::min_element(sums_.begin(), sums_.end());
    found = {static_cast<Index>(lowest - sums_.begin()), std::max(*lowest, 0.0)};
  }
  return {found.row, std::sqrt(found.squared_distance / clustering_.columns())};
}

}  // namespace outskirts::cluster
