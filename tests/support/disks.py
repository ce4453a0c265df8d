"""A disk that can be filled: a small tmpfs where one can be mounted, else a file-size limit."""

import errno
import resource
import subprocess
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def small_disk(folder):
    folder.mkdir()
    size = ["-t", "tmpfs", "-o", "size=128m,mode=700"]
    subprocess.run(["mount", *size, "tmpfs", folder], capture_output=True)
    try:
        yield
    finally:
        if folder.is_mount():
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def disk_full(site):
    home = site.folder / "home"
    if not home.is_mount():
        _limit_files(site, 1)
        try:
            yield
        finally:
            _limit_files(site, resource.RLIM_INFINITY)
        return
    try:
        with (home / "filler").open("wb", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(2**20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
        yield
    finally:
        (home / "filler").unlink()


def _limit_files(site, size):
    for process in site.descendants():
        with suppress(psutil.NoSuchProcess):
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
