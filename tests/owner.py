"""A catalog's owner on a running site: an account, a token, and what they send."""

from urllib.parse import urlsplit

from tests.recsite.shop.shopper import Connection, Shopper

PASSWORD = "a long test passphrase"
MULTIPART = "multipart/form-data; boundary=edge"


def sign_up(site, send=None):
    """The site's operator, signed in. A site has one."""
    owner = Shopper(send or Connection(site.url))
    page = owner.open(urlsplit(site.printed("account at ")).path)
    fields = {"username": "owner", "password1": PASSWORD, "password2": PASSWORD}
    assert owner.post(page.path, page.form("")[1] | fields).path == "/console/"
    return owner


def make_token(owner, catalog):
    page = owner.open(f"/console/catalogs/{catalog}/embedding/")
    fields = page.form("token", purpose="Nightly")[1]
    return owner.post(page.path, fields).find(r"<pre>(recsite_\w+)")[0]


def multipart(files, **fields):
    parts = [(f'name="{name}"', value) for name, value in fields.items()]
    parts += [(f'name="{name}"; filename="{name}.csv"', text) for name, text in files.items()]
    body = "".join(
        f"--edge\r\nContent-Disposition: form-data; {a}\r\n\r\n{b}\r\n" for a, b in parts
    )
    return f"{body}--edge--\r\n".encode()
