"""Short domains, as an owner writes them: a label and a few words for each feature."""

from critiquing.domain import Domain


def short_domain(noun, **words):
    features = {
        key: {"label": key.replace("_", " "), "vocabulary": {"words": names.split(", ")}}
        for key, names in words.items()
    }
    return Domain.model_validate({"name": f"{noun}s", "noun": noun, "features": features})


HOTELS = short_domain(
    "hotel",
    price="price, value, rate, cost",
    rooms="room, bed, bathroom",
    location="location, area, neighborhood",
    cleanliness="clean, dirty, cleanliness",
    service="service, staff, reception",
    breakfast="breakfast",
    noise="noise, noisy, quiet",
)
LAPTOPS = short_domain(
    "laptop",
    price="price",
    battery="battery",
    screen="screen, display",
    keyboard="keyboard, keys, touchpad, trackpad, mouse",
    storage="storage, hard drive, ssd",
    memory="memory, ram",
    weight="weight",
)
