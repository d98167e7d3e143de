"""A system call filter that takes the network away, Unix sockets of other programs included.

Neither a read-only mount nor most versions of Landlock stop a connection to a socket file.
Pairs of stream sockets stay: Node talks to its children through them.
"""

import errno
import os
import struct
import sys
from typing import NamedTuple

INSTRUCTION = struct.Struct("HBBI")  # Operation, steps if true, steps if false, operand.


class _Machine(NamedTuple):
    audit_arch: int
    socket: int
    socketpair: int
    connect: int
    ioctl: int
    keyring_calls: tuple[int, ...]


_MACHINES = {
    "x86_64": _Machine(0xC000003E, 41, 53, 42, 16, (248, 249, 250)),
    "aarch64": _Machine(0xC00000B7, 198, 199, 203, 29, (217, 218, 219)),
    "riscv64": _Machine(0xC00000F3, 198, 199, 203, 29, (217, 218, 219)),
}
_IO_URING_SETUP = 425  # A ring opens sockets without a system call.
_FIRST_X32_CALL = 0x40000000
_TIOCSTI, _TIOCLINUX = 0x5412, 0x541C  # They would type into the shell of whoever builds.
_AF_UNIX, _AF_NETLINK, _NETLINK_ROUTE = 1, 16, 0
_SOCK_STREAM, _SOCK_SEQPACKET, _SOCK_TYPE_MASK = 1, 5, 0xF

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_CALL, _ARCH, _FIRST, _SECOND, _THIRD = 0, 4, 16, 24, 32  # Offsets in `struct seccomp_data`.
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000


def call_filter() -> bytes:
    """A classic BPF program; empty on a processor whose call numbers are not listed here."""
    machine = _MACHINES.get(os.uname().machine)
    if machine is None or sys.maxsize < 2**32:
        return b""
    # A string is a label; an instruction names the labels to go to if true and if false.
    program: list[str | tuple[int, int, str, str]] = [
        (_LOAD, _ARCH, "", ""),
        (_IF_EQUAL, machine.audit_arch, "", "absent"),
        (_LOAD, _CALL, "", ""),
        (_IF_AT_LEAST, _FIRST_X32_CALL, "absent", ""),
        *[(_IF_EQUAL, call, "absent", "") for call in (_IO_URING_SETUP, *machine.keyring_calls)],
        (_IF_EQUAL, machine.connect, "deny", ""),
        (_IF_EQUAL, machine.socketpair, "socket", ""),
        (_IF_EQUAL, machine.socket, "socket", ""),
        (_IF_EQUAL, machine.ioctl, "", "allow"),
        (_LOAD, _SECOND, "", ""),
        (_IF_EQUAL, _TIOCSTI, "deny", ""),
        (_IF_EQUAL, _TIOCLINUX, "deny", "allow"),
        "socket",
        (_LOAD, _FIRST, "", ""),
        (_IF_EQUAL, _AF_UNIX, "unix", ""),
        (_IF_EQUAL, _AF_NETLINK, "", "deny"),
        (_LOAD, _THIRD, "", ""),
        (_IF_EQUAL, _NETLINK_ROUTE, "allow", "deny"),  # Listing interfaces must not throw.
        "unix",  # A datagram socket could send to any address without connecting.
        (_LOAD, _SECOND, "", ""),
        (_AND, _SOCK_TYPE_MASK, "", ""),
        (_IF_EQUAL, _SOCK_STREAM, "allow", ""),
        (_IF_EQUAL, _SOCK_SEQPACKET, "allow", "deny"),
        "allow",
        (_RETURN, _ALLOW, "", ""),
        "deny",
        (_RETURN, _FAIL | errno.EACCES, "", ""),
        "absent",
        (_RETURN, _FAIL | errno.ENOSYS, "", ""),
    ]
    labels: dict[str, int] = {}
    instructions: list[tuple[int, int, str, str]] = []
    for line in program:
        if isinstance(line, str):
            labels[line] = len(instructions)
        else:
            instructions.append(line)
    return b"".join(
        INSTRUCTION.pack(operation, *(labels[to] - after if to else 0 for to in targets), operand)
        for after, (operation, operand, *targets) in enumerate(instructions, 1)
    )
