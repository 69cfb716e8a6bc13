import re
from urllib.parse import urlsplit

import psutil
import pytest
from django.core.management import get_commands, load_command_class

from recsite.cli import COMMANDS, overview
from tests.recsite.shop.shopper import Connection, Shopper
from tests.sites import Site


@pytest.mark.parametrize("sites", ["sqlite"], indirect=True)
class TestServe:
    def test_a_taken_port_is_refused(self, sites):
        refusal = sites[0].run("serve", "--port", sites[0].port, check=False)
        assert f"Cannot listen on 127.0.0.1, port {sites[0].port}" in refusal.stderr

    def test_it_prints_its_address_and_a_link_to_the_first_account(self, sites):
        site = sites[0]
        page = Shopper(Connection(site.url)).open(urlsplit(site.printed("account at ")).path)
        assert "Make your account" in page.text
        assert site.printed("Recsite is at ") == f"{site.url}/"

    def test_killing_it_leaves_no_process_behind(self, sites):
        site = sites[0]
        children = psutil.Process(site.process.pid).children()
        site.process.kill()
        _, left = psutil.wait_procs(children, timeout=10)
        assert len(children) >= 2
        assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)
        site.start()


def test_a_public_site_passes_djangos_deployment_check(tmp_path):
    site = Site(tmp_path, RECSITE_PUBLIC_URL="https://localhost")
    assert "no issues (0 silenced)" in site.run("check", "--deploy", "--fail-level=WARNING").stdout


def test_models_and_migrations_agree(tmp_path):
    assert "No changes" in Site(tmp_path).run("makemigrations", "--check", "--dry-run").stdout


def test_the_overview_describes_each_command():
    described = dict(re.findall(r"(?m)^  (\w+) +(.+)", overview()))
    assert described["serve"] == "Run the site and its background worker"
    assert described.keys() >= {"import_catalog", "recommend", "evaluate", "export_logs"}


def test_every_command_is_in_the_overview_with_its_own_help():
    apps = {name: app for name, app in get_commands().items() if app.startswith("recsite.")}
    helps = {
        name: load_command_class(app, name).create_parser("recsite", name).description
        for name, app in apps.items()
    }
    assert helps == COMMANDS, "A command's help belongs in COMMANDS, in recsite/cli.py."
