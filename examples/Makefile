# Split, balance and train:  make DATA=churn.csv LABEL=churn
DATA ?= churn.csv
LABEL ?= churn
CONFIG ?= $(basename $(DATA)).toml
PYTHON ?= python

out/scores.txt: out/train.parquet out/test.parquet train.py
	$(PYTHON) train.py out/train.parquet out/test.parquet out/report.json > $@
	cat $@

# One run makes all three files. Grouped targets (&:) need GNU Make 4.3.
out/train.parquet out/test.parquet out/report.json &: $(DATA) $(CONFIG)
	mkdir -p out
	cksmote kmeans-smote $< --config $(CONFIG) --quiet --report out/report.json \
		--output out/train.parquet --test-size 0.2 --test-output out/test.parquet

# Written once, and then edited by hand. A later table with other columns fails the run above.
$(CONFIG):
	cksmote inspect $(DATA) --label '$(LABEL)' --save-config $@

.DELETE_ON_ERROR:
