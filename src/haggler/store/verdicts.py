"""Verdicts are stored compressed. Their evidence repeats the text, and would be the largest part of a run."""

import zlib

import msgspec

from haggler.games.protocol import Verdict

_DECODER = msgspec.json.Decoder(Verdict)


def pack(verdict: Verdict) -> bytes:
    return zlib.compress(msgspec.json.encode(verdict), 1)


def unpack(packed: bytes) -> Verdict:
    return _DECODER.decode(zlib.decompress(packed))
