"""A small drawing of each product, shaped by its specifications."""

from random import Random

from scripts.samples.products import Product

GLASS = "#16222e"
WALLPAPERS = [
    ("#bfe0e6", "#4f9a94", "#2c6470"),
    ("#f6d8b8", "#d98a66", "#8a4a5a"),
    ("#cfd4f4", "#7c86d0", "#444d8f"),
    ("#dcebc4", "#86b06a", "#446b4a"),
]


def draw(product: Product, chance: Random) -> str:
    body = chance.choice(product.series["colours"])
    shape = _camera if "zoom" in product.specifications else _laptop
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 160 120">'
        '<ellipse cx="80" cy="102" rx="62" ry="4" opacity=".12"/>'
        f"{shape(product, body, chance)}</svg>\n"
    )


def _box(x: float, y: float, width: float, height: float, round_by: float, fill: str) -> str:
    return (
        f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" '
        f'rx="{round_by:.0f}" fill="{fill}"/>'
    )


def _disc(x: float, y: float, radius: float, fill: str) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius:.0f}" fill="{fill}"/>'


def _camera(product: Product, body: str, chance: Random) -> str:
    specifications = product.specifications
    size = min(1, specifications["weight"] / 700)
    width, height = 108 + 20 * size, 60 + 8 * size + chance.randrange(5)
    left, top, corner = 80 - width / 2, 100 - height, chance.choice([6, 9, 13])
    lens = 17 + 10 * size + min(4, specifications["zoom"] / 8)
    x, y = 86 + chance.randrange(10), top + height / 2 + 1
    parts = [_box(left + 12, top - 4, 16, 8, 2, "#8b9499")]
    if specifications["weight"] > 380:
        parts += [
            _box(x - 20, top - 15, 40, 26, 8, body),
            _box(x - 10, top - 10, 20, 5, 2, "#fff6"),
        ]
    parts += [
        _box(left, top, width, height, corner, body),
        _box(left + 3, top + 2, width - 6, 4, 2, "#fff2"),
        _box(left + 7, top + 20, 7 + 14 * size, height - 28, 4, "#0004"),
        _box(left + 9, top + 9, 15, 6, 2, "#f6f1dc"),
        _disc(left + width - 9, top + 11, 2, "#f0a04a"),
    ]
    if specifications["waterproof"] == "yes":
        parts += [_disc(left + width - 8, top + height - 9, 3, "#0005")]
        parts += [_box(x - lens - 4, y - lens - 4, 2 * lens + 8, 2 * lens + 8, 10, "#30383d")]
    rings = [(1, "#aab2b6"), (0.9, "#252c31"), (0.72, "#48525a"), (0.62, GLASS), (0.34, "#2f5675")]
    parts += [_disc(x, y, lens * share, fill) for share, fill in rings]
    return "".join([*parts, _disc(x - lens / 4, y - lens / 4, lens / 8, "#fffb")])


def _laptop(product: Product, body: str, chance: Random) -> str:
    width = 7.2 * product.specifications["screen"]
    height, thickness = width * 0.64, 3 + 2.2 * product.specifications["weight"]
    left, base = 80 - width / 2, 101 - thickness
    sky, far, near = chance.choice(WALLPAPERS)
    inner, floor = width - 8, base - 5

    def hill(rise: float, fill: str) -> str:
        return (
            f'<path d="M{left + 4:.0f} {floor:.0f}v{-rise:.0f}q{inner / 4:.0f} '
            f"{chance.randint(-16, 12)} {inner / 2:.0f} 0t{round(inner) - round(inner / 2)} 0"
            f'v{rise:.0f}z" fill="{fill}"/>'
        )

    return "".join(
        [
            _box(left, base - height, width, height + 3, 5, body),
            _box(left + 2, base - height + 2, width - 4, height - 3, 3, GLASS),
            _box(left + 4, base - height + 4, inner, height - 9, 1, sky),
            _disc(left + width * chance.uniform(0.25, 0.75), base - height * 0.7, 7, "#fffc"),
            hill(height * 0.38, far),
            hill(height * 0.2, near),
            _box(left - 11, base, width + 22, thickness, 3, body),
            _box(69, base, 22, 3, 1, "#0003"),
        ]
    )
