"""Visits: the same steps as the shop's pages take, held by a token in place of a cookie."""

from typing import Annotated, Any, get_args

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from ninja import Header, Path, Router, Status
from ninja.security import HttpBearer
from pydantic import BaseModel, Field

from critiquing.preferences import Bound, Preferences
from critiquing.types import Record
from explain.actions import Action, Start
from explain.turns import Notes, Page, Turn
from recsite.accounts import throttle
from recsite.api.catalogs import Summary, listed, summary_of
from recsite.api.replies import Refused, answers, blaming
from recsite.embedding import tokens
from recsite.shop import visits
from recsite.shop.context import ShopContext, StepContext
from recsite.shop.models import Event, Grant, Step, Visit, new_key
from recsite.shop.presenters.parts.offers import offer

ACTION_TYPES = {each.model_fields["type"].default for each in get_args(get_args(Action)[0])}
VISIT = "/catalogs/{slug}/visits/{key}"
SHORTEST_STARTING_KEY = 16

StepNumber = Annotated[int, Field(ge=1, lt=2**31)]
ONCE = Header(None, alias="Idempotency-Key", max_length=200)


class VisitToken(HttpBearer):
    """The token that starting the visit gave."""

    def authenticate(self, request: HttpRequest, token: str) -> str:
        return token


router = Router(tags=["visits"], auth=VisitToken())


class Beginning(Record):
    action: Start = Start()
    exportable: bool = Field(True, description="False keeps it out of exports and Insight")


class Acting(Record):
    action: Action
    parent: StepNumber | None = Field(None, description="The step to act on; else the latest")


class Privacy(Record):
    exportable: bool


class Click(Record):
    product: str


class Difference(BaseModel):
    text: str
    tone: str = Field(description="`gain`, `loss` or `unknown`")


class Shown(Summary):
    differences: list[Difference] = Field(description="From the product that it is shown beside")
    misses: list[str] = Field(description="The wishes that it does not meet")


class StepReply(BaseModel):
    number: int
    undo: int | None = Field(description="The step to go back to")
    action: Action
    preferences: Preferences
    bounds: tuple[Bound, ...] = Field(description="What critiques have asked for")
    dismissed: tuple[str, ...]
    shortlist: tuple[str, ...]
    chosen: str | None
    page: Page
    products: dict[str, Shown] = Field(description="Those shown, saved or chosen, by id")


class VisitReply(BaseModel):
    key: str
    exportable: bool
    step: StepReply = Field(description="The latest")


class NewVisit(VisitReply):
    token: str = Field(description="Secret. Whoever has it can read, change and erase the visit.")


@router.post("/catalogs/{slug}/visits", response=answers({201: NewVisit}), auth=None)
def start_a_visit(request: HttpRequest, slug: str, body: Beginning, once: str = ONCE) -> Any:
    """Here an `Idempotency-Key` leads back to the visit's token, so it must be hard to guess."""
    shop = listed(slug)
    if once and len(once) < SHORTEST_STARTING_KEY:
        problem = f"Use {SHORTEST_STARTING_KEY} random characters or more, such as a UUID."
        raise Refused(400, "Idempotency-Key", problem)
    source = throttle.bucket(request, "visit")
    if settings.PUBLIC_URL and not throttle.admit(source, throttle.VISITS_PER_ADDRESS):
        raise Refused(429, None, "Too many visits were started from this address.")
    sent = visits.digest(once or new_key(), source, slug, body.model_dump(mode="json"))
    token = salted_hmac("visit token", sent, algorithm="sha256").hexdigest()[: tokens.LENGTH]
    holder = tokens.digest_of(token, slug)
    exportable = body.exportable and not request.session.get("opted_out")
    with blaming(_culprit(shop, body.action)):
        step = visits.begin(
            shop.formatter.snapshot.id, shop.settings, body.action, holder, exportable
        )
    Grant.objects.bulk_create([Grant(browser=holder, visit=step.visit)], ignore_conflicts=True)
    reply = _reply(ShopContext.of_visit(step.visit), step)
    return Status(201, NewVisit(key=step.visit.key, exportable=exportable, step=reply, token=token))


@router.get(VISIT, response=answers({200: VisitReply}, 401))
def read_a_visit(request: HttpRequest, slug: str, key: str) -> VisitReply:
    visit, shop = _open(request, slug, key)
    return VisitReply(key=key, exportable=visit.exportable, step=_reply(shop, _step(visit)))


@router.patch(VISIT, response=answers({200: Privacy}, 401))
def keep_a_visit_out_of_exports(
    request: HttpRequest, slug: str, key: str, body: Privacy
) -> Privacy:
    Visit.objects.filter(pk=_held(request, slug, key).pk).update(exportable=body.exportable)
    return body


@router.delete(VISIT, response=answers({204: None}, 401))
def erase_a_visit(request: HttpRequest, slug: str, key: str) -> Any:
    visits.erase_for_good(Visit.objects.filter(pk=_held(request, slug, key).pk))
    return Status(204, None)


@router.post(f"{VISIT}/steps", response=answers({201: StepReply}, 401, 409))
def act(request: HttpRequest, slug: str, key: str, body: Acting, once: str = ONCE) -> Any:
    """Sent again with the same `Idempotency-Key`, it gives the step that it made before."""
    visit, shop = _open(request, slug, key)
    token = visits.digest(key, once or new_key())
    turn, step = None, visit.steps.filter(token=token).first() if once else None
    if not step:
        parent = _step(visit, body.parent, "parent")
        try:
            with blaming(_culprit(shop, body.action)):
                step, turn = visits.act(visit, parent, body.action, token)
        except visits.Closed:
            raise _gone() from None
    if step.action != body.action.model_dump(mode="json") or body.parent not in (None, step.parent):
        raise Refused(409, "Idempotency-Key", "This key was used for another action.")
    return Status(201, _reply(shop, step, turn))


@router.get(f"{VISIT}/steps/{{number}}", response=answers({200: StepReply}, 401))
def read_a_step(request: HttpRequest, slug: str, key: str, number: Path[StepNumber]) -> StepReply:
    visit, shop = _open(request, slug, key)
    return _reply(shop, _step(visit, number, "number"))


@router.post(f"{VISIT}/clicks", response=answers({204: None}, 401))
def log_a_click_to_the_seller(
    request: HttpRequest, slug: str, key: str, body: Click, once: str = ONCE
) -> Any:
    visit, shop = _open(request, slug, key)
    with blaming("product"):
        shop.formatter.products.row(body.product)
    token = visits.digest(key, once or new_key())
    click = Event(kind="seller", product=body.product, step=_step(visit).number, token=token)
    visits.report(visit, [click])
    return Status(204, None)


def _held(request: Any, slug: str, key: str) -> Visit:
    held = Visit.objects.filter(grants__browser=tokens.digest_of(request.auth, slug), exit_url="")
    if not (visit := held.filter(key=key).first()):
        raise _gone()
    return visit


def _open(request: HttpRequest, slug: str, key: str) -> tuple[Visit, ShopContext]:
    """Once its catalog is made private, a visit can only be erased or kept out of exports."""
    visit = _held(request, slug, key)
    shop = ShopContext.of_visit(visit)
    if not shop.catalog.listed or shop.catalog.deleted:
        raise _gone()
    return visit, shop


def _gone() -> Refused:
    return Refused(404, "key", "There is no such visit, or this is not its token.")


def _step(visit: Visit, number: int | None = None, field: str = "key") -> Step:
    steps = visit.steps.filter(number=number) if number else visit.steps
    if not (step := steps.order_by("number").last()):
        raise Refused(404, field, "The visit has no such step.")
    return step


def _culprit(shop: ShopContext, action: Action) -> str:
    product = getattr(action, "product", None)
    is_unknown = product is not None and product not in shop.formatter.snapshot.info
    return "action.product" if is_unknown else "action"


def _reply(shop: ShopContext, step: Step, fresh: Turn | None = None) -> StepReply:
    turn = fresh or visits.turn_of(step)
    state = turn.state
    at = shop.at(turn, step, fresh.state.shortlist if fresh else visits.shortlist(step.visit))
    named = dict.fromkeys([*turn.page.shown, *at.shortlist, *filter(None, [state.chosen])])
    return StepReply(
        number=step.number,
        undo=step.undo,
        action=step.action,
        preferences=state.preferences,
        bounds=state.bounds,
        dismissed=state.dismissed,
        shortlist=tuple(at.shortlist),
        chosen=state.chosen,
        page=turn.page,
        products={product: _shown(at, product) for product in named},
    )


def _shown(at: StepContext, product: str) -> Shown:
    said = offer(at, product, at.turn.page.notes.get(product, Notes()))
    differences = [Difference(text=mark.text, tone=mark.tone) for mark in said.marks]
    return Shown(**summary_of(at, product), differences=differences, misses=said.misses)
