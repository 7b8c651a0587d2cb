"""Landlock: which files a worker may open."""

import errno
import os
import stat
import struct
from collections.abc import Iterable, Iterator

from .libc import syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 1 << 1, 1 << 2, 1 << 3
_MAKE_CHAR, _MAKE_BLOCK, _TRUNCATE, _IOCTL_DEV = 1 << 6, 1 << 11, 1 << 14, 1 << 15
_ON_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE

LIST = _READ_DIR
READ = _READ_FILE | _READ_DIR
RUN = READ | _EXECUTE
WRITE = (_IOCTL_DEV - 1) & ~(_EXECUTE | _MAKE_CHAR | _MAKE_BLOCK)

# Before this version, Landlock does not govern truncation.
TRUNCATE_ABI = 3


def abi_version() -> int:
    """0 where the kernel has no Landlock, or has it switched off."""
    try:
        return syscall(_CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def open_rules(paths: Iterable[str], access: int) -> list[tuple[int, int]]:
    """A descriptor and its rights for each of the paths that exists."""
    rules: list[tuple[int, int]] = []
    for path in paths:
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE):
                raise
            continue
        is_folder = stat.S_ISDIR(os.fstat(descriptor).st_mode)
        rules.append((descriptor, access if is_folder else access & _ON_FILES))
    return rules


def one_at_a_time(paths: Iterable[str], access: int) -> Iterator[tuple[int, int]]:
    """Like `open_rules`, but each descriptor is closed when the next is asked for."""
    for path in paths:
        for descriptor, rights in open_rules([path], access):
            if rights:
                yield descriptor, rights
            os.close(descriptor)


def restrict(abi: int, rules: Iterable[tuple[int, int]]) -> None:
    # Versions 2, 3 and 5 each add one right. Version 6 adds scopes: abstract sockets and signals.
    handled = (1 << (13 + (abi >= 2) + (abi >= 3) + (abi >= 5))) - 1
    attributes = struct.pack("=QQQ", handled, 0, 3 if abi >= 6 else 0)
    ruleset = syscall(_CREATE_RULESET, attributes, len(attributes), 0)
    for descriptor, access in rules:
        syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", access & handled, descriptor), 0)
    syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
