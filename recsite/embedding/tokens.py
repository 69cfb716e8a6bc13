"""Secrets that stand in for a cookie or a password. The database holds only their digests."""

import hashlib
import secrets

from django.utils import timezone

from recsite.accounts.models import User
from recsite.catalog.models import Catalog
from recsite.embedding.models import OwnerToken

LENGTH = 32


def new_token() -> str:
    return secrets.token_hex(LENGTH // 2)


def digest_of(token: str, slug: str) -> str:
    """A token is good for one catalog. For a shopper's, this takes a browser's place in grants."""
    return hashlib.sha256(f"{slug} {token}".encode()).hexdigest()[:LENGTH]


def make_owner_token(catalog: Catalog, maker: User, name: str) -> str:
    token = f"recsite_{new_token()}"
    catalog.tokens.create(maker=maker, name=name, digest=digest_of(token, catalog.slug))
    return token


def owned_catalog(token: str, slug: str) -> Catalog | None:
    """The catalog, if the token is for it and whoever made the token still owns it."""
    tokens = OwnerToken.objects.filter(digest=digest_of(token, slug), maker__is_active=True)
    if not (found := tokens.select_related("maker").first()):
        return None
    if found.last_used != (today := timezone.now().date()):
        tokens.update(last_used=today)
    owned = Catalog.objects.filter(found.maker.owns(), deleted=False)
    return owned.filter(pk=found.catalog_id, slug=slug).first()
