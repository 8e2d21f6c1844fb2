// What holds for every model: state round trips, threads and cancellation.
#include <future>

#include "harness.hpp"
#include "outskirts/base/state.hpp"
#include "outskirts/detectors/gaussian_mixture.hpp"
#include "outskirts/detectors/kde.hpp"
#include "outskirts/detectors/knn.hpp"
#include "outskirts/detectors/micro_classifier.hpp"
#include "outskirts/detectors/svdd.hpp"
#include "outskirts/ensemble/ensemble.hpp"
#include "outskirts/neighbors/local_outlier_factor.hpp"

using namespace outskirts;
using namespace detectors;

namespace {

constexpr std::size_t kRows = 700, kOutliers = 30;
const Matrix kTraining = rows_with_outliers(kRows, 5, kOutliers);
const Matrix kQueries = rows_with_outliers(600, 5, kOutliers, 1);
const Indices kFlagged = all_indices(kOutliers / 2);

template <class Model>
void check_state(const Model& model, const Values& scores, Context& context) {
  const State state = save_state(model);
  CHECK(load_state<Model>(state).score(kQueries, context) == scores);
  // A field cut short is refused, or else is harmless; the sanitizers judge the second.
  std::size_t refused = 0;
  for (const auto& [name, array] : state) {
    State damaged = state;
    std::visit([](auto& values) { values.resize(values.size() / 2); }, damaged[name]);
    refused += throws<InvalidInput>(
        [&] { load_state<Model>(damaged).score(RowsView(kQueries).slice(0, 9), context); });
  }
  CHECK(refused > state.size() / 2);
}

template <class Fit>
void check_cancellation(Fit fit) {
  int reports = 0, allowed = -1;
  Hooks hooks;
  // A report between these two depends on the clock.
  hooks.report_progress = [&](const char*, double fraction) {
    if ((fraction == 0 || fraction == 1) && reports++ == allowed) throw Cancelled();
  };
  const auto run = [&] {
    reports = 0;
    Context context(3, hooks);
    fit(context);
    context.throw_if_hook_threw();
  };
  run();
  for (int stop : {0, 1}) {
    allowed = stop;
    CHECK(throws<Cancelled>(run));
  }
}

template <class Fit>
void check_model(Fit fit) {
  Context serial(1), parallel(4);
  const auto model = fit(serial);
  const Values scores = model.score(kQueries, serial);
  CHECK(fit(parallel).score(kQueries, parallel) == scores);
  CHECK(model.score(RowsView(kQueries).slice(41, 42), serial)[0] == scores[41]);
  CHECK(throws<InvalidInput>([&] { model.score(Matrix(3, 4), serial); }));

  const auto score_alone = [&] {
    Context own(2);
    return model.score(kQueries, own);
  };
  auto other_thread = std::async(std::launch::async, score_alone);
  CHECK(score_alone() == scores && other_thread.get() == scores);

  check_state(model, scores, serial);
  check_cancellation(fit);
}

ensemble::EnsembleFit fit_ensemble(IndexSpan flagged, IndexSpan cleared, Context& context) {
  return ensemble::Ensemble::fit({kTraining, flagged, cleared}, {}, context);
}

}  // namespace

TEST(the_ensemble_finds_unflagged_outliers_and_its_parts_add_up) {
  Context context(3);
  const auto fit = fit_ensemble(kFlagged, {}, context);
  const Values scores = fit.model.score(kQueries, context);
  CHECK(auc(fit.training_scores, kOutliers) > 0.99 && auc(scores, kOutliers) > 0.99);
  const auto parts = fit.model.contributions(kQueries, context);
  for (std::size_t row = 0; row < scores.size(); ++row) {
    double total = 0;
    for (const auto& [name, part] : parts) total += part[row];
    CHECK(close(total, scores[row]));
  }
}

TEST(the_ensemble_is_a_sound_model) {
  check_model([](Context& context) { return fit_ensemble(kFlagged, {}, context).model; });
}

TEST(the_ensemble_of_normal_rows_is_a_sound_model) {
  check_model([](Context& context) { return fit_ensemble({}, all_indices(kRows), context).model; });
}

TEST(svdd_is_a_sound_model) {
  const ExampleWeights weights{Values(kRows, 1), Values(kRows, 0)};
  check_model([&](Context& context) { return Svdd::fit(kTraining, weights, {}, context).model; });
}

TEST(lof_is_a_sound_model) {
  check_model([](Context& context) {
    return neighbors::LocalOutlierFactor::fit(kTraining, {}, context).model;
  });
}

TEST(knn_is_a_sound_model) {
  check_model([](Context& context) { return Knn::fit(kTraining, {5, true, true}, context).model; });
}

TEST(kde_is_a_sound_model) {
  check_model([](Context& context) { return Kde::fit(kTraining, 0.7, context).model; });
}

TEST(the_mixture_is_a_sound_model) {
  check_model([](Context& context) { return GaussianMixture::fit(kTraining, {}, context).model; });
}

TEST(the_micro_classifier_is_a_sound_model) {
  check_model([](Context& context) {
    return fit_micro_classifier(kTraining, kFlagged, {50, 3, 0}, context).model;
  });
}
