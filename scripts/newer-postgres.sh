#!/bin/sh
# Put a newer PostgreSQL than Debian's into .venv/postgres, to test backups made by its pg_dump.
set -eu
cd "$(dirname "$0")/.."

if [ ! -x .venv/postgres/bin/pg_dump ]; then
    micromamba create --quiet --yes --prefix "$PWD/.venv/postgres" --channel conda-forge postgresql=18
fi
