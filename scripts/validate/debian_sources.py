"""Downloads Debian source packages. Uses a private apt state directory, so root is not required."""

from pathlib import Path

from commands import run_command

SOURCES_LIST = (
    "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] "
    "http://deb.debian.org/debian bookworm main\n"
)


def fetch_source(package: str, work_directory: Path) -> Path:
    """Returns the source directory of `package` in `work_directory`, downloading it if absent."""
    source_directory = work_directory / package
    if source_directory.exists():
        return source_directory
    apt_directory = work_directory / "apt"
    download_directory = work_directory / f"{package}.download"
    for directory in (
        apt_directory / "lists/partial",
        apt_directory / "cache/archives/partial",
        download_directory,
    ):
        directory.mkdir(parents=True, exist_ok=True)
    (apt_directory / "sources.list").write_text(SOURCES_LIST)
    apt_get = [
        "apt-get",
        f"-oDir::Etc::SourceList={apt_directory}/sources.list",
        f"-oDir::Etc::SourceParts={apt_directory}/none",
        f"-oDir::State::Lists={apt_directory}/lists",
        f"-oDir::Cache={apt_directory}/cache",
    ]
    run_command([*apt_get, "update"], work_directory)
    run_command([*apt_get, "source", package], download_directory)
    unpacked_directory = next(path for path in download_directory.iterdir() if path.is_dir())
    unpacked_directory.rename(source_directory)
    return source_directory
