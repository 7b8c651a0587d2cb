"""Records the times that files get in an archive, such as an Excel workbook.

A replay writes its scratch files anew, and would otherwise make other bytes of them.
"""

import functools
import time
from collections.abc import Callable
from typing import Any

from ..libraries.imports import after_import


def follow_archives(keep: Callable[[float], float]) -> None:
    """`keep` records a time in seconds, or gives the one that is on record."""

    def follow_zip(module: Any) -> None:
        from calendar import timegm

        plain = module.ZipInfo.from_file.__func__

        @functools.wraps(plain)
        def from_file(*args: Any, **options: Any) -> Any:
            entry = plain(*args, **options)
            entry.date_time = time.gmtime(keep(timegm(entry.date_time)))[:6]
            return entry

        module.ZipInfo.from_file = classmethod(from_file)

    def follow_tar(module: Any) -> None:
        plain = module.TarFile.gettarinfo

        @functools.wraps(plain)
        def gettarinfo(*args: Any, **options: Any) -> Any:
            if entry := plain(*args, **options):
                entry.mtime = keep(entry.mtime)
            return entry

        module.TarFile.gettarinfo = gettarinfo

    after_import({"zipfile": follow_zip, "tarfile": follow_tar})
