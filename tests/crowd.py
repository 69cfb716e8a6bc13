"""Many people at once, over HTTP on loopback, and a check of what was stored for them."""

import itertools
import json
import random
import time
import uuid
from collections import Counter, namedtuple
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from recsite.catalog.models import HISTORY
from recsite.studies.design.schema import ready_made
from recsite.studies.participants.pilot import SimulatedParticipant
from tests.owner import MULTIPART, make_token, multipart, sign_up
from tests.recsite.shop.shopper import Connection, Shopper

ARRIVING_AT_ONCE = 20
MOVES = ("critique:", "category:", "relax:", "loosen:", "save:", "dismiss:", "recall")
PATIENCE = 120
STEPS_IN_A_VISIT = 6
STORED = """
import json
from recsite.catalog.models import Catalog, Job
from recsite.shop.models import Step
catalog = Catalog.objects.get(slug={catalog!r})
published = catalog.snapshots.exclude(published_at=None)
print(json.dumps({{
    "steps": [step.get_absolute_url() for step in Step.objects.select_related("visit")],
    "publications": list(published.values_list("pk", "previous")),
    "shown": catalog.published_id,
    "waiting": Job.objects.filter(catalog=catalog).exclude(state="draft").exists(),
}}))
"""

Audit = namedtuple("Audit", "acknowledged lost extra")
Publication = namedtuple("Publication", "id previous prices")


def launch(site, catalog, participants):
    """The ready-made study's open link."""
    options = ["--catalog", catalog, "--sample-size", participants, "--contact", "The lab"]
    return site.json("create_study", "senti-org", "--launch", *options)["path"]


def take_part(shopper, entrance, chance):
    """The stages of the ready-made study, each yielded before it is done."""

    def browse(path, form):
        page = shopper.open(path) if form is None else shopper.post(path, form)
        assert page.status == 200, page.text
        return page.path, page.html

    return SimulatedParticipant(ready_made()["senti-org"], browse, chance).take_part(entrance)


class UnavailableError(Exception):
    """The site answered 503."""


class Person:
    """Acts on any server, and repeats a request until it is answered."""

    def __init__(self, urls, seed):
        self.random, self.urls = random.Random(seed), urls
        self.connection = Connection(urls[0])
        self.acknowledged, self.seconds, self.failures, self.retried = [], [], [], 0

    def send(self, method, *request):
        self.connection.url = self.random.choice(self.urls)
        status, headers, text = self.connection(method, *request)
        if status == 503:
            assert method == "GET" or "not stored" in text or "Nothing was stored" in text, text
            raise UnavailableError
        return status, headers, text

    def insist(self, attempt, *arguments):
        started, failed_before = time.perf_counter(), len(self.failures)
        while time.perf_counter() < started + PATIENCE:
            try:
                answer = attempt(*arguments)
            except (OSError, HTTPException, UnavailableError) as error:
                is_503 = isinstance(error, UnavailableError)
                self.failures.append(503 if is_503 else type(error).__name__)
                time.sleep(0.3)
            else:
                self.seconds.append(time.perf_counter() - started)
                self.retried += len(self.failures) > failed_before
                return answer
        raise TimeoutError(self.failures[-3:])

    def call(self, method, path, body="", token=""):
        """The API's status and reply. The body is a record, or the bytes of a multipart form."""
        is_form = isinstance(body, bytes)
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": MULTIPART if is_form else "application/json",
            "Idempotency-Key": str(uuid.uuid4()),
        }
        sent = body if is_form else body and json.dumps(body)
        status, _, text = self.insist(self.send, method, f"/api/v1/catalogs/{path}", sent, headers)
        return status, json.loads(text)

    def keep_acting(self, every, until):
        """At a random moment in each period, whatever the last answer took."""
        for period in itertools.count(time.monotonic(), every):
            time.sleep(max(0, period + self.random.uniform(0, every) - time.monotonic()))
            if until():
                return
            self.act()


class Participant(Person):
    """Is in a study's task, and presses the buttons of its pages."""

    def __init__(self, urls, entrance, seed):
        super().__init__(urls, seed)
        self.shopper = Shopper(self.send, in_place=True)
        next(stage for stage in take_part(self.shopper, entrance, self.random) if stage == "task")
        first = self.shopper.press("start", max_price=self.random.randint(150, 900))
        self.acknowledged.append(first.path)

    def act(self):
        page = self.shopper.page
        form = page.form(self.random.choice(page.buttons(MOVES)))
        answer = self.insist(self.shopper.post, *form)
        assert answer.status == 200, answer
        self.acknowledged.append(answer.path)


class ApiShopper(Person):
    """Shops through the API, in short visits, each of which meets the latest publication."""

    def __init__(self, urls, catalog, seed):
        super().__init__(urls, seed)
        self.catalog, self.step = catalog, None
        self.act()

    def act(self):
        if not self.step or self.step["number"] >= STEPS_IN_A_VISIT:
            status, self.visit = self.call("POST", f"{self.catalog}/visits", {"action": {}})
            self.step = self.visit.get("step", self.visit)
        else:
            steps = f"{self.catalog}/visits/{self.visit['key']}/steps"
            status, self.step = self.call("POST", steps, self.next_action(), self.visit["token"])
        assert status == 201, self.step
        self.acknowledged.append(f"/visit/{self.visit['key']}/{self.step['number']}/")

    def next_action(self):
        page, cheaper = self.step["page"], {"feature": "price", "move": "improve_value"}
        actions = [
            {"type": "dismiss", "product": page["top"]},
            *({"type": "category", "index": index} for index, _ in enumerate(page["categories"])),
        ]
        if self.step["products"][page["top"]]["price"]:
            actions += [{"type": "critique", "product": page["top"], "wishes": [cheaper]}]
        return {"action": self.random.choice(actions)}


class Owner(Person):
    """Pushes a price list, then a file, publishes each, reverts the second, and begins again.

    An action is one step of that, so a kill can come between any two. After each change, the
    prices that the site gives must be those that it acknowledged.
    """

    def __init__(self, sites, catalog):
        super().__init__([site.url for site in sites], seed=0)
        self.catalog, self.console = catalog, sign_up(sites[0], self.send)
        self.token = make_token(self.console, catalog)
        products = self.call("GET", f"{catalog}/products")[1]["items"]
        prices = {each["sku"]: each["price"] for each in products if each["price"]}
        stored = _stored(sites[0], catalog)
        self.before = set(map(tuple, stored["publications"]))
        self.shown = Publication(stored["shown"], None, dict(list(prices.items())[:3]))
        self.publications, self.reverts, self.lost, self.has_pushed = [], 0, 0, False
        self.steps = self.routine()

    @property
    def changes(self):
        return len(self.publications) + self.reverts

    def act(self):
        next(self.steps)

    def routine(self):
        while True:
            yield from self.update(as_file=False)
            earlier = self.shown
            yield from self.update(as_file=True)
            yield from self.revert(earlier)

    def update(self, as_file):
        rise = len(self.publications) + 1  # so that no two updates are alike
        prices = {sku: round(price + rise / 100, 2) for sku, price in self.shown.prices.items()}
        rows = "".join(f"{sku},{price}\n" for sku, price in prices.items())
        listed = [{"sku": sku, "price": price} for sku, price in prices.items()]
        push = ("prices", {"prices": listed})
        push = ("update", multipart({"products": f"sku,price\n{rows}"})) if as_file else push
        status, update = self.ask("POST", *push)
        # It is refused if its first sending was taken, and only the answer was lost.
        assert status == 202 or "under way" in str(update), update
        self.has_pushed = True
        yield
        while (update := self.ask("GET", "update")[1]).get("state") != "ready":
            assert update.get("state") in ("queued", "running"), update
            yield
        approval = {"version": update["version"]}
        while (answer := self.ask("POST", "update/publish", approval))[0] != 200:
            assert "being updated" in str(answer), answer
            yield
        self.has_pushed = False
        self.publications.append(Publication(int(update["version"]), self.shown.id, prices))
        yield self.expect(self.publications[-1])

    def revert(self, publication):
        address = f"/console/catalogs/{self.catalog}/history/?to={publication.id}"

        def is_offered():
            return self.insist(self.console.open, address).find("<h1>Bring back")

        assert is_offered()
        while True:
            answer = self.insist(self.console.post, address, self.console.page.form("")[1])
            if "It is back" in answer.text or not is_offered():
                break
            assert "being updated" in answer.text, answer.text
            yield
        self.reverts += 1
        yield self.expect(publication)

    def ask(self, method, path, body=""):
        return self.call(method, f"{self.catalog}/{path}", body, self.token)

    def expect(self, publication):
        self.shown = publication
        given = {sku: self.ask("GET", f"products/{sku}")[1]["price"] for sku in publication.prices}
        self.lost += given != publication.prices

    def audit(self, stored):
        """Older publications may have been cleared away, but none may be there unasked."""
        found = set(map(tuple, stored["publications"])) - self.before
        told = [(each.id, each.previous) for each in self.publications]
        lost = self.lost + len(set(told[-HISTORY:]) - found) + (stored["shown"] != self.shown.id)
        lost += self.has_pushed and not stored["waiting"]
        return Audit(self.changes, lost, extra=len(found - set(told)))


def arrive(kind, urls, where, count):
    with ThreadPoolExecutor(ARRIVING_AT_ONCE) as pool:
        return list(pool.map(lambda seed: kind(urls, where, seed), range(count)))


def act_during(people, every, what_happens):
    """Everyone acts for as long as `what_happens` runs."""
    over = []
    with ThreadPoolExecutor(len(people)) as pool:
        acting = [pool.submit(each.keep_acting, every, lambda: over) for each in people]
        try:
            what_happens()
        finally:
            over.append(True)
    for future in acting:
        future.result()


def audit(site, catalog, people):
    """What the database holds, against what they were told: steps, publications and reverts."""
    stored = _stored(site, catalog)
    steps = Counter(stored["steps"])
    told = Counter(path for each in people for path in each.acknowledged)
    audits = [Audit(told.total(), lost=(told - steps).total(), extra=(steps - told).total())]
    audits += [each.audit(stored) for each in people if isinstance(each, Owner)]
    return Audit(*map(sum, zip(*audits, strict=True)))


def await_changes(owner, count):
    """Until the owner has made that many more."""
    goal, deadline = owner.changes + count, time.monotonic() + PATIENCE
    while owner.changes < goal and time.monotonic() < deadline:
        time.sleep(0.05)


def _stored(site, catalog):
    return json.loads(
        site.run("shell", "--no-imports", "-c", STORED.format(catalog=catalog)).stdout
    )
