"""Finds the parts of an Office Open XML file through their relationships."""

import posixpath
from functools import cached_property
from urllib.parse import unquote
from zipfile import ZipFile

from ingest.formats.container import xml_member
from ingest.formats.elements import Element


class Member:
    """One part of the file. The part named "" is the file itself."""

    def __init__(self, archive: ZipFile, name: str = "", templates: dict[str, Member] | None = None) -> None:
        self.archive, self.name = archive, name
        self._templates = {} if templates is None else templates

    @cached_property
    def root(self) -> Element:
        return xml_member(self.archive, self.name)

    def by_id(self, key: str) -> Member | None:
        return self._member(*self._relations[key]) if key in self._relations else None

    def by_kind(self, kind: str) -> Member | None:
        """The first related part of a kind such as "styles", or else the one of that name beside this."""
        targets = [target for found, target in self._relations.values() if found == kind]
        beside = posixpath.join(posixpath.dirname(self.name), f"{kind}.xml")
        if beside in self.archive.NameToInfo:
            targets.append(beside)
        return self._member(kind, targets[0]) if targets else None

    @cached_property
    def _relations(self) -> dict[str, tuple[str, str]]:
        """The kind and name of each related part that is there."""
        folder, file = posixpath.split(self.name)
        listing = self._stored(posixpath.join(folder, "_rels", f"{file}.rels"))
        return {
            relation.get("Id", ""): (relation.get("Type", "").rpartition("/")[2], target)
            for relation in (xml_member(self.archive, listing) if listing else ())
            if (target := self._stored(posixpath.join(folder, relation.get("Target", "").replace("\\", "/"))))
        }

    def _member(self, kind: str, name: str) -> Member:
        """Many slides share a layout and a master, which are parsed once."""
        member = Member(self.archive, name, self._templates)
        return self._templates.setdefault(name, member) if kind in ("slideLayout", "slideMaster") else member

    def _stored(self, name: str) -> str | None:
        name = posixpath.normpath(name).lstrip("/")
        if name in self.archive.NameToInfo:
            return name
        spellings = name.lower(), unquote(name).lower()  # A part's name is the same in any case.
        return next((each for each in self.archive.NameToInfo if each.lower() in spellings), None)
