#!/bin/sh
# Put R, lme4 and lavaan from conda-forge into .venv/r. R checks the statistics and runs analysis.R.
# Only Rscript is linked into .venv/r-bin, so that the compilers beside it stay off the PATH.
set -eu
cd "$(dirname "$0")/.."

if [ ! -x .venv/r-bin/Rscript ]; then
    micromamba create --quiet --yes --prefix "$PWD/.venv/r" --channel conda-forge \
        r-base=4.5 r-lme4 r-lavaan
    mkdir -p .venv/r-bin
    ln -sf ../r/bin/Rscript .venv/r-bin/Rscript
fi
.venv/r-bin/Rscript -e 'invisible(lapply(c("lme4", "lavaan"), loadNamespace))'
