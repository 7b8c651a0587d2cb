"""Confines the calling process with the kernel's sandbox, for good."""

import contextlib
import json
import os
import resource
import signal
import socket
import struct
import sys
from collections.abc import Iterator
from typing import Any

from . import importable, landlock, seccomp, syscalls
from .libc import syscall

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _PR_SET_PTRACER = 1, 38, 0x59616D61
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_OVERRIDE = 1 << 1

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store")
_SYSTEM_FILES = (
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/ssl/openssl.cnf",
    "/usr/share/zoneinfo",
    "/usr/share/nodejs",
    "/sys/devices/system/cpu",
    "/dev/urandom",
    "/dev/zero",
)
_OWN_FILES = ("/proc/self/stat", "/proc/self/statm")
_NETWORK_FILES = (
    "/etc/hosts",
    "/etc/resolv.conf",
    "/etc/nsswitch.conf",
    "/etc/gai.conf",
    "/etc/services",
    "/etc/ssl/certs",
    "/etc/ssl/cert.pem",
    "/etc/pki/tls/certs",
    "/etc/pki/ca-trust",
    "/usr/share/ca-certificates",
)


class Sandbox:
    """What all workers' sandboxes share, worked out once in their parent."""

    def __init__(self, handoff: socket.socket) -> None:
        self._handoff = handoff
        self._abi = landlock.abi_version() if syscalls.SUPPORTED else 0
        if self._abi:
            self._system = landlock.open_rules(_LIBRARIES, landlock.RUN)
            self._system += landlock.open_rules(_SYSTEM_FILES, landlock.READ)
            self._system += landlock.open_rules(["/dev/null"], landlock.WRITE)
            installed, self._projects = importable.split_path()
            self._mapped = importable.mapped_paths()
            self._python = landlock.open_rules(installed, landlock.READ)

    def report(self) -> dict[str, str]:
        if not syscalls.SUPPORTED:
            return {"missing": f"{sys.platform} on {syscalls.MACHINE} has no kernel sandbox"}
        if not self._abi:
            return {"missing": "this kernel has no Landlock (Linux 5.13 or later, enabled)"}
        return {"enforcement": "full" if self._abi >= landlock.TRUNCATE_ABI else "partial"}

    def filter_for(self, network: bool, executes: bool, listen: bool = True) -> bytes:
        return seccomp.build(network, executes, self._abi >= landlock.TRUNCATE_ABI, listen)

    def confine_self(self, plan: dict[str, Any]) -> None:
        _set_limits(plan)
        if not plan["confined"]:
            return
        if not self._abi:
            raise OSError(self.report()["missing"])
        # Under Yama, only an ancestor may read a process's memory, and the broker is a sibling.
        with contextlib.suppress(OSError):
            syscall(syscalls.SPECIAL["prctl"], _PR_SET_PTRACER, os.getppid(), 0, 0, 0)
        syscall(syscalls.SPECIAL["prctl"], _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        landlock.restrict(self._abi, self._rules(plan))
        _drop_capabilities(keep=_CAP_DAC_OVERRIDE if plan["overridesOwner"] else 0)
        self._filter_calls(plan)

    def _rules(self, plan: dict[str, Any]) -> Iterator[tuple[int, int]]:
        yield from self._system
        yield from landlock.one_at_a_time(plan["read"], landlock.READ)
        yield from landlock.one_at_a_time(plan["write"], landlock.WRITE)
        if plan["network"]:
            yield from landlock.one_at_a_time(_NETWORK_FILES, landlock.READ)
        if "command" in plan:
            code = plan["command"][0], *plan["libraries"]
            yield from landlock.one_at_a_time(code, landlock.RUN)
            yield from landlock.one_at_a_time(_OWN_FILES, landlock.READ)
        else:
            yield from self._python
            yield from importable.project_rules(self._projects, self._mapped)

    def _filter_calls(self, plan: dict[str, Any]) -> None:
        kind = plan["network"], "command" in plan
        try:
            listeners = [seccomp.install(self.filter_for(*kind), listen=True)]
        except OSError:
            listeners = []
            seccomp.install(self.filter_for(*kind, listen=False), listen=False)
        # The parent passes this on to the broker, unread.
        ours, brief = socket.socketpair()
        with ours:
            ours.sendall(json.dumps([os.getpid(), plan["write"]]).encode())
            passed = [brief.detach(), *listeners]
            # Not `send_fds`, which imports a module that a worker for Node can no longer read.
            rights = struct.pack(f"{len(passed)}i", *passed)
            self._handoff.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, rights)])
            for descriptor in passed:
                os.close(descriptor)
            if not listeners:
                ours.recv(1)  # The broker closes its end once it traces this process.


def _drop_capabilities(keep: int) -> None:
    header = struct.pack("=Ii", _CAPABILITY_VERSION_3, 0)
    try:
        syscall(syscalls.SPECIAL["capset"], header, struct.pack("=II16x", keep, keep))
    except PermissionError:
        syscall(syscalls.SPECIAL["capset"], header, bytes(24))  # The host itself lacks it.


def die_with_parent(parent: int) -> None:
    if syscalls.SUPPORTED:
        syscall(syscalls.SPECIAL["prctl"], _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        os._exit(1)


def _set_limits(plan: dict[str, Any]) -> None:
    limits = {resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        limits[resource.RLIMIT_DATA] = plan["dataBytes"]
    if "fileBytes" in plan:
        limits[resource.RLIMIT_FSIZE] = plan["fileBytes"]
    for kind, wanted in limits.items():
        _, hard = resource.getrlimit(kind)
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (value, value))
