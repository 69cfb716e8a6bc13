from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A researcher or catalog owner. Shoppers and participants have no account."""

    def owns(self) -> models.Q:
        """Rows of theirs, by `owner`. What commands made without one is the site operator's."""
        own = models.Q(owner=self)
        return own | models.Q(owner=None) if self.is_superuser else own


class Invitation(models.Model):
    """A link that makes one account. Only its digest is kept."""

    digest = models.CharField(max_length=64, primary_key=True)
    expires = models.DateTimeField()
    for_operator = models.BooleanField()


class SiteKey(models.Model):
    """The generated secret key. It lives here because server processes share nothing else."""

    value = models.CharField(max_length=100)


class Attempt(models.Model):
    """One use of something that is throttled, forgotten when it stops counting."""

    bucket = models.CharField(max_length=80, db_index=True)
    expires = models.DateTimeField(db_index=True)
