"""Debian's source packages."""

from pathlib import Path

from cases import check_call

TOOLS = Path("tools").absolute()
_UNPACK = """cd "$1" && source "$2" && install_packages dpkg-dev:/usr/bin/dpkg-source && download_source_package "$3" &&
rm -rf part && dpkg-source "${@:4}" -x ./*.dsc part && mv part source"""


def unpack(package: str, folder: Path, *, patched: bool) -> Path:
    """Its tree, with or without Debian's patches. It is downloaded into `folder`, unless it is there."""
    if not (folder / "source").exists():
        folder.mkdir(parents=True, exist_ok=True)
        options = [] if patched else ["--skip-patches"]
        check_call(["bash", "-c", _UNPACK, "unpack", folder, TOOLS / "setup.sh", package, *options])
    return folder / "source"
