"""The one version number, of the wheel, the source archive, the conda package and the archive of tools."""

VERSION = "0.2.0"
