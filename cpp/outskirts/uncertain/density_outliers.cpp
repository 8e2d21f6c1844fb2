#include "outskirts/uncertain/density_outliers.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::uncertain {
namespace {

// Seeds, subspaces and η are chosen on a sample of this many rows.
constexpr std::size_t kSampleRows = 4096;
constexpr std::size_t kMaxDraws = 4096;
// Wild cells enter the summaries this many spreads out, and are judged where they are.
constexpr double kFence = 50;

Cloud cloud_of(const UncertainRows& rows, const std::vector<ColumnPrior>& priors,
               Context& context) {
  Cloud cloud{Matrix(rows.size(), priors.size()), Matrix(rows.size(), priors.size())};
  parallel_for(rows.size(), block_for(5.0 * priors.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t row = begin; row < end; ++row) {
                   for (std::size_t c = 0; c < priors.size(); ++c) {
                     const auto [mean, deviation] = priors[c].belief(rows[row]);
                     cloud.means[row][c] = std::clamp(mean, -kFence, kFence);
                     cloud.variances[row][c] = square(std::min(deviation, kFence));
                   }
                 }
               });
  return cloud;
}

double log_eta_of(const MicroClusters& density, const Cloud& cloud, IndexSpan sample, double eta) {
  Values ones(density.size() + simd::kPanelRows, 1.0), logs(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Point point = density.project(cloud.means[sample[i]]);
    const MicroClusters::LeftOut left_out = density.leave_out(cloud, sample[i]);
    density.log_densities({&point, 1}, &left_out, ones.data(), &logs[i]);
  }
  // Rows that tie with the quantile reach it, whatever the rounding.
  return quantile(std::move(logs), eta) - 1e-9;
}

}  // namespace

// Assesses one row at a time. Holds one thread's buffers.
class DensityOutliers::Judge {
 public:
  Judge(const DensityOutliers& model, const UncertainRows& rows, const Cloud* own, Context& context)
      : model_(model),
        rows_(rows),
        own_(own),
        context_(context),
        decisive_(std::max(std::ceil(model.delta_ * model.draw_count_), 1.0)),
        means_(model.priors_.size()),
        deviations_(model.priors_.size()),
        ones_(model.most_clusters_ + simd::kPanelRows, 1.0) {}

  void assess(Index row, Assessments& out) {
    for (std::size_t c = 0; c < means_.size(); ++c) {
      const Belief belief = model_.priors_[c].belief(rows_[row]);
      means_[c] = belief.mean;
      deviations_[c] = belief.deviation;
    }
    // The most central draws bound each subspace's margin, and rule out all but a few of them.
    bounds_.clear();
    for (Index s = 0; s < model_.densities_.size(); ++s)
      bounds_.emplace_back(margin(s, row, decisive_), ~s);
    std::make_heap(bounds_.begin(), bounds_.end());
    double best = -HUGE_VAL;
    for (; !bounds_.empty() && bounds_[0].first > best; bounds_.pop_back()) {
      std::pop_heap(bounds_.begin(), bounds_.end());
      const Index s = ~bounds_.back().second;
      const double found = margin(s, row, model_.draw_count_);
      if (!(found > best)) continue;
      best = found;
      const auto dense = [&](double log) { return log >= model_.log_etas_[s]; };
      out.subspaces[row] = s;
      out.probabilities[row] =
          static_cast<double>(std::ranges::count_if(logs_, dense)) / logs_.size();
    }
    const double probability = out.probabilities[row];
    // Probabilities move in steps of one draw, and the margin's part stays within a step.
    out.scores[row] =
        probability == 0
            ? 1 + std::asinh(best)
            : 1 - probability + (best / (1 + std::abs(best)) - 1) / 2 / model_.draw_count_;
  }

 private:
  // Leaves the draws' log densities in `logs_`.
  double margin(Index s, Index row, std::size_t draw_count) {
    const MicroClusters& density = model_.densities_[s];
    const std::size_t width = density.columns().size();
    const Point centre = density.project(means_.data());
    const Point deviations = density.project(deviations_.data());
    const auto& draws = model_.draws_[static_cast<int>(rows_.shape)][width - 1];
    points_.resize(deviations == Point{} ? 1 : draw_count);
    logs_.resize(points_.size());
    for (std::size_t i = 0; i < points_.size(); ++i) {
      for (std::size_t c = 0; c < width; ++c)
        points_[i][c] = centre[c] + deviations[c] * draws[i][c];
    }
    const auto left_out = own_ ? std::optional(density.leave_out(*own_, row)) : std::nullopt;
    density.log_densities(points_, left_out ? &*left_out : nullptr, ones_.data(), logs_.data());
    if ((work_ += points_.size() * density.size()) > 1'000'000) {
      work_ = 0;
      context_.poll();
    }
    const double decisive = nth_lowest(logs_, logs_.size() - std::min(decisive_, logs_.size()));
    return (model_.log_etas_[s] - decisive) / std::sqrt(width);
  }

  const DensityOutliers& model_;
  const UncertainRows& rows_;
  const Cloud* own_;
  Context& context_;
  const std::size_t decisive_;  // a row is an outlier if fewer draws than this are dense
  Values means_, deviations_, ones_, logs_;
  std::vector<Point> points_;
  std::vector<std::pair<double, Index>> bounds_;  // with ~subspace, so that ties go to the first
  std::size_t work_ = 0;
};

std::pair<DensityOutliers, Assessments> DensityOutliers::fit(const UncertainRows& rows,
                                                             IndexSpan columns,
                                                             const DensityOptions& options,
                                                             Context& context) {
  rows.validate();
  require_rows(rows.values, 2);
  require(!columns.empty(), "There is no column to look at.");
  require(options.eta > 0 && options.eta < 1, "eta must be between 0 and 1.");
  require(options.max_dimensions <= kMaxDimensions, "max_dimensions must be at most 5.");
  require(options.micro_clusters >= 1 && options.micro_clusters <= kMaxMicroClusters,
          "n_micro_clusters must be from 1 to 4,096.");
  DensityOutliers model;
  model.columns_ = rows.columns();
  model.delta_ = options.delta;
  model.draw_count_ = options.draws;
  model.priors_ = fit_priors(rows, columns, context);
  const Cloud cloud = cloud_of(rows, model.priors_, context);
  const Indices sample = Random(options.seed).sample(rows.size(), kSampleRows);
  const std::vector<Indices> subspaces = choose_subspaces(
      gather(cloud.means, sample),
      indices_where(columns.size(), [&](Index c) { return !model.priors_[c].constant; }),
      options.max_dimensions, options.max_subspaces, context);
  model.densities_.resize(subspaces.size());
  model.log_etas_.resize(subspaces.size());
  {
    Progress progress(context, "summarising", subspaces.size());
    parallel_for(subspaces.size(), 1, context, [&](std::size_t s, std::size_t) {
      model.densities_[s] = MicroClusters(cloud, subspaces[s], sample, options.micro_clusters,
                                          Random(options.seed, s + 1), context);
      model.log_etas_[s] = log_eta_of(model.densities_[s], cloud, sample, options.eta);
      // Every row ties in a constant column, which must not put a floor under the scores.
      if (model.priors_[subspaces[s][0]].constant) model.log_etas_[s] -= 5;
      progress.advance();
    });
  }
  model.restore();
  Assessments training = model.assess(rows, &cloud, context);
  return {std::move(model), std::move(training)};
}

void DensityOutliers::restore() {
  require(delta_ > 0 && delta_ < 1, "delta must be between 0 and 1.");
  require(draw_count_ >= 1 && draw_count_ <= kMaxDraws, "n_draws must be from 1 to 4,096.");
  require(!densities_.empty() && log_etas_.size() == densities_.size() && columns_ <= kMaxRows,
          "The subspaces' sizes disagree.");
  require_finite(log_etas_, "eta");
  for (const ColumnPrior& prior : priors_)
    require(prior.column < columns_, "A subspace names a column that does not exist.");
  for (const MicroClusters& density : densities_) {
    for (Index c : density.columns())
      require(c < priors_.size(), "A subspace names a column that does not exist.");
    most_clusters_ = std::max(most_clusters_, density.size());
  }
  for (Shape shape : {Shape::kGaussian, Shape::kUniform}) {
    const Matrix draws = even_draws(shape, draw_count_, kMaxDimensions);
    for (std::size_t width = 1; width <= kMaxDimensions; ++width) {
      std::vector<Point> points(draw_count_);
      Values lengths(draw_count_);
      for (std::size_t i = 0; i < draw_count_; ++i) {
        for (std::size_t c = 0; c < width; ++c) points[i][c] = draws[i][c] / unit_deviation(shape);
        lengths[i] = dot(draws[i], draws[i], width);
      }
      draws_[static_cast<int>(shape)][width - 1] = gather(points, ascending_order(lengths));
    }
  }
}

std::vector<Indices> DensityOutliers::subspaces() const {
  std::vector<Indices> found;
  for (const MicroClusters& density : densities_) {
    for (Index& c : found.emplace_back(density.columns())) c = priors_[c].column;
  }
  return found;
}

Assessments DensityOutliers::assess(const UncertainRows& rows, const Cloud* own,
                                    Context& context) const {
  require_columns(rows.values, columns_);
  rows.validate();
  Assessments found{Values(rows.size()), Indices(rows.size()), Values(rows.size())};
  Progress progress(context, "scoring", rows.size());
  parallel_for(rows.size(), block_for(50.0 * densities_.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 Judge judge(*this, rows, own, context);
                 for (Index row = begin; row < end; ++row) judge.assess(row, found);
                 progress.advance(end - begin);
               });
  return found;
}

Values DensityOutliers::score_rows(RowsView rows, Context& context) const {
  const Matrix exact(rows.rows, rows.columns);
  return assess({rows, exact}, context).scores;
}

Values DensityOutliers::relative_density(std::size_t subspace, RowsView rows,
                                         Context& context) const {
  require(subspace < densities_.size(), "The subspace does not exist.");
  require_columns(rows, columns_);
  const MicroClusters& density = densities_[subspace];
  const Values exact(columns_);
  Values found(rows.rows), ones(density.size() + simd::kPanelRows, 1.0);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    if (row % 1024 == 0) context.poll();
    Point point{};
    for (std::size_t c = 0; c < density.columns().size(); ++c)
      point[c] = priors_[density.columns()[c]].belief({rows[row], exact.data(), {}}).mean;
    density.log_densities({&point, 1}, nullptr, ones.data(), &found[row]);
    found[row] = std::exp(found[row] - log_etas_[subspace]);
  }
  return found;
}

}  // namespace outskirts::uncertain
