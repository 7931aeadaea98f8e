"""ebm serve: run the dashboard."""

import argparse
import logging
import signal
import socket
import sys
import warnings

from dashboard.settings import ServerSettings
from ebm_engine import DataWarning, ParameterError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    ServerSettings.add_flags(parser)


def run(given: argparse.Namespace) -> None:
    (settings := ServerSettings.read(vars(given))).check_exposure()
    # The other commands need not wait for these to load.
    import waitress
    from waitress.adjustments import Adjustments

    from dashboard.jobs.compiling import compile_ahead
    from dashboard.ui.app import create_app
    from ebm_engine.data import Limits

    # The other commands print these. They quote rows, which a server's log must not hold.
    warnings.simplefilter("ignore", DataWarning)
    most_bytes, app = Limits.from_environment().bytes, create_app(settings)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page load queues briefly
    try:
        # Waitress asks to reuse the port, which Windows allows even while another server has it.
        for family, *_, place in Adjustments(host=settings.host, port=settings.port).listen:
            socket.create_server(place, family=family).close()
        server = waitress.create_server(
            app.server,
            host=settings.host,
            port=settings.port,
            threads=8,
            connection_limit=500,
            max_request_body_size=most_bytes + 1,
        )
    except (OSError, ValueError) as error:
        raise ParameterError(
            f"Cannot listen on {settings.host}:{settings.port} ({error}). "
            "Choose another --host or --port."
        ) from None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    own = f"http://{settings.host}:{getattr(server, 'effective_port', settings.port)}"
    address = settings.public_url or own
    print(f"EBM Workbench is at {address} (workspace: {settings.workspace})", flush=True)
    if not settings.redis_url:
        compile_ahead()
    server.run()
