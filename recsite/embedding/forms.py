"""What an owner fills in to put the finder on their site."""

import io
import re
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction

from recsite.catalog.models import Catalog
from recsite.embedding.models import Appearance, Origin

MOST_ORIGINS = 20
DEFAULT_PORTS = {"http": 80, "https": 443}
HOST = re.compile(r"(?=.{,253}\Z)[a-z\d-]+(\.[a-z\d-]+)*", re.ASCII)
USUAL_ACCENT = "#0f6b6b"
LOGO_BYTES, LOGO_PIXELS, LOGO_SIZE = 2 << 20, 16_000_000, (480, 96)
LOGO_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")


def origin_of(typed: str) -> str:
    """As a browser names it, from the address of any page of the site."""
    try:
        parts = urlsplit(typed if "://" in typed else f"https://{typed}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not HOST.fullmatch(host) or parts.scheme not in DEFAULT_PORTS:
        raise forms.ValidationError(
            "“%(typed)s” is not a site's address. Write each in full, as https://shop.example.",
            params={"typed": typed[:80]},
        )
    is_usual = port in (None, DEFAULT_PORTS[parts.scheme])
    return f"{parts.scheme}://{host}{'' if is_usual else f':{port}'}"


class OriginsForm(forms.Form):
    origins = forms.CharField(
        label="Your sites",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "https://shop.example"}),
        help_text="One on each line. With and without “www.” are two sites.",
    )

    def clean_origins(self) -> list[str]:
        typed = self.cleaned_data["origins"].replace(",", " ").split()
        if len(typed) > MOST_ORIGINS:
            raise forms.ValidationError(f"List {MOST_ORIGINS} sites at most.")
        return list(dict.fromkeys(map(origin_of, typed)))

    def save(self, catalog: Catalog) -> None:
        origins = [Origin(catalog=catalog, address=each) for each in self.cleaned_data["origins"]]
        with transaction.atomic():
            catalog.origins.all().delete()
            Origin.objects.bulk_create(origins, ignore_conflicts=True)


class AppearanceForm(forms.ModelForm):
    accent = forms.RegexField(
        r"\A#[0-9a-fA-F]{6}\Z",
        label="Accent colour",
        widget=forms.ColorInput,
        help_text="It is made darker or lighter where text would be hard to read.",
        error_messages={"invalid": f"Write the colour as {USUAL_ACCENT}."},
    )
    picture = forms.FileField(label="Logo", required=False, help_text="PNG, JPEG, WebP or GIF.")
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)

    class Meta:
        model = Appearance
        fields = ["name", "picture", "remove_logo", "accent", "buy_label"]
        labels = {"name": "Your name", "buy_label": "Words on the buy button"}
        widgets = {
            "name": forms.TextInput({"placeholder": "Recsite"}),
            "buy_label": forms.TextInput({"placeholder": "View at the seller"}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["accent"] = self.instance.accent or USUAL_ACCENT
        if not self.instance.has_logo:
            del self.fields["remove_logo"]

    def clean_accent(self) -> str:
        accent = self.cleaned_data["accent"].lower()
        return "" if accent == USUAL_ACCENT else accent

    def clean_picture(self) -> bytes:
        """Drawn afresh, so that what is served is a small picture and nothing else."""
        from PIL import Image, ImageOps

        if not (file := self.cleaned_data["picture"]):
            return b""
        too_large = forms.ValidationError("A logo may have 2 MB, and 16 million pixels.")
        try:
            image = Image.open(file, formats=LOGO_FORMATS)
            if file.size > LOGO_BYTES or image.width * image.height > LOGO_PIXELS:
                raise too_large
            small = ImageOps.exif_transpose(image).convert("RGBA")
        except Image.DecompressionBombError:
            raise too_large from None
        except (OSError, ValueError):
            raise forms.ValidationError("That is not a PNG, JPEG, WebP or GIF picture.") from None
        small.thumbnail(LOGO_SIZE)
        small.save(png := io.BytesIO(), "PNG")
        return png.getvalue()

    def save(self, commit: bool = True) -> Appearance:
        if (logo := self.cleaned_data["picture"]) or self.cleaned_data.get("remove_logo"):
            self.instance.logo, self.instance.has_logo = logo, bool(logo)
        return super().save(commit)


class TokenForm(forms.Form):
    purpose = forms.CharField(
        label="What is the token for?",
        max_length=60,
        widget=forms.TextInput({"placeholder": "Nightly prices"}),
    )
