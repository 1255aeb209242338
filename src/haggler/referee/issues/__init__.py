"""The issue game's referee."""

from haggler.referee.issues.model import prompts
from haggler.referee.issues.referee import IssueReferee

__all__ = ["IssueReferee", "prompts"]
