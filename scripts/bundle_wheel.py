"""Makes a plain wheel self-contained, on Debian or Ubuntu. Usage: bundle_wheel.py WHEEL OUTPUT_FOLDER"""

import importlib.metadata
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LIBRARIES = "backsweep.libs"
LIBARCHIVE = "libarchive.so.13"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def unpack(wheel: Path, folder: Path) -> Path:
    run("wheel", "unpack", "--dest", folder, wheel)
    return only(folder, "backsweep-*")


def add_libarchive(tree: Path) -> None:
    """auditwheel cannot see a library that is loaded at run time, but it bundles what this copy needs."""
    (tree / LIBRARIES).mkdir()
    shutil.copy(run("c++", f"-print-file-name={LIBARCHIVE}").strip(), tree / LIBRARIES)


def restore_command(tree: Path) -> None:
    """Undoes auditwheel's Python launcher, which would slow every start, and points the command at its libraries."""
    moved = tree / "backsweep.scripts/backsweep"
    command = moved.replace(only(tree, "*.data/scripts") / "backsweep")
    moved.parent.rmdir()
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    # From bin/ to the packages, in each layout that pip installs to. The last is that of --target.
    layouts = [f"lib/{python}/site-packages", f"lib64/{python}/site-packages", f"lib/{python}/dist-packages", "."]
    search_path = ":".join(f"$ORIGIN/../{layout}/{LIBRARIES}" for layout in layouts)
    run("patchelf", "--force-rpath", "--set-rpath", search_path, command)


def debian_packages(tree: Path) -> list[str]:
    """Those whose code is in the wheel, as a shared library or from headers."""
    packages = set(run(Path(__file__).with_name("install-packages"), "--libraries").split()) - {"libgmock-dev"}
    architecture = run("dpkg", "--print-architecture").strip()
    for library in (tree / LIBRARIES).iterdir():
        name = re.sub(r"-[0-9a-f]{8}(?=\.so)", "", library.name)  # Without auditwheel's hash.
        (owner,) = re.findall(rf"([\w.+-]+):{architecture}\b", run("dpkg-query", "--search", f"*/{name}"))
        packages.add(f"{owner}:{architecture}")
    return sorted(packages)


def add_licences(tree: Path) -> None:
    folder = only(tree, "*.dist-info") / "licenses/bundled"
    folder.mkdir()
    versions = run("dpkg-query", "--show", "--showformat=${Package} ${Version}\n", *debian_packages(tree))
    (folder / "VERSIONS").write_text(versions)
    for package in versions.split()[::2]:
        notice = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / package).write_text(notice)
        for cited in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice):
            shutil.copy(cited, folder)
    nanobind = importlib.metadata.distribution("nanobind")
    (folder / "nanobind").write_text(str(nanobind.read_text("licenses/LICENSE")))
    header = nanobind.locate_file("nanobind/ext/robin_map/include/tsl/robin_map.h").read_text()
    (folder / "robin-map").write_text(header.partition("#ifndef")[0])


def bundle(wheel: Path, output: Path, scratch: Path) -> None:
    tree = unpack(wheel, scratch / "plain")
    add_libarchive(tree)
    run("wheel", "pack", "--dest-dir", scratch, tree)
    run("auditwheel", "repair", "--zip-compression-level=0", "--wheel-dir", scratch / "out", only(scratch, "*.whl"))
    tree = unpack(only(scratch, "out/*.whl"), scratch / "repaired")
    restore_command(tree)
    add_licences(tree)
    print(run("wheel", "pack", "--dest-dir", output, tree), end="")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        bundle(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
