"""Going through every page and endpoint, as a shopper, a program and a researcher would."""

import json
import re
from typing import NamedTuple
from urllib.parse import quote_plus

from django.urls import resolve

from tests.benchmarks.harness import timed
from tests.recsite.shop.shopper import Connection, Shopper

# Both the real reviews and the samples' speak of these.
USES = ("birds", "hiking", "concerts", "snorkeling", "travel", "birthdays", "landscapes", "sport")
QUALITIES = ("sturdy", "sharp", "focus", "menu", "low light", "colours", "grainy")
MOVES = ("critique:", "save:", "category:", "dismiss:", "critique:", "save:", "relax:", "critique:")
FLOOR = "floor"


class Cost(NamedTuple):
    wall: float
    cpu: float
    queries: int


class Stopwatch(Connection):
    """Files each request's cost under its route, and takes the floor's after it."""

    def __init__(self, url, costs):
        super().__init__(url)
        self.costs = costs

    def __call__(self, method, path, body, headers):
        route = resolve(path.split("?")[0].split("#")[0])
        verb = re.search(r"(?:^|&)do=([a-z]+)", body)
        name = f"action {verb[1]}" if verb else route.url_name + " (post)" * (method == "POST")
        name += " (search)" * ("?q=" in path)
        answer = self.measure(f"{route.app_name}: {name}", method, path, body, headers)
        self.measure(FLOOR, "POST", "/floor", "", {})
        return answer

    def measure(self, name, *request):
        answers = []
        wall = timed(lambda: answers.append(Connection.__call__(self, *request)))
        status, headers, text = answers[0]
        assert status < 400, (request, status, text[-2000:])
        cpu, queries = headers["Cost"].split()
        self.costs[name].append(Cost(wall, float(cpu), int(queries)))
        return answers[0]


def open_one_of_each(shopper, pages, prefix, chance, skip=()):
    """Follow links from these pages until every route that they lead to has been opened once."""
    seen, pages, opened = set(skip), list(pages), []
    while pages:
        links = [link for link in pages.pop().links if link.startswith(prefix)]
        for link in chance.sample(links, len(links)):
            route = resolve(link.split("?")[0].split("#")[0]).view_name
            if route not in seen:
                seen.add(route)
                pages.append(shopper.open(link))
                opened.append(pages[-1])
    return opened


def need(chance):
    return f"for {chance.choice(USES)}, {chance.choice(QUALITIES)}"


def shop(watch, slug, chance):
    shopper = Shopper(watch, in_place=True)
    shopper.open("/")
    shopper.open("/privacy/")
    shopper.open(f"/shop/{slug}/?q={chance.choice(['canon', 'series+x12'])}")
    page = shopper.start(slug, max_price=chance.randint(200, 900), weight_screen=5)
    for move in MOVES:
        if buttons := page.buttons(move):
            page = shopper.press(chance.choice(buttons))
    open_one_of_each(shopper, [page], "/visit/", chance)
    product = page.find(r'href="(/visit/[^"]*/product/\d+/)"')[0]
    shopper.open(f"{product}ask/?question={quote_plus(chance.choice(QUALITIES))}")
    shopper.open(f"{page.path}all/?q=series")
    page = shopper.post(*page.form("need", text=need(chance)))
    shopper.post(*page.form(page.buttons("choose:")[0]))


def call(watch, slug, chance):
    """The API, and the public pages of what it names."""
    catalog, headers = f"/api/v1/catalogs/{slug}", {"Content-Type": "application/json"}

    def send(name, path, body=None):
        method, sent = ("POST", json.dumps(body)) if body else ("GET", "")
        return json.loads(watch.measure(f"api: {name}", method, path, sent, headers)[2])

    send("catalog", catalog)
    send("products (search)", f"{catalog}/products?q={chance.choice(['canon', 'series+x12'])}")
    limits = [{"feature": "price", "high": chance.randint(200, 900)}]
    visit = send("start", f"{catalog}/visits", {"action": {"preferences": {"limits": limits}}})
    headers["Authorization"] = f"Bearer {visit['token']}"
    steps, page = f"{catalog}/visits/{visit['key']}/steps", visit["step"]["page"]
    top, wish = page["top"], chance.choice(page["quick"])["wish"]
    send("critique", steps, {"action": {"type": "critique", "product": top, "wishes": [wish]}})
    send("need", steps, {"action": {"type": "need", "text": need(chance)}})
    send("product", f"{catalog}/products/{top}")
    send("reviews", f"{catalog}/reviews?product={top}")
    send("ask", f"{catalog}/ask?q={quote_plus(chance.choice(QUALITIES))}")
    Shopper(watch).open(f"/shop/{slug}/products/{top}/")


def administer(researcher, slug, study, chance):
    """The console, with the study's pilot standing in for its participants."""
    catalog = f"/console/catalogs/{slug}/"
    homes = ["/console/studies/", "/console/catalogs/", catalog, study]
    homes += [f"{study}{tab}/?who=pilot" for tab in ("monitor", "results")]
    homes += [
        f"{study}monitor/pilot/1/",
        f"{study}monitor/pilot/1/task/1/",
        f"{catalog}insight.csv",
    ]
    pages = [researcher.open(path) for path in homes]
    known = [resolve(path.split("?")[0]).view_name for path in homes]
    open_one_of_each(researcher, pages, (catalog, study), chance, skip=known)
    researcher.open(f"{catalog}products/?q=series+x12")
    _, fields = researcher.open(f"{study}export/").form("", pilot="on")
    researcher.post(f"{study}export/", fields)
    researcher.open("/sitemap.xml?page=1")
