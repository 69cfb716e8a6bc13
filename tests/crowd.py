"""Many participants at once, over HTTP on loopback, and a check of what was stored for them."""

import itertools
import json
import random
import time
from collections import Counter, namedtuple
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from recsite.studies.design.schema import ready_made
from recsite.studies.participants.pilot import SimulatedParticipant
from tests.recsite.shop.shopper import Connection, Shopper

ARRIVING_AT_ONCE = 20
MOVES = ("critique:", "category:", "relax:", "loosen:", "save:", "dismiss:", "recall")
PATIENCE = 120

Audit = namedtuple("Audit", "acknowledged lost extra")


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


class Participant:
    """Acts in the task, on any server, and repeats an action until it is acknowledged."""

    def __init__(self, urls, entrance, seed):
        self.random, self.urls = random.Random(seed), urls
        self.connection = Connection(urls[0])
        self.shopper = Shopper(self.send, in_place=True)
        self.seconds, self.failures, self.retried = [], [], 0
        next(stage for stage in take_part(self.shopper, entrance, self.random) if stage == "task")
        first = self.shopper.press("start", max_price=self.random.randint(150, 900))
        self.acknowledged = [first.path]

    def send(self, *request):
        self.connection.url = self.random.choice(self.urls)
        return self.connection(*request)

    def act(self):
        page = self.shopper.page
        form = page.form(self.random.choice(page.buttons(MOVES)))
        started, failed_before = time.perf_counter(), len(self.failures)
        while time.perf_counter() < started + PATIENCE:
            try:
                answer = self.shopper.post(*form)
            except (OSError, HTTPException) as error:
                self.failures.append(type(error).__name__)
            else:
                if answer.status == 200:
                    self.seconds.append(time.perf_counter() - started)
                    self.retried += len(self.failures) > failed_before
                    return self.acknowledged.append(answer.path)
                assert "not stored" in answer.text, answer
                self.failures.append(answer.status)
            time.sleep(0.3)
        raise TimeoutError(self.failures[-3:])

    def keep_acting(self, every, until):
        """At a random moment in each period, whatever the last answer took."""
        for period in itertools.count(time.monotonic(), every):
            time.sleep(max(0, period + self.random.uniform(0, every) - time.monotonic()))
            if until():
                return
            self.act()


def arrive(urls, entrance, count):
    with ThreadPoolExecutor(ARRIVING_AT_ONCE) as pool:
        return list(pool.map(lambda seed: Participant(urls, entrance, seed), range(count)))


def act_during(participants, every, what_happens):
    """Everyone acts for as long as `what_happens` runs."""
    over = []
    with ThreadPoolExecutor(len(participants)) as pool:
        acting = [pool.submit(each.keep_acting, every, lambda: over) for each in participants]
        try:
            what_happens()
        finally:
            over.append(True)
    for future in acting:
        future.result()


def audit(site, participants):
    """What the database holds, against what the participants were told."""
    listing = (
        "import json; from recsite.shop.models import Step; "
        "print(json.dumps([s.get_absolute_url() for s in Step.objects.select_related('visit')]))"
    )
    stored = Counter(json.loads(site.run("shell", "--no-imports", "-c", listing).stdout))
    told = Counter(path for each in participants for path in each.acknowledged)
    return Audit(told.total(), lost=(told - stored).total(), extra=(stored - told).total())
