"""What is shown of a run in which a person plays."""

from haggler.agents.human import HUMAN, quoted, tell
from haggler.games.protocol import Kind, Row
from haggler.runner.watcher import Watcher
from haggler.study.plan import Job


class Seat(Watcher):
    """Stands in for a watcher that would show the other side's notes, its budget level or a progress bar."""

    def __init__(self, behind: Watcher) -> None:
        self._behind = behind
        self._unseen = ""

    def notice(self, text: str) -> None:
        self._behind.notice(text)

    def approves(self, question: str) -> bool:
        return self._behind.approves(question)

    def said(self, job: Job, side: str, kind: Kind, text: str) -> None:
        if kind == "message":
            self._unseen = "" if job.condition.players[side].settings.model == HUMAN else quoted(side, text)

    def ended(self, job: Job, row: Row) -> None:
        """A person is shown each message when it is their turn, which leaves the last."""
        if any(player.settings.model == HUMAN for player in job.condition.players.values()):
            tell(f"{self._unseen}\nEnded: {row['outcome']}".lstrip())
