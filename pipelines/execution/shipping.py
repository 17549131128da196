"""A wheel of this very installation, for workers on other machines.

It is packed from the installed files, so it needs no index, no build tools and no checkout.
"""

import base64
import hashlib
import io
import zipfile
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ["api", "classify", "formats", "kernels", "pipelines"]
WHEEL = b"Wheel-Version: 1.0\nGenerator: compoundry\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def pack_wheel() -> tuple[str, bytes]:
    """The wheel's file name and content. The same installation always gives the same bytes."""
    distribution = metadata.distribution("compoundry")
    stem = f"compoundry-{distribution.version}"
    headers = [
        "Metadata-Version: 2.1",
        "Name: compoundry",
        f"Version: {distribution.version}",
        *(f"Requires-Dist: {r}" for r in distribution.requires or () if "extra ==" not in r),
    ]
    files = {
        **_package_files(),
        f"{stem}.dist-info/METADATA": "\n".join([*headers, ""]).encode(),
        f"{stem}.dist-info/WHEEL": WHEEL,
    }
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(data)},{len(data)}" for name, data in files.items()]
    files[record] = "\n".join([*lines, f"{record},,", ""]).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", buffer.getvalue()


def _package_files() -> dict[str, bytes]:
    files = {}
    for package in PACKAGES:
        spec = find_spec(f"compoundry.{package}")
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        for path in sorted(folder.rglob("*")):
            relative = path.relative_to(folder)
            if path.is_file() and not any(
                p.startswith((".", "__pycache__")) for p in relative.parts
            ):
                files[f"compoundry/{package}/{relative.as_posix()}"] = path.read_bytes()
    return files


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
