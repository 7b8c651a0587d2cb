"""What the host starts: `python python-worker SETTINGS`."""

from polyptc_worker.server.fork_server import main

main()
