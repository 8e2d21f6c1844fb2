#include "outskirts/cluster/kernel_kmeans.hpp"

#include <algorithm>
#include <limits>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::cluster {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Partition {
  Indices labels;
  Values centre_norms;
  double inertia = kInfinity;
  std::size_t iterations = 0;
};

// Labels each row by the nearest of up to `clusters` k-means++ seeds.
Indices seed_labels(const Matrix& gram, std::size_t clusters, Random& random) {
  Indices labels(gram.rows);
  Values distances(gram.rows, kInfinity);
  for (Index cluster = 0; cluster < clusters && sum(distances) > 0; ++cluster) {
    const Index seed = cluster == 0 ? random.below(gram.rows) : random.weighted(distances);
    for (std::size_t row = 0; row < gram.rows; ++row) {
      const double distance =
          std::max(0.0, gram[row][row] + gram[seed][seed] - 2 * gram[seed][row]);
      if (distance >= distances[row]) continue;
      distances[row] = distance;
      labels[row] = cluster;
    }
  }
  return labels;
}

// Lloyd's steps. `sums` holds each cluster's summed kernel rows, so a step costs only its moves.
Partition refine(const Matrix& gram, Indices labels, std::size_t max_iterations, Context& context) {
  const std::size_t clusters = *std::max_element(labels.begin(), labels.end()) + 1;
  Matrix sums(clusters, gram.rows);
  Values sizes(clusters);
  const auto add = [&](std::size_t row, std::size_t cluster, double sign) {
    for (std::size_t other = 0; other < gram.rows; ++other)
      sums[cluster][other] += sign * gram[row][other];
    sizes[cluster] += sign;
  };
  for (std::size_t row = 0; row < gram.rows; ++row) add(row, labels[row], 1);

  for (std::size_t iteration = 1;; ++iteration) {
    context.poll();
    Values norms(clusters);
    for (std::size_t row = 0; row < gram.rows; ++row) {
      norms[labels[row]] += sums[labels[row]][row] / square(sizes[labels[row]]);
    }
    const auto distance = [&](std::size_t row, std::size_t cluster) {
      if (sizes[cluster] == 0) return kInfinity;
      return gram[row][row] - 2 * sums[cluster][row] / sizes[cluster] + norms[cluster];
    };
    Indices next = labels;
    double inertia = 0;
    for (std::size_t row = 0; row < gram.rows; ++row) {
      inertia += distance(row, labels[row]);
      for (Index cluster = 0; cluster < clusters; ++cluster) {
        if (distance(row, cluster) < distance(row, next[row])) next[row] = cluster;
      }
    }
    if (next == labels || iteration >= max_iterations) return {labels, norms, inertia, iteration};
    for (std::size_t row = 0; row < gram.rows; ++row) {
      if (next[row] == labels[row]) continue;
      add(row, labels[row], -1);
      add(row, next[row], 1);
    }
    labels = next;
  }
}

void drop_empty_clusters(Partition& partition) {
  Indices sizes(partition.centre_norms.size());
  for (Index label : partition.labels) ++sizes[label];
  const Indices used =
      indices_where(sizes.size(), [&](Index cluster) { return sizes[cluster] > 0; });
  for (Index& label : partition.labels) {
    label = std::lower_bound(used.begin(), used.end(), label) - used.begin();
  }
  partition.centre_norms = gather(partition.centre_norms, used);
}

}  // namespace

KernelKMeans::KernelKMeans(RowsView rows, const KernelKMeansOptions& options, Context& context)
    : space_(options.kernel, rows) {
  require(options.clusters >= 1 && options.starts >= 1,
          "n_clusters and n_init must be at least 1.");
  require(options.starts <= 10'000, "n_init must be at most 10,000.");
  require(options.clusters <= options.max_landmarks && options.max_landmarks <= 20'000,
          "max_landmarks must be from n_clusters to 20,000.");
  require_rows(rows, options.clusters);
  landmarks_ = gather(rows, Random(options.seed).sample(rows.rows, options.max_landmarks));
  const pairwise::Embedded embedded = space_.embed(landmarks_);
  pairwise::require_no_overflow(embedded);
  const Indices all = all_indices(embedded.size());
  const pairwise::KernelPanels panels(options.kernel, embedded, all);
  Matrix gram(all.size(), panels.padded_rows());
  panels.values(embedded, all, gram[0], context);

  std::vector<Partition> partitions(options.starts);
  Progress progress(context, "clustering", options.starts);
  parallel_for(options.starts, 1, context, [&](std::size_t start, std::size_t) {
    Random random(options.seed, start + 1);
    partitions[start] =
        refine(gram, seed_labels(gram, options.clusters, random), options.max_iterations, context);
    progress.advance();
  });
  Partition& best =
      *std::min_element(partitions.begin(), partitions.end(),
                        [](const auto& a, const auto& b) { return a.inertia < b.inertia; });
  drop_empty_clusters(best);
  labels_ = best.labels;
  centre_norms_ = best.centre_norms;
  iterations_ = best.iterations;
  restore();
}

void KernelKMeans::restore() {
  require(labels_.size() == landmarks_.rows && clusters() > 0, "The clustering's sizes disagree.");
  const pairwise::Embedded embedded = space_.embed(landmarks_);
  std::vector<Indices> members(clusters());
  for (Index row = 0; row < labels_.size(); ++row) {
    require(labels_[row] < clusters(), "A landmark's cluster does not exist.");
    members[labels_[row]].push_back(row);
  }
  for (const Indices& picks : members) {
    require(!picks.empty(), "A cluster has no landmark.");
    centres_.emplace_back(space_.kernel(), embedded, picks,
                          Values(picks.size(), 1.0 / picks.size()));
  }
}

Assignment KernelKMeans::assign(RowsView rows, Context& context) const {
  require_columns(rows, space_.columns());
  Indices labels(rows.rows);
  Values distances(rows.rows, kInfinity);
  Progress progress(context, "assigning rows", rows.rows);
  parallel_for(rows.rows, 256, context, [&](std::size_t begin, std::size_t end) {
    const pairwise::Embedded embedded = space_.embed(rows.slice(begin, end));
    for (Index cluster = 0; cluster < clusters(); ++cluster) {
      const Values products = centres_[cluster].at(embedded, context);
      for (std::size_t i = 0; i < products.size(); ++i) {
        const double distance = embedded.diagonal[i] - 2 * products[i] + centre_norms_[cluster];
        if (!(distance < distances[begin + i])) continue;
        distances[begin + i] = distance;
        labels[begin + i] = cluster;
      }
    }
    progress.advance(end - begin);
  });
  return {labels, std::max(0.0, sum(distances))};
}

}  // namespace outskirts::cluster
