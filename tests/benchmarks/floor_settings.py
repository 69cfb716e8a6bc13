from recsite import settings
from recsite.settings import *  # noqa: F403

ROOT_URLCONF = "tests.benchmarks.floor"
MIDDLEWARE = ["tests.benchmarks.floor.meter", *settings.MIDDLEWARE]
