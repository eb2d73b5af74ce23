"""The comparison of `cksmote evaluate`, scripted with imbalanced-learn and `cross_validate`.

    python benchmarks/evaluate_peer.py usual|fastest FILE DELIMITER LABEL

It has the same five folds, the same boosting model, the same scores and all the CPUs. C-K-SMOTE has
no counterpart, so it trains one contender fewer. `usual` gives every model one-hot columns.
`fastest` lets boosting split on categories directly, as `evaluate` does, wherever the sampler
allows it.
"""

import sys

import pandas as pd
from imblearn.metrics import geometric_mean_score, specificity_score
from imblearn.over_sampling import SMOTE, SMOTENC, KMeansSMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import make_scorer
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV, cross_validate
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

SCORING = {
    "f1": "f1",
    "precision": "precision",
    "recall": "recall",
    "specificity": make_scorer(specificity_score),
    "g_mean": make_scorer(geometric_mean_score),
    "average_precision": "average_precision",
    "roc_auc": "roc_auc",
    "brier": "neg_brier_score",
}


def boosting(**options: object) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(
        l2_regularization=1, early_stopping=False, random_state=0, **options
    )


def main(style: str, path: str, delimiter: str, label: str) -> None:
    X = pd.read_csv(path, sep=delimiter)
    labels = X.pop(label)
    y = (labels == labels.value_counts().idxmin()).astype(int)
    text = list(X.select_dtypes(exclude="number").columns)
    X = X.astype(dict.fromkeys(text, "category"))

    def encoded(encoder: object) -> object:
        return make_column_transformer((encoder, text), remainder=StandardScaler())

    one_hot = encoded(OneHotEncoder(drop="if_binary", sparse_output=False))
    if style == "usual":
        encode, smote, categories = one_hot, SMOTE(random_state=0), None
        inner_folds: object = 3
    else:
        encode = encoded(OrdinalEncoder())
        smote = SMOTENC(list(range(len(text))), random_state=0)
        categories = [index for index, name in enumerate(text) if X[name].nunique() > 2]
        inner_folds = 1 / 3  # one split, which is all that `evaluate` makes of a long table

    def model(**options: object) -> HistGradientBoostingClassifier:
        return boosting(categorical_features=categories, **options)

    tuned = TunedThresholdClassifierCV(model(), scoring="f1", cv=inner_folds, random_state=0)
    # On its defaults, KMeansSMOTE finds no cluster.
    kmeans_smote = KMeansSMOTE(cluster_balance_threshold=0.1, random_state=0)
    contenders = {
        "no resampling": make_pipeline(encode, model()),
        "tuned threshold": make_pipeline(encode, tuned),
        "class weights": make_pipeline(encode, model(class_weight="balanced")),
        "duplicated rows": make_pipeline(encode, RandomOverSampler(random_state=0), model()),
        "SMOTE": make_pipeline(encode, smote, model()),
        "K-means SMOTE": make_pipeline(one_hot, kmeans_smote, boosting()),
    }
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    means = {
        name: pd.DataFrame(
            cross_validate(each, X, y, cv=folds, scoring=SCORING, n_jobs=-1, error_score="raise")
        ).mean()
        for name, each in contenders.items()
    }
    print(pd.DataFrame(means).T.round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
