"""Write tests/fixtures/sklearn.json: scikit-learn's answers on wine, which has no ties."""

import json
from pathlib import Path

from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rows, labels = load_wine(return_X_y=True)
train, test = rows[::2], rows[1::6]
frozen = {}
for rule, weights in {"majority": "uniform", "inverse": "distance"}.items():
    classifier = make_pipeline(StandardScaler(), KNeighborsClassifier(7, weights=weights))
    regressor = make_pipeline(StandardScaler(), KNeighborsRegressor(7, weights=weights))
    frozen[rule] = {
        "shares": classifier.fit(train, labels[::2]).predict_proba(test).tolist(),
        "alcohol": regressor.fit(train[:, 1:], train[:, 0]).predict(test[:, 1:]).tolist(),
    }
(Path(__file__).parent.parent / "fixtures/sklearn.json").write_text(json.dumps(frozen) + "\n")
