import pytest

from critiquing.types import InputError
from tests.recsite.catalog.importers.imports import LAPTOPS, as_csv, read

TURKISH = (
    "Kimlik|Tür|Stok kodu|İsim|Yayımlanmış|Öne çıkan?|Katalogda görünürlük|Kısa açıklama|Açıklama"
    "|İndirim başlangıcı|İndirim bitişi|Vergi durumu|Vergi sınıfı|Stokta?|Stok|Düşük stok"
    "|Yok satma?|Ayrı satılır?|Ağırlık (kg)|Uzunluk (cm)|Genişlik (cm)|Yükseklik (cm)|Yorumlar?"
    "|Not|İndirimli fiyat|Normal fiyat|Kategoriler|Etiketler|Gönderim|Görseller|İndirme sınırı"
    "|İndirme süresi|Ebeveyn|Gruplar|Yukarı satışlar|Çapraz satışlar|Harici URL|Düğme|Konum"
    "|Nitelik 1 ismi|Nitelik 1 değeri|Nitelik 1 görünür|Nitelik 1 genel"
)


def stock(imported):
    return {product.name: product.in_stock for product in imported.products}


def test_a_whole_woocommerce_export_is_read_in_any_language():
    headers = TURKISH.split("|")

    def row(key, kind, name, published="1", seen="visible", in_stock="1", more=None):
        cells = {0: key, 1: kind, 3: name, 4: published, 6: seen, 13: in_stock} | (more or {})
        return [cells.get(place, "") for place in range(len(headers))]

    memory = {39: "RAM", 41: "1", 42: "1"}
    rows = [
        row("1", "simple", "Dune", in_stock="0", more={18: "1,45", 24: "599", 25: "649"}),
        row("2", "variable", "Reed", more=memory | {40: "8 GB, 16 GB"}),
        row("3", "variation", "Reed 16", more=memory | {25: "799", 32: "id:2", 40: "16 GB"}),
        row("4", "simple", "Moss", published="-1"),
        row("5", "simple", "Flint", seen="hidden"),
    ]
    imported = read(as_csv([headers, *rows]), domain=LAPTOPS)
    assert [(p.id, p.name, p.values, p.in_stock) for p in imported.products] == [
        ("1", "Dune", {"price": 599, "weight": 1.45}, False),
        ("2", "Reed", {"price": 799, "memory": 16}, True),
    ]
    assert imported.report.skipped == {"not published in its shop": 1, "hidden in its shop": 1}


@pytest.mark.parametrize(
    "header",
    [
        "Typ;Name;Veröffentlicht;Angebotspreis;Regulärer Preis;Attribut 1 Name;Attribut 1 Wert(e)",
        "Tipo;Nome;Publicado;Preço promocional;Preço;Nome do atributo 1;Valores do atributo 1",
        "Тип;Имя;Опубликован;Акционная цена;Базовая цена;Название атрибута 1;Значения атрибутов 1",
    ],
)
def test_chosen_columns_of_woocommerce_are_known_by_name(header):
    table = f"{header}\nsimple;Dune;1;599;649;RAM;8 GB\nsimple;Moss;0;;229;;\n"
    assert [(p.name, p.values) for p in read(table, domain=LAPTOPS).products] == [
        ("Dune", {"price": 599, "memory": 8})
    ]
    usual = header.split(";")[4]
    assert read(table, domain=LAPTOPS, map={"price": usual}).values("price") == [649]


def test_a_plain_table_in_another_language_keeps_its_headers():
    table = "Tipo,Nome,Preço,Publicado\nUltrafino,Dune,649,0\n"
    assert read(table).values("price") == [649]


@pytest.mark.parametrize(
    ("headers", "ended", "running", "coming"),
    [
        (
            "Date sale price starts,Date sale price ends",
            ",2001-01-31 23:59:59",
            "2001-01-01,2999-01-01",
            "2999-01-01,",
        ),
        ("special_price_from_date,special_price_to_date", ",1/2/01", "1/2/01,", "1/2/2999,"),
        (
            "sale_price_effective_date",
            "2001-02-24T13:00-0800/2001-02-28T15:30-0800",
            "2001-02-24/2999-02-28",
            "2999-02-24/2999-02-28",
        ),
        ("On Sale", "No", "Yes", "No"),
    ],
)
def test_a_sale_counts_while_it_runs(headers, ended, running, coming):
    rows = "".join(
        f"{n},90,100,{when}\n" for n, when in zip("ABC", (ended, running, coming), strict=True)
    )
    imported = read(f"name,sale price,price,{headers}\n{rows}")
    assert imported.values("price") == [100, 90, 100]
    assert imported.report.set_aside.total() == 2


@pytest.mark.parametrize(
    ("header", "shown", "unshown"),
    [
        ("Product Visible?", "Y", "N"),
        ("Active (0/1)", "1", "0"),
        ("product_online", "1", "2"),
        ("visibility", "Catalog", "Not Visible Individually"),
        ("Status", "", "Draft"),
    ],
)
def test_other_shops_hide_products_too(header, shown, unshown):
    imported = read(f"name,{header}\nDune,{shown}\nMoss,{unshown}\n")
    assert (imported.names, imported.entries[0]["detail"]) == (
        ["Dune"],
        f"Moss: {header} is {unshown}",
    )
    with pytest.raises(InputError, match="no products that its shop shows"):
        read(f"name,{header}\nMoss,{unshown}\n")


def test_a_year_of_publication_hides_nothing():
    assert read("name,published\nDune,1965\nMoss,0\n").names == ["Dune", "Moss"]


def test_shopify_sells_what_any_variant_has_or_nobody_counts():
    imported = read(
        "Handle,Title,Variant Price,Variant Inventory Tracker,Variant Inventory Qty,"
        "Variant Inventory Policy,Image Src\n"
        "a,Gone,10,shopify,0,deny,\na,,,,,,https://shop.example/a.jpg\n"
        "b,Second,10,shopify,0,deny,\nb,,12,shopify,3,deny,\n"
        "c,Uncounted,10,,0,deny,\nd,Ordered,10,shopify,-2,continue,\ne,Unsaid,10,shopify,,deny,\n"
    )
    assert stock(imported) == {
        "Gone": False,
        "Second": True,
        "Uncounted": True,
        "Ordered": True,
        "Unsaid": None,
    }


def test_a_stated_weight_comes_before_the_one_for_shipping():
    header = [
        "Handle",
        "Title",
        "Variant Price",
        "Variant Grams",
        "Weight (product.metafields.a.b)",
    ]
    rows = [["a", "A", 9, 2500, '{"value":1.4,"unit":"KILOGRAMS"}'], ["b", "B", 9, 2000, ""]]
    assert read(as_csv([header, *rows]), domain=LAPTOPS).values("weight") == [1.4, 2]


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        (
            True,
            "in_stock|https://schema.org/InStock|preorder|12|10+|Only 2 left in stock|Auf Lager|ja",
        ),
        (
            False,
            "out of stock|0|-3|Currently unavailable|Sold out|Nicht lieferbar|Épuisé|Niedostępny",
        ),
        (False, "No disponible|Not in stock|Нет в наличии|FALSE|0 in stock|Rupture de stock"),
        (None, "|N/A|Ask us"),
    ],
)
def test_availability(expected, cells):
    rows = [[f"Model {n}", cell] for n, cell in enumerate(cells.split("|"))]
    assert set(stock(read(as_csv([["name", "availability"], *rows]))).values()) == {expected}


def test_a_product_is_in_stock_if_any_of_its_colours_is():
    table = "id,name,price,stock\n1,Arvo Z1 Red,90,0\n2,Arvo Z1 Blue,99,4\n"
    assert stock(read(table)) == {"Arvo Z1": True}
