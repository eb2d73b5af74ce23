"""Train on a balanced table and score on the held-out one: train.py TRAIN TEST REPORT"""

import json
import sys
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import classification_report

train, test = pd.read_parquet(sys.argv[1]), pd.read_parquet(sys.argv[2])
table = json.loads(Path(sys.argv[3]).read_text())["table"]
label = table["label"]
# The report knows which columns are features. Ids would give the new rows away.
features = [c["name"] for c in table["columns"] if c["role"] in ("number", "category")]
train = train.dropna(subset=label)

seen = pd.get_dummies(train[features])
unseen = pd.get_dummies(test[features]).reindex(columns=seen.columns, fill_value=False)
model = RandomForestClassifier(random_state=0).fit(seen, train[label])
print(classification_report(test[label], model.predict(unseen), zero_division=0))
