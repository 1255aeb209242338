"""The price game's referee: rules for what is plain, and a model for the rest."""

from haggler.referee.price.follower import Follower
from haggler.referee.price.questions import prompts
from haggler.referee.price.referee import PriceReferee

__all__ = ["Follower", "PriceReferee", "prompts"]
