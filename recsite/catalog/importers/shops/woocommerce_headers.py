"""WooCommerce translates its export's headers, though neither its values nor their order."""

import re
from itertools import groupby

from recsite.catalog.importers.formats.rows import Row, header_key

# Each English header, and its translations, for exports of chosen columns.
_TRANSLATIONS = {
    "Type": "Typ|Tipo|Rodzaj|Тип",
    "SKU": "UGS|Artikelnummer|Artikelnr|COD|REF|Артикул",
    "Name": "Nom|Nombre|Nome|Naam|Nazwa|Namn|Имя|Название",
    "Published": "Publié|Veröffentlicht|Publicado|Pubblicato|Gepubliceerd|Opublikowano|Опубликован",
    "Is featured?": "Mis en avant|Ist hervorgehoben|Está destacado|In primo piano|Uitgelicht"
    "|Em destaque",
    "Visibility in catalog": "Visibilité dans le catalogue|Sichtbarkeit im Katalog"
    "|Visibilidad en el catálogo|Visibilità nel catalogo|Zichtbaarheid in catalogus"
    "|Visibilidade no catálogo|Widoczność w katalogu|Видимость в каталоге",
    "Short description": "Description courte|Kurzbeschreibung|Descripción corta|Breve descrizione"
    "|Korte beschrijving|Korte omschrijving|Descrição curta|Krótki opis|Краткое описание",
    "Description": "Beschreibung|Descripción|Descrizione|Beschrijving|Descrição|Opis|Описание",
    "Date sale price starts": "Date de début de promo|Datum, an dem Angebotspreis beginnt"
    "|Día en que empieza el precio rebajado|Startdatum actieprijs"
    "|Data di partenza del prezzo in saldo|Data de preço promocional começa em"
    "|Data rozpoczęcia promocji|Дата начала действия скидки",
    "Date sale price ends": "Date de fin de promo|Datum, an dem Angebotspreis endet"
    "|Día en que termina el precio rebajado|Einddatum actieprijs"
    "|Data in cui termina l'offerta|Data de preço promocional termina em"
    "|Data zakończenia promocji|Дата окончания действия скидки",
    "Tax status": "État de la TVA|Steuerstatus|Estado del impuesto|Btw status|Status do imposto",
    "In stock?": "En stock|Vorrätig|En inventario|Op voorraad|Em estoque|W magazynie|В наличии",
    "Stock": "Bestand|Lager|Inventario|Magazzino|Voorraad|Estoque|Stan magazynowy|Запасы",
    "Sale price": "Tarif promo|Angebotspreis|Precio rebajado|Prezzo in offerta|Actieprijs"
    "|Preço promocional|Cena promocyjna|Акционная цена",
    "Regular price": "Tarif régulier|Regulärer Preis|Precio normal|Prezzo di listino"
    "|Reguliere prijs|Preço|Preço normal|Cena|Cena regularna|Базовая цена",
    "Categories": "Kategorien|Categorías|Categorie|Categorieën|Kategorie|Категории",
    "Images": "Bilder|Imágenes|Immagine|Immagini|Afbeeldingen|Imagens|Obrazki|Изображения",
    "Parent": "Übergeordnetes Produkt|Superior|Genitore|Hoofd|Ascendente|Nadrzędny|Родительский",
    "External URL": "URL externe|Externe URL|URL externa|URL esterno",
    "Position": "Posición|Posizione|Positie|Posição|Pozycja|Позиция",
    "Brands": "Marques|Marken|Marcas|Marchi|Merken|Marki|Бренды",
    "Weight": "Poids|Gewicht|Peso|Waga|Vikt|Вес",
}
_ENGLISH = {
    header_key(header): english
    for english, headers in _TRANSLATIONS.items()
    for header in (english, *headers.split("|"))
}
# A whole export's columns, in any language: those around the visibility, and from the weight on.
_AROUND_VISIBILITY = (
    "Name|Published|Is featured?|Visibility in catalog|Short description|Description"
    "|Date sale price starts|Date sale price ends|Tax status|Tax class|In stock?|Stock"
)
_FROM_WEIGHT = (
    "Weight|Length|Width|Height|Allow customer reviews?|Purchase note|Sale price|Regular price"
    "|Categories|Tags|Shipping class|Images|Download limit|Download expiry days|Parent"
    "|Grouped products|Upsells|Cross-sells|External URL|Button text|Position"
)
_ATTRIBUTE_PARTS = ("name", "value(s)", "visible", "global", "default")
_VISIBILITIES = {"visible", "catalog", "search", "hidden"}
_UNIT = re.compile(r"\s*[(（]([^()]+)[)）]$")
_ATTRIBUTE = re.compile(r"att?r[iy]but|eigenschap|атрибут", re.IGNORECASE)


def in_english(headers: list[str], rows: list[Row]) -> dict[str, str]:
    """The English for each header that is known by its place or its name."""
    names = {h: _ENGLISH[key] for h in headers if (key := header_key(_UNIT.sub("", h))) in _ENGLISH}
    return {
        header: f"{name} ({unit[1]})" if (unit := _UNIT.search(header)) else name
        for header, name in (names | _by_place(headers, rows)).items()
    } | _attributes(headers, rows)


def _by_place(headers: list[str], rows: list[Row]) -> dict[str, str]:
    """The visibility is told by its values, and the weight and three sizes by their units."""
    around, later = _AROUND_VISIBILITY.split("|"), _FROM_WEIGHT.split("|")
    for weight in range(len(headers) - len(later) + 1):
        if all(map(_UNIT.search, headers[weight : weight + 4])):
            # Later versions add a column of barcodes, and one for low stock.
            for name in (3, 4):
                is_near = weight - name in (14, 15)
                if is_near and set() < _values(rows, headers[name + 3]) <= _VISIBILITIES:
                    return {
                        **dict(zip(headers, ("ID", "Type", "SKU", "GTIN")[:name], strict=False)),
                        **dict(zip(headers[name:], around, strict=False)),
                        **dict(zip(headers[weight:], later, strict=False)),
                    }
    return {}


def _attributes(headers: list[str], rows: list[Row]) -> dict[str, str]:
    """An attribute has a name, values and two flags, under headers with its number."""
    names: dict[str, str] = {}
    for numbers, run in groupby(headers, lambda header: re.findall(r"\d+", header)):
        columns = list(run) if len(numbers) == 1 else []
        for place, header in enumerate(columns[:-1]):
            flags = [_values(rows, flag) for flag in columns[place + 2 : place + 4]]
            has_flags = len(flags) == 2 and set() < flags[0] | flags[1] <= {"0", "1"}
            if has_flags or _ATTRIBUTE.search(header):
                english = (f"Attribute {numbers[0]} {part}" for part in _ATTRIBUTE_PARTS)
                names |= dict(zip(columns[place:], english, strict=False))
                break
    return names


def _values(rows: list[Row], header: str) -> set[str]:
    return {row.cells.get(header, "") for row in rows[:200]} - {""}
