"""HTTP: one pool of connections for each endpoint."""

import asyncio
import atexit
import os
from collections.abc import Awaitable
from datetime import timedelta
from functools import cache, lru_cache
from pathlib import Path
from time import monotonic, sleep
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from pyreqwest.client import ClientBuilder
from pyreqwest.exceptions import ConnectError, ConnectTimeoutError, PyreqwestError, RequestTimeoutError
from pyreqwest.http import Url
from pyreqwest.multipart import FormBuilder, PartBuilder
from pyreqwest.proxy import ProxyBuilder
from pyreqwest.request import RequestBuilder
from pyreqwest.response import Response

from haggler.errors import InputError
from haggler.models.endpoints import Endpoint
from haggler.models.failures import Cause, Failure, diagnose

MAX_REPLY_BYTES = 4 * 2**20
_MAX_FILE_BYTES = 2**30
_PIECE = 2**16
_url = lru_cache(Url)


class Transport:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._timeout = timeout
        self._base = endpoint.url
        builder = (
            ClientBuilder()
            .default_headers(endpoint.headers())
            .user_agent("haggler")
            .follow_redirects(False)  # A redirect would carry the key to another host.
            .timeout(timedelta(seconds=timeout))
            .connect_timeout(timedelta(seconds=10))
            .no_proxy()
        )
        try:
            scheme = Url(endpoint.url).scheme
            if proxy := _proxy_for(endpoint.url):
                builder = builder.proxy(ProxyBuilder.all(proxy))
            if scheme == "https":
                for certificate in _certificates():
                    builder = builder.add_root_certificate_pem(certificate)
            self._client = builder.build()
        except ValueError:
            # The library's message would quote a proxy's password.
            raise InputError(
                f"Cannot set up a connection to {endpoint.host}. Check its address, HTTP_PROXY, HTTPS_PROXY, "
                "ALL_PROXY, SSL_CERT_FILE, SSL_CERT_DIR and REQUESTS_CA_BUNDLE."
            ) from None

    def post(self, route: str, body: bytes) -> Awaitable[bytes]:
        """The body of a successful reply. Raises `Failure` for any other, as `get` and `upload` do."""
        return self._send(self._client.post(_url(self._base + route)).body_bytes(body), MAX_REPLY_BYTES)

    async def get(self, route: str) -> bytes:
        return await self._send(self._client.get(self._base + route), _MAX_FILE_BYTES)

    async def upload(self, route: str, purpose: str, name: str, content: bytes) -> bytes:
        form = FormBuilder().text("purpose", purpose).part("file", PartBuilder.from_bytes(content).file_name(name))
        kind = f"multipart/form-data; boundary={form.boundary}"
        request = self._client.post(self._base + route).multipart(form).headers({"content-type": kind})
        return await self._send(request, MAX_REPLY_BYTES)

    async def _send(self, request: RequestBuilder, most: int) -> bytes:
        task = asyncio.current_task()
        assert task
        cancellations, started = task.cancelling(), monotonic()
        try:
            async with request.build_streamed() as response:
                data = await _read(response, most)
                if len(data) > most:
                    raise Failure(Cause.REQUEST, f"the reply is larger than {most >> 20} MiB")
                if response.status >= 300:
                    raise diagnose(response.status, data, response.get_header("retry-after"))
                return data
        except PyreqwestError as error:
            # The library calls any time-out before the reply's first byte a failure to connect.
            if isinstance(error, RequestTimeoutError) and monotonic() - started >= 0.99 * self._timeout:
                raise Failure(Cause.TIMEOUT, f"no reply in {self._timeout:g} seconds") from None
            if isinstance(error, ConnectError | ConnectTimeoutError):
                raise Failure(Cause.UNREACHABLE, _root_cause(error), free=_never_connected(error)) from None
            raise Failure(Cause.PASSING, _root_cause(error)) from None
        finally:
            # The library loses a cancellation that comes just as a reply does.
            if task.cancelling() > cancellations:
                raise asyncio.CancelledError

    async def close(self) -> None:
        await self._client.close()
        _linger_at_exit()


@cache
def _linger_at_exit() -> None:
    """A thread of the library that is still leaving Python as the interpreter ends aborts the process."""
    atexit.register(sleep, 0.03)


async def _read(response: Response, most: int) -> bytes:
    """The body, or over `most` bytes of it."""
    length = response.get_header("content-length") or ""
    if length.isdecimal() and int(length) <= most and not response.get_header("transfer-encoding"):
        return bytes(await response.bytes())  # This spares a hand-over between threads.
    data = bytearray()
    while True:
        piece = await response.body_reader.read(_PIECE) or b""
        data += piece
        if len(piece) < _PIECE or len(data) > most:
            return bytes(data)


def _root_cause(error: PyreqwestError) -> str:
    causes = getattr(error, "details", {}).get("causes")
    return str(causes[-1]["message"]) if causes else error.message


def _never_connected(error: PyreqwestError) -> bool:
    """The library uses the same classes for a connection that was lost after the request had left."""
    return any("(Connect)" in cause["message"] for cause in getattr(error, "details", {}).get("causes") or ())


def _proxy_for(url: str) -> str | None:
    """By the standard library's rules, which other Python tools follow too."""
    parts = urlsplit(url)
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _certificates() -> list[bytes]:
    """Those of REQUESTS_CA_BUNDLE. The HTTP library reads SSL_CERT_FILE and SSL_CERT_DIR itself."""
    if not (bundle := os.environ.get("REQUESTS_CA_BUNDLE")):
        return []
    path = Path(bundle)
    try:
        return [file.read_bytes() for file in (path.glob("*.[0-9]") if path.is_dir() else [path])]
    except OSError as error:
        raise InputError(f"Cannot read REQUESTS_CA_BUNDLE: {error}. Point it at a PEM file, or unset it.") from None
