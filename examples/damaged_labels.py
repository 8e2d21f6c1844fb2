"""Learn from damaged labels on scikit-learn's breast-cancer table. Needs scikit-learn."""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import outskirts

X, benign = load_breast_cancer(return_X_y=True)
X, X_test, malignant, malignant_test = train_test_split(
    X, benign == 0, test_size=0.3, random_state=0
)

# Flag a third of the malignant rows and, by mistake, 5% of the others. The rest are unlabelled.
flagged = np.random.default_rng(0).random(len(X)) < np.where(malignant, 1 / 3, 0.05)
y = np.where(flagged, -1, np.nan)
print(
    f"{flagged.sum()} of {len(X)} rows are flagged, {(flagged & ~malignant).sum()} of them wrongly."
)

for kind in (outskirts.SVDD, outskirts.SoftSVDD, outskirts.Detector):
    scores = kind().fit(X, y).outlier_score(X_test)
    top = np.argsort(-scores)[:5]
    print(
        f"{kind.__name__:9} test AUC {roc_auc_score(malignant_test, scores):.3f}; top outliers "
        f"{top.tolist()}, of which {malignant_test[top].sum()} are malignant"
    )
print("Instruction set:", outskirts.build_info()["simd"])
