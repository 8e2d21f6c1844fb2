"""Find failing pumps from two sensors, one reading in ten of which is very imprecise.

Prints how many faults are found with and without the error bars, and writes error_bars.png.
"""

import numpy as np
from matplotlib import pyplot

from outskirts import plot
from outskirts.uncertain import DensityOutliers, UncertainArray

rng = np.random.default_rng(0)
flow = rng.normal(50, 8, 3000)
pressure = 2 + 0.06 * flow + rng.normal(0, 0.12, 3000)
failing = np.arange(3000) < 10
pressure[failing] -= rng.uniform(1.5, 2.5, 10)

errors = np.where(rng.random((3000, 2)) < 0.1, [25, 2.0], [0.8, 0.05])
noise = errors * rng.normal(size=errors.shape)
readings = UncertainArray({"flow": flow + noise[:, 0], "pressure": pressure + noise[:, 1]}, errors)

figure, panels = pyplot.subplots(1, 2, figsize=(11, 5), layout="constrained")
blind = DensityOutliers().fit_predict(readings.values)
print(f"Ignoring the errors: {np.sum(blind[failing] == -1)} of 10 faults found")
plot.error_ellipses(readings, blind, ax=panels[0])

model = DensityOutliers()
answers = model.fit_predict(readings)
print(f"Using them: {np.sum(answers[failing] == -1)} of 10 faults found")
worst = int(np.argmax(model.outlier_scores_))
print(f"Row {worst} stands out most, in {' and '.join(model.subspaces_[worst])}")
plot.density_profile(model, readings, ["flow", "pressure"], ax=panels[1])
figure.savefig("error_bars.png")
