"""What was discovered, as a domain file."""

from critiquing.types import InputError
from explain.opinions.discovery.proposals import FEWEST_JUDGEMENTS, Discovery
from explain.opinions.engines.rules.phrases import plural


def draft_domain(discovery: Discovery, name: str | None = None) -> str:
    """A domain file for someone to edit."""
    import tomli_w

    if not discovery.features:
        raise InputError(
            f"No feature is judged in {FEWEST_JUDGEMENTS} or more of these reviews. "
            "Discovery needs some dozens of reviews in English."
        )
    parts = [
        "# Delete what is no feature, and move words that belong together into one list.\n"
        '# A feature that also has a value needs a direction, such as "more" or "less".\n'
        + tomli_w.dumps({"name": name or plural(discovery.noun), "noun": discovery.noun})
    ]
    for proposed in discovery.features:
        table = {"features": {proposed.key: proposed.feature.model_dump(exclude_defaults=True)}}
        parts.append(f"# Judged in {proposed.reviews} reviews\n{tomli_w.dumps(table)}")
    if talk := discovery.talk.model_dump(exclude_defaults=True):
        heading = "# Other names for the product, and other things that reviewers judge\n"
        parts.append(heading + tomli_w.dumps({"talk": talk}))
    return "\n".join(parts)
