"""Connect to a Dask scheduler, and say why if that fails. TLS is set in Dask's configuration."""

import logging
import sys
from typing import Any

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.redaction import public_address

CONNECT_SECONDS = 5
_TLS_SETTINGS = "distributed.comm.tls.ca-file, .client.cert and .client.key"


def connect(address: str) -> Any:
    """Return a `distributed.Client`, or raise `DataError` or `UsageError`."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise UsageError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    from distributed.comm import CommClosedError, parse_address

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize})
    shown = public_address(address)
    scheme = parse_address(address)[0]
    _check_security(shown, scheme)
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except CommClosedError:
        advice = (
            f"Check that it uses TLS, and that {_TLS_SETTINGS} are those of its cluster."
            if scheme == "tls"
            else "If it uses TLS, start the address with tls://."
        )
        raise DataError(f"The scheduler at {shown} broke off the connection. {advice}") from None
    except (OSError, ValueError, RuntimeError):
        raise DataError(
            f"No Dask scheduler answers at {shown}. Check --scheduler and that it is running."
        ) from None


def _check_security(shown: str, scheme: str) -> None:
    """Raise `UsageError` unless Dask's configuration suits the kind of address."""
    import dask
    from distributed import Security

    if dask.config.get("distributed.client.security-loader"):
        return  # the client asks that function for its certificates
    try:
        arguments = Security().get_connection_args("client")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(
            f"Cannot load the TLS files in Dask's configuration: {reason}. Check {_TLS_SETTINGS}."
        ) from None
    if scheme == "tls" and arguments["ssl_context"] is None:
        raise UsageError(
            f"{shown} needs TLS certificates. In Dask's configuration, set {_TLS_SETTINGS}."
        )
    if scheme == "tcp" and arguments["require_encryption"]:
        raise UsageError(
            f"Dask's configuration requires encryption, and {shown} has none. "
            "Start the address with tls://."
        )
