import time

import pytest
from django.db import connection

from recsite.ops.serving import threads


def others_on_the_server():
    others = "datname = current_database() AND backend_type = 'client backend'"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pid FROM pg_stat_activity WHERE {others}")
        return set(cursor.fetchall())


@pytest.mark.django_db(transaction=True)
def test_idle_threads_close_their_connections_and_go_on_working(monkeypatch):
    monkeypatch.setattr(threads, "IDLE_SECONDS", 0.2)
    pool, used, is_postgresql = threads.Threads(), [], connection.vendor == "postgresql"
    before = is_postgresql and others_on_the_server()

    def connect():
        used.append(connection.cursor().db)

    def any_open():
        return any(each.connection for each in used) or (
            is_postgresql and others_on_the_server() - before
        )

    for _ in range(2):
        pool.submit(connect).result(10)
        deadline = time.monotonic() + 10
        while any_open() and time.monotonic() < deadline:
            time.sleep(0.02)
        assert not any_open()
    assert len(used) == 2


def test_a_task_that_fails_ends_no_thread():
    pool = threads.Threads()
    for _ in range(2 * threads.THREADS):
        assert isinstance(pool.submit(lambda: 1 / 0).exception(10), ZeroDivisionError)
