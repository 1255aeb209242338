"""HTTP: one pool of connections for each endpoint."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from pyreqwest.client import ClientBuilder
from pyreqwest.exceptions import ConnectError, ConnectTimeoutError, PyreqwestError, RequestTimeoutError
from pyreqwest.http import Url
from pyreqwest.proxy import ProxyBuilder

from haggler.errors import InputError
from haggler.models.endpoints import Endpoint
from haggler.models.failures import Cause, Failure, diagnose

MAX_REPLY_BYTES = 4 * 2**20


class Transport:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._timeout = timeout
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
            self._url = Url(endpoint.url)
            if proxy := _proxy_for(endpoint.url):
                builder = builder.proxy(ProxyBuilder.all(proxy))
            if self._url.scheme == "https":
                for certificate in _certificates():
                    builder = builder.add_root_certificate_pem(certificate)
            self._client = builder.build()
        except ValueError:
            # The library's message would quote a proxy's password.
            raise InputError(
                f"Cannot set up a connection to {endpoint.host}. Check its address, HTTP_PROXY, HTTPS_PROXY, "
                "ALL_PROXY, SSL_CERT_FILE, SSL_CERT_DIR and REQUESTS_CA_BUNDLE."
            ) from None

    async def post(self, body: bytes) -> bytes:
        """The body of a successful reply. Raises `Failure` for any other."""
        try:
            async with self._client.post(self._url).body_bytes(body).build_streamed() as response:
                data = bytes(await response.body_reader.read(MAX_REPLY_BYTES + 1) or b"")
                if len(data) > MAX_REPLY_BYTES:
                    raise Failure(Cause.REQUEST, f"the reply is larger than {MAX_REPLY_BYTES >> 20} MiB")
                if response.status >= 300:
                    raise diagnose(response.status, data, response.get_header("retry-after"))
                return data
        except (ConnectError, ConnectTimeoutError) as error:
            raise Failure(Cause.UNREACHABLE, _root_cause(error)) from None
        except RequestTimeoutError:
            raise Failure(Cause.TIMEOUT, f"no reply in {self._timeout:g} seconds") from None
        except PyreqwestError as error:
            raise Failure(Cause.PASSING, _root_cause(error)) from None

    async def close(self) -> None:
        await self._client.close()


def _root_cause(error: PyreqwestError) -> str:
    causes = getattr(error, "details", {}).get("causes")
    return str(causes[-1]["message"]) if causes else error.message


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
