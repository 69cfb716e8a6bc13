"""A kind of product that no built-in domain knows, as two CSV files."""

import csv
import random

REMARKS = [
    ("The lid is excellent.", "The lid is flimsy."),
    ("The handle is comfortable.", "The handle is terrible."),
    ("The spout is great.", "The spout is awful."),
    ("The capacity is perfect.", "The capacity is disappointing."),
    ("The price is great.", "The price is too high."),
]
OPENINGS = ["I use this kettle daily.", "We bought this kettle in May.", "This kettle was a gift."]


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_kettles(folder, count=30, reviews_each=10, text_column="Review"):
    rng = random.Random(0)
    products, reviews = [], []
    for number in range(count):
        brand = ("Brume", "Halden", "Osier")[number % 3]
        products.append(
            [
                f"K{number}",
                f"{brand} Kettle {100 + number}",
                brand,
                f"€{20 + 3 * number}.50",
                rng.choice(["1.0", "1.5", "1.7"]),
                f"{rng.randrange(18, 31)}00 W",
                rng.choice(["yes", "no"]),
                rng.randrange(50, 70),
            ]
        )
        liked = [rng.choice([0.1, 0.9]) for _ in REMARKS]
        for day in range(reviews_each):
            praise = {topic: rng.random() < liked[topic] for topic in rng.sample(range(5), 4)}
            remarks = [REMARKS[topic][not good] for topic, good in praise.items()]
            text = " ".join([rng.choice(OPENINGS), *remarks])
            reviews.append([f"K{number}", 1 + sum(praise.values()), text, f"2024-03-{day + 1:02}"])
    header = ["SKU", "Name", "Brand", "Price", "Capacity (L)", "Power", "Keep warm", "Noise (dB)"]
    return (
        write_csv(folder / "kettles.csv", header, products),
        write_csv(folder / "kettle reviews.csv", ["SKU", "Stars", text_column, "Date"], reviews),
    )
