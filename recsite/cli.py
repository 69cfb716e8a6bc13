"""The `recsite` program."""

import os
import sys


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "recsite.settings"
    # Our arrays are small and our parallelism is by process: BLAS threads would only contend.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from django.core.management import execute_from_command_line

    execute_from_command_line(sys.argv)
