"""The embedded model: llama.cpp in this process, with weights from the Hugging Face hub or a GGUF file."""

from haggler.models.local.cache import prepare
from haggler.models.local.model import LocalModel

DEFAULT = "ibm-granite/granite-3.3-2b-instruct"

__all__ = ["DEFAULT", "LocalModel", "prepare"]
