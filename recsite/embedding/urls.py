from django.urls import path, register_converter
from django.urls.converters import PathConverter, StringConverter

from recsite.embedding import assets, console, frames, products, sitemaps, tokens


class TokenConverter(StringConverter):
    regex = f"[0-9a-f]{{{tokens.LENGTH}}}"


class RestConverter(PathConverter):
    regex = ".*"


register_converter(TokenConverter, "token")
register_converter(RestConverter, "rest")

app_name = "embedding"
urlpatterns = [
    path("embed.js", assets.script, name="script"),
    path("embed/<slug:slug>/", frames.entrance, name="entrance"),
    path("embed/<slug:slug>/<token:token>/<rest:rest>", frames.frame, name="frame"),
    path("shop/<slug:slug>/appearance.css", assets.stylesheet),
    path("shop/<slug:slug>/logo.png", assets.logo),
    path("shop/<slug:slug>/products/<path:sku>/", products.public_page, name="product"),
    path("sitemap.xml", sitemaps.sitemap, name="sitemap"),
    path("robots.txt", sitemaps.robots),
    path("console/catalogs/<slug:slug>/embedding/", console.setup, name="setup"),
]
