"""Times glum's logistic fit of a CSV file's y on its other columns, in a process of its own."""

import statistics
import sys
import time

import numpy as np
from glum import GeneralizedLinearRegressor
from pyarrow import csv

cases, repeats, rounds = csv.read_csv(sys.argv[1]).to_pandas(), int(sys.argv[2]), int(sys.argv[3])
y, columns = cases.pop("y").to_numpy(float), np.asfortranarray(cases.to_numpy())
times = []
for _ in range(rounds + 1):
    start = time.perf_counter()
    for _ in range(repeats):
        model = GeneralizedLinearRegressor(family="binomial", alpha=0).fit(columns, y)
    times.append((time.perf_counter() - start) / repeats)
print(statistics.median(times[1:]), model.coef_[0])
