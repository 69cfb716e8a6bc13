#!/usr/bin/env bash
# Installs the last commit as users do, from a wheel and from a git URL, and serves from each.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$checkout"

python3 -m venv "$scratch/venv"
pip=("$scratch/venv/bin/pip" --disable-pip-version-check --quiet)
"${pip[@]}" wheel --no-deps --wheel-dir "$scratch" .
for source in "$scratch"/recsite-*.whl "git+file://$checkout"; do
  "${pip[@]}" install --no-compile -c constraints.txt "$source"
  .venv/bin/python -m tests.installed "$scratch/venv/bin/recsite"
  "${pip[@]}" uninstall --yes recsite
done
