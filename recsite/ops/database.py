"""Make the database ready for use."""

import secrets

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from recsite.accounts.models import SiteKey

MIGRATION_LOCK = 0x7265_6373


def prepare() -> None:
    """Create or migrate the database, and sign with the key that it holds."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            _migrate()
    if not settings.OPERATOR_SECRET_KEY:
        key, _ = SiteKey.objects.get_or_create(pk=1, defaults={"value": secrets.token_urlsafe(50)})
        settings.SECRET_KEY = key.value


def _migrate() -> None:
    if connection.vendor == "postgresql":
        # Machines that start together share no file to lock. Closing the connection unlocks.
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    connection.close()
