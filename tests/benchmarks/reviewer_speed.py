"""The speed of `lcrm-plus` on generated reviews: beside R's flexmix, and up to a million.

Times are CPU seconds, with NumPy held to one thread, as R is.
"""

import resource
import shutil
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from critiquing.reviewers import fit
from critiquing.reviewers.mixture import Observed, iterate, start
from tests.critiquing.reviewers.planted import planted, query

# Two lengths of run, so that the difference leaves out flexmix's setting up and refitting.
FLEXMIX = """
suppressMessages(library(flexmix))
reviews <- read.csv(commandArgs(TRUE)[1])
run <- function(iterations) {
  set.seed(0)
  control <- list(iter.max = iterations, tolerance = 0, minprior = 0)
  time <- system.time(model <- flexmix(stars ~ ., reviews, k = 6, control = control))
  c(time[["user.self"]] + time[["sys.self"]], model@iter)
}
invisible(run(2))
extra <- run(35) - run(5)
cat(extra[1] / extra[2])
"""


def seconds(work, repeats=1):
    began = time.process_time()
    for _ in range(repeats):
        result = work()
    return (time.process_time() - began) / repeats, result


def beside_flexmix():
    made = planted(18_251, 122, 10, 6)
    data = Observed.of(made.reviews, 122)
    steps = iterate(start(data, 6, np.random.default_rng(0)), data)
    list(islice(steps, 5))
    ours, _ = seconds(lambda: next(steps), 30)
    print(f"18,251 reviews, 10 features, 6 classes: {ours * 1000:.1f} ms an iteration")
    if not shutil.which("Rscript"):
        print("flexmix was not run: install r-cran-flexmix")
        return
    with tempfile.TemporaryDirectory() as folder:
        table, script = Path(folder, "reviews.csv"), Path(folder, "fit.R")
        header = ",".join(["stars", *made.products.domain.keys])
        columns = np.vstack([data.stars, data.leaning[1:]]).T
        np.savetxt(table, columns, "%g", ",", header=header, comments="")
        script.write_text(FLEXMIX)
        theirs = float(subprocess.check_output(["Rscript", script, table]))
    print(f"flexmix: {theirs * 1000:.1f} ms an iteration, {theirs / ours:.1f} times as long")


def at_scale(reviews, products):
    made = planted(reviews, products, 10, 6)
    took, model = seconds(lambda: fit("lcrm-plus", made.products, made.reviews))
    asked = query(10, f0=5, f3=2)
    model.scores(asked[None])
    scoring, _ = seconds(lambda: model.scores(asked[None]), 50)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{reviews:,} reviews of {products:,} products: fit {took:.1f} s, K = {len(model.kinds)}, "
        f"one query {scoring * 1000:.2f} ms, peak of the process {peak:,.0f} MB"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        beside_flexmix()
        at_scale(18_251, 122)
        for count in (125_000, 250_000, 500_000, 1_000_000):
            at_scale(count, 50_000)
