#!/usr/bin/env bash
# Runs tests with the lowest version of each library that requirements.txt and the extras allow.
# Without arguments for pytest, it runs a few quick ones for each library.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m pip install --disable-pip-version-check --quiet --target "$scratch/tools" uv
uv=("$scratch/tools/bin/uv" --quiet)
"${uv[@]}" venv --python python3 "$scratch/venv"
# uv would not notice that requirements.txt has changed.
"${uv[@]}" pip compile pyproject.toml --refresh-package recsite --all-extras \
  --resolution lowest-direct --python "$scratch/venv" -o "$scratch/lowest.txt"
"${uv[@]}" pip install --python "$scratch/venv" -r "$scratch/lowest.txt" \
  -r <(grep -vE 'playwright|stubs|types-|mypy|ruff|import-linter' requirements-dev.txt)
export PATH=$scratch/venv/bin:$PATH

# What scripts/published-data.sh has fetched, if it has.
for data in .venv/nltk_data .venv/lib/*/site-packages/en_core_web_sm*; do
  if [ -e "$data" ]; then ln -s "$PWD/$data" "$scratch/venv/${data#.venv/}"; fi
done

if [ $# -gt 0 ]; then
  pytest "$@"
  exit
fi
env -u RECSITE_REAL_DATA python -m tests.postgres pytest -q -n 2 --dist loadfile --disable-warnings \
  tests/critiquing/ranking/test_utility.py \
  tests/critiquing/reviewers/test_published.py \
  tests/explain/test_categories.py \
  tests/explain/opinions/engines/test_{contract,published}.py \
  tests/explain/opinions/test_parallel.py \
  tests/recsite/api/test_catalogs.py \
  tests/recsite/catalog/importers/{cells,formats,reviews} \
  tests/recsite/catalog/test_{evaluate,topics}.py \
  tests/recsite/embedding/test_console.py \
  tests/recsite/studies/analysis/test_anova.py \
  tests/recsite/studies/export/test_export.py::test_a_deleted_catalog_keeps_its_name_in_the_export
