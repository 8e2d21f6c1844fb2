// Fits the default detector to a table with one planted outlier, with no Python involved.
#include <algorithm>
#include <cstdio>

#include "outskirts/base/random.hpp"
#include "outskirts/ensemble/ensemble.hpp"

using namespace outskirts;

int main() {
  Random random(0);
  Matrix rows(2000, 4);
  for (double& cell : rows.cells) cell = random.normal();
  rows[1234][2] = 12;

  // A hook that throws cancels the call, and the exception comes out of it.
  Hooks hooks;
  hooks.report_progress = [](const char* stage, double fraction) {
    if (fraction == 0) std::printf("%s...\n", stage);
  };
  Context context(/*threads=*/2, hooks);
  const PacedBy paced(&context);

  const Indices flagged;  // the rows known to be outliers, ascending
  const auto fit = ensemble::Ensemble::fit({rows, flagged}, /*options=*/{}, context);

  const Values scores = fit.model.score(rows, context);
  std::printf("The oddest row is %td\n", std::ranges::max_element(scores) - scores.begin());
}
