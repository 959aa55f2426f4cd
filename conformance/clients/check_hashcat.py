"""Has hashcat recover test passwords that are hashed here, twice: the second run loads hashcat's own kernel cache.

usage: check_hashcat.py HASHCAT [MODE...]
"""

import hashlib
import hmac
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

PASSWORDS = ["vulkan-07", "vulkan-42"]
WORDS = [f"vulkan-{number:02}" for number in range(64)]


def digest(algorithm: str) -> Callable[[str], str]:
    return lambda password: hashlib.new(algorithm, password.encode()).hexdigest()


def crypt(password: str, setting: str) -> str:
    """The system's crypt(3), which Python no longer offers."""
    return subprocess.check_output(["perl", "-e", "print crypt(shift, shift)", password, setting], text=True)


def pmkid(password: str) -> str:
    network, access_point, station = b"test network", bytes(range(2, 8)), bytes(range(10, 16))
    key = hashlib.pbkdf2_hmac("sha1", password.encode(), network, 4096, 32)
    identifier = hmac.digest(key, b"PMK Name" + access_point + station, "sha1")[:16]
    return f"WPA*01*{identifier.hex()}*{access_point.hex()}*{station.hex()}*{network.hex()}***"


MODES: dict[str, Callable[[str], str]] = {
    "0": digest("md5"),
    "100": digest("sha1"),
    "1000": lambda password: crypt(password, "$3$").removeprefix("$3$$"),
    "1400": digest("sha256"),
    "1700": digest("sha512"),
    "3200": lambda password: crypt(password, "$2b$04$abcdefghijklmnopqrstuu"),
    "22000": pmkid,
}

# Hashcat builds bcrypt's kernels for the shared memory at hand, each time.
NEVER_CACHED = {"3200"}


def recover(hashcat: str, mode: str, folder: Path) -> None:
    found = folder / "found"
    found.write_text("")
    options = ["--backend-ignore-opencl", "--hwmon-disable", "--potfile-disable", "--restore-disable"]
    options += ["--logfile-disable", f"--session=vkcuda-{mode}", "--outfile-format=2", f"--outfile={found}"]
    run = subprocess.run(
        [hashcat, "-m", mode, "-a", "0", *options, folder / "hashes", folder / "words"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    # A device that fails the self-test is left out, and then nothing is recovered.
    if run.returncode != 0 or sorted(found.read_text().split()) != PASSWORDS:
        sys.exit(f"{run.stdout}\nmode {mode} failed, with status {run.returncode}")


def check(hashcat: str, mode: str) -> None:
    def cached() -> dict[Path, int]:
        kernels = Path(hashcat).parent.glob(f"kernels/m{int(mode):05}*")
        return {kernel: kernel.stat().st_mtime_ns for kernel in kernels}

    for stale in cached():
        stale.unlink()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "hashes").write_text("".join(MODES[mode](password) + "\n" for password in PASSWORDS))
        (folder / "words").write_text("\n".join(WORDS) + "\n")
        recover(hashcat, mode, folder)
        first = cached()
        recover(hashcat, mode, folder)
    if cached() != first or not (first or mode in NEVER_CACHED):
        sys.exit(f"mode {mode} did not run from its kernel cache")
    print(f"mode {mode}: recovered twice, with {len(first)} of its kernel files cached")


if __name__ == "__main__":
    for wanted in sys.argv[2:] or MODES:
        check(sys.argv[1], wanted)
