"""A FUSE mount whose server has hung. As in a drive that hangs, not even SIGKILL ends a call in it.

Any name in it is a file that can be opened. Reading it never ends, and neither does statfs.
Given the event `dying`, it is an empty folder that works until that is set; then nothing does.
"""
import contextlib
import ctypes
import errno
import os
import select
import stat
import struct
import threading

from support import lab

LOOKUP, GETATTR, OPEN, INIT, FLUSH, RELEASE, STATFS = 1, 3, 14, 26, 25, 18, 17
UNANSWERED = 2, 36, 42  # forgetting and interrupting
DIRECT_IO, DETACH = 1, 2


def attributes(node):
    mode = stat.S_IFDIR | 0o755 if node == 1 else stat.S_IFREG | 0o644
    return struct.pack("6Q10I", node, 4096, *[0] * 7, mode, 1, *[0] * 5)


def serve(fd, stop, dying, hung):
    while not stop.is_set():
        if not select.select([fd], [], [], 0.05)[0]:
            continue
        _, kind, unique, node = struct.unpack_from("IIQQ", os.read(fd, 1 << 20))
        answer = {INIT: struct.pack("4I2HI", 7, 22, 0, 0, 0, 0, 4096),
                  LOOKUP: struct.pack("4Q2I", 2, *[0] * 5) + attributes(2),
                  GETATTR: bytes(16) + attributes(node),
                  OPEN: struct.pack("QII", 0, DIRECT_IO, 0), FLUSH: b"", RELEASE: b""}.get(kind)
        error = 0
        if dying and dying.is_set():
            answer = None
        elif dying and kind == STATFS:
            answer = bytes(80)
        elif dying and kind not in (INIT, GETATTR, *UNANSWERED):
            answer, error = b"", -errno.ENOENT
        if answer is not None:
            os.write(fd, struct.pack("IiQ", 16 + len(answer), error, unique) + answer)
        elif hung:
            hung.set()


@contextlib.contextmanager
def hanging_mount(dying=None, hung=None, device=None):
    """Sets the event `hung` once a call hangs. Given a block device, it is mounted from that."""
    lab.need_root()
    lab.need_device("/dev/fuse")
    libc, stop = ctypes.CDLL(None, use_errno=True), threading.Event()
    with lab.public_folder() as folder, open("/dev/fuse", "r+b", buffering=0) as fuse:
        options = f"fd={fuse.fileno()},rootmode=40000,user_id=0,group_id=0".encode()
        source, kind = (bytes(device), b"fuseblk") if device else (b"server:/", b"fuse")
        assert libc.mount(source, bytes(folder), kind, 0, options) == 0, ctypes.get_errno()
        server = threading.Thread(target=serve, args=(fuse.fileno(), stop, dying, hung))
        server.start()
        try:
            yield folder
        finally:
            stop.set()
            server.join()
            fuse.close()
            libc.umount2(bytes(folder), DETACH)
