#!/usr/bin/env bash
# Makes sure that the browser tests have a Chromium: the one on PATH, Debian's, or Playwright's.
set -euo pipefail

if command -v chromium >/dev/null; then
  exit 0
elif [ "$(id -u)" = 0 ] && [ -e /etc/debian_version ] && ! grep -qs Ubuntu /etc/os-release; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null
else
  .venv/bin/playwright install chromium
fi
