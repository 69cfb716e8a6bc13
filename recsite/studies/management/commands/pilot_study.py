from typing import Any

from django.core.management.base import CommandParser

from recsite import command


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--participants", type=int, default=20, metavar="N")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument(
            "--effect",
            type=float,
            default=0,
            metavar="D",
            help="Plant about this many standard deviations in each primary outcome that is a "
            "scale or the switching rate.",
        )
        parser.add_argument(
            "--dropout", type=float, default=0, metavar="SHARE", help="Of those who leave mid-task."
        )

    def handle(self, *args: Any, slug: str, participants: int, **options: Any) -> None:
        from tqdm import tqdm

        from recsite.studies import lifecycle
        from recsite.studies.participants import pilot

        study = lifecycle.find(slug)
        people = pilot.run(
            study, participants, options["seed"], options["effect"], options["dropout"]
        )
        finished = sum(tqdm(people, "Piloting", participants, unit=" people", disable=None))
        self.report(
            {"study": slug, "participants": participants, "finished": finished},
            f"{finished} of {participants} simulated participants finished {slug}.",
        )
