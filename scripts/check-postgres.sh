#!/usr/bin/env bash
# Runs tests on PostgreSQL: those that lean on locks, transactions and queries, or those given.
# `scripts/check-postgres.sh tests/recsite` runs all that touch the database.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ $# -eq 0 ]; then
  set -- tests/recsite/{accounts,insight,ops,test_every_address.py} \
    tests/recsite/api/test_{updates,visits}.py \
    tests/recsite/catalog/{storage,jobs/test_computations.py,revising/test_{prices,updates}.py} \
    tests/recsite/shop/test_{events,search,steps}.py \
    tests/recsite/studies/console/test_{piloting,second_attempts}.py \
    tests/recsite/studies/participants/test_{recruiting,views}.py
fi
.venv/bin/python -m tests.postgres .venv/bin/pytest -q -n 2 --dist loadfile "$@"
