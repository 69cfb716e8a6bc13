import pytest

from critiquing.types import InputError
from tests.recsite.catalog.importers.imports import LAPTOPS, read

ATOM = """<?xml version="1.0" encoding="{}"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0">
<title>A shop</title>
<entry><id>tag:shop.example,1</id><g:id>D1</g:id><title>Dune Żółć</title>
<link rel="edit" href="https://shop.example/edit"/><link href="https://shop.example/d1"/>
<g:shipping><g:price>9.00 EUR</g:price></g:shipping><g:price>649.00 EUR</g:price>
<g:availability>out_of_stock</g:availability>
<g:product_highlight>Quiet</g:product_highlight><g:product_highlight>Slim</g:product_highlight>
<g:product_detail><g:section_name>Inside</g:section_name><g:attribute_name>RAM</g:attribute_name>
<g:attribute_value>8 GB</g:attribute_value></g:product_detail></entry>
<entry><g:id>R1</g:id><title>Reed</title><g:installment><g:price>50 EUR</g:price></g:installment>
</entry></feed>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1250"])
def test_a_feed_in_atom(encoding):
    dune, reed = read(ATOM.format(encoding).encode(encoding), domain=LAPTOPS).products
    assert (dune.id, dune.name, dune.url) == ("D1", "Dune Żółć", "https://shop.example/d1")
    assert (dune.values, dune.in_stock) == ({"price": 649, "memory": 8}, False)
    assert (dune.bullets, reed.values) == (("Quiet", "Slim"), {})


def test_named_parameters_and_nested_reviews():
    imported = read(
        '<shop><offer id="7" available="true"><name>Dune</name>'
        '<param name="Weight" unit="g">1450</param>'
        "<reviews><review><rating>4</rating><text>Fine.</text></review></reviews></offer></shop>",
        domain=LAPTOPS,
    )
    assert (imported.values("weight"), imported.products[0].in_stock) == ([1.45], True)
    assert [(r.product, r.stars, r.text) for r in imported.reviews] == [("7", 4, "Fine.")]


@pytest.mark.parametrize(
    ("document", "problem"),
    [
        ("<rss><item><title>A & B</title></item></rss>", "not valid XML.*line 1"),
        ('<?xml version="1.0"?><!DOCTYPE r [<!ENTITY a "b">]><r>&a;</r>', "declares entities"),
        ('<?xml version="1.0" encoding="nonsense"?><r/>', "not valid XML"),
        ("<a>" * 40 + "</a>" * 40, "nested more than"),
        ("<html><body>Not found</body></html>", "without any of the elements"),
    ],
)
def test_bad_xml_is_refused(document, problem):
    with pytest.raises(InputError, match=problem):
        read(document)
