#!/bin/sh
# Run in this folder; results go to out/.
set -eu
mkdir -p out

# What is in the table, and what would each method do?
cksmote inspect churn.csv -l churn

# Balance it, and mark the new rows.
cksmote kmeans-smote churn.csv -l churn -o out/balanced.csv --synthetic-column is_new

# In a pipe: grow the small class to half of the large one.
gzip -c churn.csv | cksmote ck-smote - -l churn --ratio 0.5 -q | gzip > out/half.csv.gz

# An exact size, as Parquet, with the origin of every new row.
cksmote ck-smote churn.csv -l churn --count left=500 -q -o out/500.parquet --provenance out/origins.csv

# The column named "label" needs no flag.
cksmote kmeans-smote blobs.csv -q -o out/blobs.csv --report out/blobs.html
