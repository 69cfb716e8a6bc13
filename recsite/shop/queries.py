"""The queries that every page makes. The ORM takes ten times as long to build them as they run."""

from django.db import connection

from recsite.catalog.models import Catalog
from recsite.shop.models import Step, Visit


def granted_visit(key: str, browser: str) -> Visit | None:
    sql = """SELECT v.* FROM shop_visit v JOIN shop_grant g ON g.visit_id = v.id
             WHERE v."key" = %s AND g.browser = %s"""
    return next(iter(Visit.objects.raw(sql, [key, browser])), None)


def step_at(visit: Visit, number: int, or_later: bool) -> Step | None:
    """A step or, with `or_later`, the newest one that has the same page."""
    sql = """SELECT s.* FROM shop_step asked JOIN shop_step s
               ON s.visit_id = asked.visit_id AND s.origin = asked.origin
             WHERE asked.visit_id = %s AND asked.number = %s AND s.number BETWEEN %s AND %s
             ORDER BY s.number DESC LIMIT 1"""
    if number > visit.length:
        return None
    last = visit.length if or_later else number
    for step in Step.objects.raw(sql, [visit.pk, number, number, last]):
        step.visit = visit
        return step
    return None


def catalog(catalog_id: int) -> Catalog:
    sql = f"SELECT * FROM {Catalog._meta.db_table} WHERE id = %s"
    return Catalog.objects.raw(sql, [catalog_id])[0]


def lengthen(visit: Visit, count: int) -> bool:
    """Add to a visit's length, which locks its row, and refresh it. False if it was erased."""
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE shop_visit SET length = length + %s WHERE id = %s", [count, visit.pk]
        )
        cursor.execute("SELECT length, closed, viewing FROM shop_visit WHERE id = %s", [visit.pk])
        if row := cursor.fetchone():
            visit.length, visit.closed, visit.viewing = row
    return row is not None


def mark(visit: Visit, viewing: str, closed: bool) -> None:
    """Note what the shopper is looking at, and whether the visit is over."""
    visit.viewing, visit.closed = viewing, closed
    with connection.cursor() as cursor:
        sql = "UPDATE shop_visit SET viewing = %s, closed = %s WHERE id = %s"
        cursor.execute(sql, [viewing, closed, visit.pk])
