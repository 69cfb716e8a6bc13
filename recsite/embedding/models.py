"""What an owner sets up so that a catalog can be used from their own site."""

from django.db import models

from recsite.accounts.models import User
from recsite.catalog.models import Catalog


class Origin(models.Model):
    """A site whose pages may frame a catalog's finder, and call its API."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="origins")
    address = models.CharField(max_length=300)  # as browsers send it: https://shop.example

    class Meta:
        constraints = [models.UniqueConstraint("catalog", "address", name="one_origin_per_address")]


class OwnerToken(models.Model):
    """The right to update one catalog through the API. Only its digest is kept."""

    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="tokens")
    maker = models.ForeignKey(User, models.CASCADE)
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=32, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateField(null=True)


class OptOut(models.Model):
    """A frame's token whose visits, even those to come, stay out of exports."""

    holder = models.CharField(max_length=32, primary_key=True)


class WithoutLogo(models.Manager["Appearance"]):
    def get_queryset(self) -> models.QuerySet["Appearance"]:
        return super().get_queryset().defer("logo")


class Appearance(models.Model):
    """How a catalog's pages are dressed, outside studies. What is left empty stays as it was."""

    catalog = models.OneToOneField(Catalog, models.CASCADE, primary_key=True)
    name = models.CharField(max_length=60, blank=True)
    accent = models.CharField(max_length=7, blank=True)
    buy_label = models.CharField(max_length=30, blank=True)
    logo = models.BinaryField(default=b"")  # a PNG
    has_logo = models.BooleanField(default=False)
    changed = models.DateTimeField(auto_now=True)

    objects = WithoutLogo()

    class Meta:
        base_manager_name = "objects"

    # Not reversed: in a frame, that would put the visit's token in them and defeat caching.
    @property
    def stylesheet_address(self) -> str:
        return f"/shop/{self.catalog.slug}/appearance.css?{self.changed.timestamp()}"

    @property
    def logo_address(self) -> str:
        return f"/shop/{self.catalog.slug}/logo.png?{self.changed.timestamp()}"
