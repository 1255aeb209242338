"""Tests one agent against a fixed panel of opponents, and turns the result into a verdict."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _Package(ModuleType):
    """Once imported, this package takes the place of the function `haggler.audit`, so it passes calls on to it."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return import_module("haggler.api.auditing").audit(*arguments, **options)


sys.modules[__name__].__class__ = _Package
