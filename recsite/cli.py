"""The `recsite` program."""

import os
import sys
import textwrap

from recsite import __version__

# Each command's help. It stands here so that `recsite --help` need not start Django.
COMMANDS = {
    "ask": "Print how many reviews are for and against something, and their sentences.",
    "backup": "Copy everything that the site holds into one file, while it runs.",
    "changepassword": "Set a new password for an account.",
    "check_method": "Check that a plug-in's recommender or category rule keeps the contract.",
    "create_study": "Make a study from a design file, or a ready-made one: senti-org or finders.",
    "discover_features": "Print a domain file to edit, with the features that reviews judge and "
    "their words.",
    "evaluate": "Measure how often each method recommends the product that a satisfied reviewer "
    "chose.",
    "export_catalog": "Print a catalog's products, values and opinions as CSV, in UTF-8.",
    "export_evidence": "Print each review's side on each feature, and what decided it, as CSV in "
    "UTF-8.",
    "export_logs": "Write a study's data, or ordinary visits, to a zip of CSV files.",
    "fetch_published_data": "Download WordNet, SentiWordNet and the parser that the published "
    "opinion engine needs.",
    "import_catalog": "Read products and reviews, mine the opinions, fit the reviewer model, and "
    "publish.",
    "import_scores": "Add a table of scores for a catalog's products, as a recommender.",
    "invite": "Print a link that makes one researcher account.",
    "mine_catalog": "Mine a catalog's stored reviews with this release's engine, and publish it.",
    "opinions": "For each line of text, print its opinions as {feature: score}: 1 to 5, and 3 is "
    "neutral.",
    "pilot_study": "Send simulated participants through a study's pages. Their data is marked as "
    "a pilot.",
    "prune": "Clear what the worker clears each hour. With --days, old visits too, but never a "
    "study's.",
    "recommend": "Print what the shop would show for a need, or weights, limits and critiques.",
    "restore": "Put a backup back, while the site runs. What it replaces is saved first.",
    "revert_catalog": "Undo a catalog's last publication, or bring back an earlier one.",
    "serve": "Run the site and its background worker. With no catalog yet, it loads the samples.",
    "simulate": "Count the cycles that each learner and each preset needs with simulated shoppers.",
    "work": "Do the console's imports, evaluations and pilots, and keep the disk clear. `serve` "
    "starts one of these.",
}


def overview() -> str:
    """Our commands, each with the first sentence of its help."""
    lines = ["usage: recsite COMMAND [options]", ""]
    for name, described in COMMANDS.items():
        summary = described.split(". ")[0].rstrip(".")
        lines += textwrap.wrap(f"  {name:<22}{summary}", 100, subsequent_indent=" " * 24)
    lines += [
        "",
        "`recsite COMMAND --help` gives a command's options; `recsite help` adds Django's.",
    ]
    return "\n".join(lines)


def main() -> None:
    if sys.argv[1:] in ([], ["--help"], ["-h"]):
        return print(overview())
    if sys.argv[1:] == ["--version"]:
        return print(__version__)
    os.environ["DJANGO_SETTINGS_MODULE"] = "recsite.settings"
    # Our arrays are small and our parallelism is by process: BLAS threads would only contend.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from django.core.management import execute_from_command_line

    return execute_from_command_line(sys.argv)
