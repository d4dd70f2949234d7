"""The batch job's first steps: what is to be read, what is done, and whether the folder is safe.

They are steps of the job, so that a launch takes no time for them and changes nothing if it fails.
"""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from types import SimpleNamespace
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsMultiMap, AsSingleton, TaggedOutput

from etv_beam.formats.document import STEM_PATTERN, file_stem
from etv_beam.formats.registry import DOCUMENT_FORMATS, FORMATS
from etv_beam.inputs.sources import Source, place_of, printable
from etv_beam.pipelines.jobs import migration
from etv_beam.pipelines.jobs.ledger import Entry, Kind, is_private
from etv_beam.pipelines.jobs.manifest import Manifest
from etv_beam.pipelines.jobs.output_folder import OutputFolder, Rerun
from etv_beam.records.page import Page
from etv_beam.transforms import files
from etv_beam.transforms.versions import UNREADABLE, Version, version_of

OBSTACLES_SHOWN = 5
CLOCK_SLACK_SECONDS = 2


class Work(NamedTuple):
    sources: beam.PCollection[Source]
    done: beam.PCollection[Page] | None
    """Of a resumed run, without their content."""
    versions: beam.PCollection[tuple[str, Version]]
    """By the name that records give as their `source`."""


@dataclass(frozen=True)
class Preparation:
    output: OutputFolder
    manifest: Manifest
    rerun: Rerun

    def apply(self, matches: beam.PCollection[Source]) -> Work:
        """No source comes out before the folder is ready for its pages."""
        once = matches.pipeline | "Once" >> beam.Impulse()
        is_resumed = self.rerun == "resume"
        tags = ("ours", "stems", "obstacles", *("pages", "versions") * is_resumed)
        found = _by_tag(once, "Survey", beam.FlatMap(self._survey), tags)
        by_name = found.ours | "OursByName" >> beam.Map(lambda entry: (entry.name, True))
        by_place = {
            "matches": matches
            | beam.Filter(self._is_input, AsMultiMap(by_name))
            | "MatchesByPlace" >> beam.Map(lambda source: (_place(source), source))
        }
        done = None
        if is_resumed:
            stored = found.pages | "SpreadDone" >> beam.Reshuffle() | beam.FlatMap(_done_pages)
            by_place |= {"done": stored | beam.MapTuple(_done_by_place), "versions": found.versions}
            done = stored | "Done" >> beam.Keys()
        documents = by_place | "JoinDocuments" >> beam.CoGroupByKey()
        check = beam.FlatMap(self._check, AsDict(found.stems))
        checked = _by_tag(documents, "Check", check, ("sources", "versions", "obstacles"))
        obstacles = (found.obstacles, checked.obstacles) | "AllObstacles" >> beam.Flatten()
        sides = map(AsIter, (found.ours, obstacles, checked.sources, checked.versions))
        started = once | "Start" >> beam.Map(self._start, *sides)
        return Work(
            checked.sources | "Started" >> beam.Map(lambda source, _: source, AsSingleton(started)),
            done,
            checked.versions,
        )

    def _survey(self, _: object) -> Iterator[Any]:
        output = self.output
        output.lock.take_in_job()
        # The launcher has checked these, but not under the lock, and a template may run much later.
        if self.rerun is None:
            output.check_empty()
        elif self.rerun == "resume":
            output.check_resumable(self.manifest)
        contents = output.contents()
        for entry in contents.ours:
            yield TaggedOutput("ours", entry)
            if self.rerun == "resume" and entry.kind == Kind.PAGES:
                yield TaggedOutput("pages", output.join(entry.name))
        for name in contents.edited:
            message = f"{output.join(name)} has changed since it was written: move it or delete it"
            yield TaggedOutput("obstacles", message)
        yield from self._clashes(contents.theirs)
        if self.rerun == "resume" and files.is_file(output.versions_file):
            for name, *version in map(json.loads, files.read_lines(output.versions_file)):
                yield TaggedOutput("versions", (_place(Source.named(name)), Version(*version)))

    def _clashes(self, theirs: Iterable[str]) -> Iterator[Any]:
        """The user's files whose names this run may need, or whose pages would mix with its own."""
        for name in theirs:
            # As in a folder that was copied without its hidden files.
            if migration.holds_pages(self.output.path, name):
                path = self.output.join(name)
                message = f"{path} holds pages that the folder has no record of: move it"
                yield TaggedOutput("obstacles", message)
            for format in set(self.manifest.formats) - {"jsonl"}:
                if not re.fullmatch(FORMATS[format].files, name):
                    continue
                if format in DOCUMENT_FORMATS and (stem := re.match(STEM_PATTERN, name)):
                    yield TaggedOutput("stems", (stem[0], name))
                else:
                    yield TaggedOutput("obstacles", self.output.in_the_way(name))

    def _is_input(self, source: Source, ours: Mapping[str, Iterable[bool]]) -> bool:
        """The output folder may lie within an input."""
        name = self.output.name_of(source.name)
        return name is None or not (is_private(name) or any(ours[printable(name)]))

    def _check(
        self, document: tuple[bytes, dict[str, Iterable[Any]]], stems: Mapping[str, str]
    ) -> Iterator[Any]:
        self.output.lock.renew()
        matches, done, versions = (
            list(document[1].get(k, ())) for k in ("matches", "done", "versions")
        )
        name, written = min(done, default=(None, 0))
        earlier = versions[0] if versions else None
        if not matches:  # its pages stay, and it may come back
            if name and earlier:
                yield TaggedOutput("versions", (name, earlier))
            return
        # Inputs may overlap, and spell a path in several ways. Its pages so far have settled which.
        source = min(matches, key=lambda match: (match.is_listed, match.name))
        if name:
            source = source._replace(name=Source.named(name).name)
        version = version_of(source, earlier or UNREADABLE)
        if name and version == UNREADABLE:
            version = earlier or version
        elif name and not (
            version.has_content_of(earlier) if earlier else _is_older(source, written)
        ):
            yield TaggedOutput(
                "obstacles", f"{name} has changed since it was read: pass --overwrite"
            )
        if clash := stems.get(file_stem(source.origin.source)):
            yield TaggedOutput("obstacles", self.output.in_the_way(clash))
        yield TaggedOutput("versions", (source.origin.source, version))
        yield TaggedOutput("sources", source)

    def _start(
        self,
        _: object,
        entries: Iterable[Entry],
        obstacles: Iterable[str],
        sources: Iterable[Source],
        versions: Iterable[tuple[str, Version]],
    ) -> bool:
        ours, shown = list(entries), list(islice(obstacles, OBSTACLES_SHOWN))
        has_results = any(entry.kind == Kind.PAGES and entry.size for entry in ours)
        if self.rerun == "overwrite" and has_results and not any(True for _ in sources):
            shown.append("no input was found, so the earlier results are kept")
        if shown:
            self.output.lock.release_in_job()
            raise ValueError("\n".join(shown))
        self.output.start(self.manifest, ours, self.rerun)
        with files.writing(self.output.versions_file) as file:
            file.writelines(
                f"{json.dumps([name, *version])}\n".encode() for name, version in versions
            )
        return True


def _by_tag(inputs: Any, label: str, step: beam.ParDo, tags: Sequence[str]) -> SimpleNamespace:
    """The copies are for `BundleBasedDirectRunner`, where such side inputs would get every tag."""
    outputs = inputs | label >> step.with_outputs(*tags)
    return SimpleNamespace(
        **{tag: outputs[tag] | f"{label}({tag})" >> beam.Map(lambda same: same) for tag in tags}
    )


def _place(source: Source) -> bytes:
    """As bytes, because a file name need not be UTF-8."""
    return os.fsencode(place_of(source.name))


def _done_pages(path: str) -> Iterator[tuple[Page, float]]:
    written = files.metadata(path).last_updated_in_seconds
    for row in map(json.loads, files.read_lines(path)):
        yield Page(row["source"], row["page"], 0, 0, "", [], row["page_count"]), written


def _done_by_place(page: Page, written: float) -> tuple[bytes, tuple[str, float]]:
    return _place(Source.named(page.source)), (page.source, written)


def _is_older(source: Source, written: float) -> bool:
    """A folder of version 1 has only its files' times to go by. One in the future says nothing."""
    changed = files.metadata(source.name).last_updated_in_seconds
    return not written + CLOCK_SLACK_SECONDS < changed <= time.time()
