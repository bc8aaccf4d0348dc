"""Data-parallel training: each rank plays its own tables, and gradients are averaged."""

import ipaddress
import os
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import psutil
import torch
from torch import Tensor, distributed

PATIENCE = timedelta(minutes=10)
"""How long a rank waits for the others, which may be compiling or evaluating."""


class LostRankError(ConnectionError):
    def __init__(self) -> None:
        super().__init__("another training process has stopped. Carry on with --resume.")


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    size: int = 1
    local_rank: int = 0

    @classmethod
    def from_torchrun(cls) -> "Ranks":
        names = {"RANK": 0, "WORLD_SIZE": 1, "LOCAL_RANK": 0}
        return cls(*(int(os.environ.get(name, default)) for name, default in names.items()))

    @property
    def is_writer(self) -> bool:
        return self.rank == 0

    def _together(self, collective: Callable[[Tensor], object], tensor: Tensor) -> Tensor:
        if self.size > 1:
            try:
                collective(tensor)
            except RuntimeError as error:
                raise LostRankError from error
        return tensor

    def sum(self, tensor: Tensor) -> Tensor:
        """Add up across ranks, in place."""
        return self._together(distributed.all_reduce, tensor)

    def any(self, is_true: bool) -> bool:
        return bool(self.sum(torch.tensor(int(is_true))))

    def share(self, tensors: Iterable[Tensor]) -> None:
        """Overwrite every rank's tensors with the writer's."""
        for tensor in tensors:
            self._together(lambda each: distributed.broadcast(each, 0), tensor)

    @contextmanager
    def connected(self, device: torch.device, meeting_file: str | None = None) -> Iterator[None]:
        """Join the others: through a file on one machine, or else as torchrun has arranged."""
        if self.size == 1:
            yield
            return
        if meeting_file or _is_loopback(os.environ["MASTER_ADDR"]):
            for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
                os.environ.setdefault(name, _loopback_interface())
        distributed.init_process_group(
            "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo",
            store=distributed.FileStore(meeting_file, self.size) if meeting_file else self._store(),
            rank=self.rank,
            world_size=self.size,
            timeout=PATIENCE,
        )
        try:
            yield
        finally:
            distributed.destroy_process_group()

    def _store(self) -> distributed.Store | None:
        """Unless torchrun serves a store, serve one on MASTER_ADDR alone, not on every address."""
        if os.environ.get("TORCHELASTIC_USE_AGENT_STORE") == "True":
            return None
        host, port = socket.gethostbyname(os.environ["MASTER_ADDR"]), int(os.environ["MASTER_PORT"])
        listener = socket.create_server((host, port)).detach() if self.is_writer else None
        return distributed.TCPStore(
            host,
            port,
            self.size,
            self.is_writer,
            PATIENCE,
            master_listen_fd=listener,
            use_libuv=sys.platform != "win32",  # torch for Windows is built without it
        )


def _is_loopback(host: str) -> bool:
    return ipaddress.ip_address(socket.gethostbyname(host)).is_loopback


def _loopback_interface() -> str:
    """`lo` on Linux, `lo0` on macOS, and on Windows the likes of `Loopback Pseudo-Interface 1`."""
    interfaces = psutil.net_if_addrs().items()
    return next(
        str(name) for name, each in interfaces if any(a.address == "127.0.0.1" for a in each)
    )
