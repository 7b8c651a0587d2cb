"""Confines the calling process with the kernel's sandbox, for good."""

import os
import resource
import signal
import socket
import struct
import sys
import sysconfig
from typing import Any

from . import landlock, seccomp, syscalls
from .libc import syscall

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_CAPABILITY_VERSION_3 = 0x20080522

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

    def __init__(self, broker: socket.socket) -> None:
        self._broker = broker
        self._abi = landlock.abi_version() if syscalls.SUPPORTED else 0
        if self._abi:
            self._system = landlock.open_rules(_LIBRARIES, landlock.RUN)
            self._system += landlock.open_rules(_SYSTEM_FILES, landlock.READ)
            self._system += landlock.open_rules(["/dev/null"], landlock.WRITE)
            self._python = landlock.open_rules(_python_paths(), landlock.READ)

    def report(self) -> dict[str, str]:
        if not syscalls.SUPPORTED:
            return {"missing": f"{sys.platform} on {syscalls.MACHINE} has no kernel sandbox"}
        if not self._abi:
            return {"missing": "this kernel has no Landlock (Linux 5.13 or later, enabled)"}
        return {"enforcement": "full" if self._abi >= landlock.TRUNCATE_ABI else "partial"}

    def filter_for(self, plan: dict[str, Any], brokered: bool = True) -> bytes:
        can_truncate = self._abi >= landlock.TRUNCATE_ABI
        return seccomp.build(plan["network"], "command" in plan, can_truncate, brokered)

    def confine_self(self, plan: dict[str, Any]) -> None:
        _set_limits(plan)
        if not plan["confined"]:
            return
        if not self._abi:
            raise OSError(self.report()["missing"])
        rules = landlock.open_rules(plan["read"], landlock.READ)
        rules += landlock.open_rules(plan["write"], landlock.WRITE)
        if plan["network"]:
            rules += landlock.open_rules(_NETWORK_FILES, landlock.READ)
        if "command" in plan:
            rules += landlock.open_rules([plan["command"][0], *plan["libraries"]], landlock.RUN)
            rules += landlock.open_rules(["/proc/self/stat", "/proc/self/statm"], landlock.READ)
        shared = self._system if "command" in plan else self._system + self._python
        syscall(syscalls.SPECIAL["prctl"], _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        syscall(syscalls.SPECIAL["capset"], struct.pack("=Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
        landlock.restrict(self._abi, shared + rules)
        for descriptor, _ in rules:
            os.close(descriptor)
        try:
            listener = seccomp.install(self.filter_for(plan), listen=True)
        except OSError:
            # A container may hold the one listener allowed. Modes and times then stay fixed.
            seccomp.install(self.filter_for(plan, brokered=False), listen=False)
        else:
            # Not `send_fds`, which imports a module that a worker for Node can no longer read.
            rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", listener))
            self._broker.sendmsg([b"%d" % os.getpid()], [rights])
            os.close(listener)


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


def _python_paths() -> set[str]:
    # Not the prefixes themselves: a virtual environment may be the root of someone's project.
    libraries = (os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))
    time_zones = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
    worker = os.path.dirname(os.path.dirname(__file__))
    return {worker, *sys.path, *libraries, *time_zones} - {""}
