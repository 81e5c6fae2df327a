"""Find the release that is current, or that was on a given day."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from hashlib import sha256
from itertools import chain

from assessment.releases.catalogue import ALL_OF_UNIPROT, AT_GO, provider
from assessment.releases.web import Web
from assessment.scoring.errors import InputError

_LONGEST_GAP = 366  # days between two releases of GO


@dataclass(frozen=True)
class Release:
    name: str  # of the file that it becomes
    day: date
    urls: Sequence[str]  # several are joined
    member: str = ""  # of a tar archive, if only that is wanted


class Finder:
    def __init__(self, web: Web, until: date | None = None) -> None:
        self._web, self._until = web, until

    def find(self, kind: str, sets: Sequence[str]) -> Release:
        if kind == "annotations":
            return self._annotations(sets)
        finders = {"ontology": self._ontology, "sequences": self._sequences}
        return finders.get(kind, self._taxonomy)()

    def _ontology(self) -> Release:
        return Release(f"go-basic-{self._go_day}.obo", self._go_day, [_obo(self._go_day)])

    def _annotations(self, sets: Sequence[str]) -> Release:
        parts = [self._at_go(name) if name in AT_GO else self._at_goa(name) for name in sets]
        day, label = max(day for day, _ in parts), "+".join(sets)
        if len(sets) > 4:
            label = f"{len(sets)}-species-{sha256(label.encode()).hexdigest()[:6]}"
        return Release(f"{label}-{day}.gaf.gz", day, [url for _, url in parts])

    def _at_go(self, name: str) -> tuple[date, str]:
        """The new layout first: where a release has both, the old name may be a frozen copy."""
        folder, (old, new) = f"{provider('GO_ARCHIVE')}/{self._go_day}/annotations", AT_GO[name]
        urls = (f"{folder}/gaf/{new}.gaf.gz", f"{folder}/{old}.gaf.gz")
        if not (url := next(filter(self._web.exists, urls), None)):
            raise InputError(f"GO's release of {self._go_day} has no annotations for {name}.")
        return self._go_day, url

    def _at_goa(self, name: str) -> tuple[date, str]:
        file = f"goa_{name}{'_all' * (name == ALL_OF_UNIPROT)}.gaf"
        current, old = (f"{provider('GOA')}/{place}{name.upper()}" for place in ("", "old/"))
        earlier = (f"{old}/{file}.{n}.gz" for n in self._listed(old, rf"{file}\.(\d+)\.gz"))
        return self._newest(f"{current}/{file}.gz", earlier)

    def _sequences(self) -> Release:
        file, old = "uniprot_sprot.fasta.gz", f"{provider('UNIPROT')}/previous_releases"
        current = f"{provider('UNIPROT')}/current_release/knowledgebase/complete/{file}"
        earlier = (
            f"{old}/release-{number}/knowledgebase/uniprot_sprot-only{number}.tar.gz"
            for number in self._listed(old, r"release-(\d{4}_\d\d)")
        )
        day, url = self._newest(current, earlier)
        return Release(f"uniprot_sprot-{day}.fasta.gz", day, [url], "" if url == current else file)

    def _taxonomy(self) -> Release:
        current, old = f"{provider('NCBI')}/taxdump.tar.gz", f"{provider('NCBI')}/taxdump_archive"
        earlier = (
            f"{old}/taxdmp_{day}.zip"
            for day in self._listed(old, r"taxdmp_(\d{4}-\d\d-\d\d)\.zip")
            if day <= str(self._until)
        )
        day, url = self._newest(current, earlier)
        return Release(f"taxdump-{day}.{'tar.gz' if url == current else 'zip'}", day, [url])

    @cached_property
    def _go_day(self) -> date:
        """GO's archive has no listing that a program can read, so the days are tried in turn."""
        url = f"{provider('GO')}/metadata/release-date.json"
        if not (said := re.search(r"\d{4}-\d\d-\d\d", self._web.text(url) or "")):
            raise InputError(f"{url} does not give the date of GO's release.")
        current = date.fromisoformat(said[0])
        if not self._until or current <= self._until:
            return current
        days = (self._until - timedelta(back) for back in range(_LONGEST_GAP))
        if not (day := next((day for day in days if self._web.exists(_obo(day))), None)):
            raise InputError(f"GO has no release in the year up to {self._until}.")
        return day

    def _listed(self, folder: str, pattern: str) -> Iterator[str]:
        """The newest first. The listing is asked for only once the first is."""
        found = set(re.findall(pattern, self._web.text(f"{folder}/") or ""))
        yield from sorted(found, key=lambda number: (len(number), number), reverse=True)

    def _newest(self, current: str, earlier: Iterator[str]) -> tuple[date, str]:
        """By the files' own dates, so that none is from after the day."""
        for url in chain([current], earlier if self._until else ()):
            if (day := self._web.modified(url)) and day <= (self._until or day):
                return day, url
        by_then = f", nor an earlier release from up to {self._until}" if self._until else ""
        raise InputError(f"There is no fitting file at {current}{by_then}.")


def _obo(day: date) -> str:
    return f"{provider('GO_ARCHIVE')}/{day}/ontology/go-basic.obo"
