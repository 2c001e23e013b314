"""One run's deliveries: the full piece, its stems and layers, other formats, and cuts."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mira._support.storage import writing
from mira.core.backend import BackendInfo
from mira.core.editor import Editor
from mira.core.errors import GenerationFailed, InputError, MiraError
from mira.core.options import DeliveryOptions
from mira.core.roles import INTRO, LOOP, is_part, is_stem
from mira.core.rubric import Rubric
from mira.core.take import Take
from mira.core.verdict import Verdict
from mira.core.wishes import Wishes
from mira.run.delivery.checking import Handover, cut_name, failed_separations
from mira.run.delivery.cuts import cut_rubric, make_cut
from mira.run.delivery.form import form_for, is_loop, other_forms
from mira.run.delivery.pages import engrave, print_pages
from mira.run.delivery.placing import NAME, Shelf
from mira.run.events import Delivery, Finished, NamedDelivery
from mira.run.open_run import SCRATCH, Run
from mira.score.abc import read_file
from mira.verifiers.panel import Panel

if TYPE_CHECKING:
    from mira.run.delivery.drafting import Drafts


def deliver(run: Run, take: Take, panel: Panel, editors: Sequence[Editor], backend: BackendInfo) -> Finished:
    """Write the `best*` files, and say how the run ends. Audio that had to be changed is judged afresh."""
    state = run.state
    rubric, form = state.tree.plan.rubric, form_for(state.tree.plan.rubric, state.chosen_form)
    with writing(state.folder), tempfile.TemporaryDirectory(prefix=SCRATCH, dir=state.folder) as scratch:
        deliverer = _Deliverer(run, panel, backend, Shelf(run), Path(scratch))
        full, parts, changes = deliverer.full_piece(take, rubric, form)
        further = (
            *parts,
            *deliverer.other_formats(take, rubric, form, full.verdicts),
            *deliverer.cuts(take, rubric, form, editors),
        )
        if state.delivered:
            files = [path for each in (full, *further) for path in each.files.values()]
            deliverer.shelf.clear(files, spare_other_formats=state.delivered.best == take.id)

    handover = Handover(state.folder, full, further, lacks_stems=bool(failed_separations(state.tree, take)))
    of_files, undelivered = handover.verdicts(rubric), handover.undelivered(form, state.chosen_form)
    verdicts, edits = full.verdicts | of_files, (*state.tree.changes(take), *changes)
    passed = Wishes.of(rubric, verdicts).verified and all(each.passed is not False for each in verdicts.values())
    return Finished(
        status="passed" if passed and not undelivered else "unmet",
        best=take.id,
        files=full.files,
        delivery=Delivery(edits=edits, verdicts=verdicts) if edits or of_files else None,
        further=further,
        undelivered=undelivered,
    )


@dataclass(frozen=True)
class _Deliverer:
    """Each file is drafted in the scratch folder, and then put on the shelf."""

    run: Run
    panel: Panel
    backend: BackendInfo
    shelf: Shelf
    scratch: Path

    def full_piece(
        self, take: Take, rubric: Rubric, form: DeliveryOptions
    ) -> tuple[NamedDelivery, list[NamedDelivery], Sequence[str]]:
        """The winner, its stems and layers, and what its audio underwent."""
        sound = self._sound(take, rubric, form)
        verdicts = self._verdicts(take, sound, rubric)
        self._keep_own_loop(take, sound)
        self._tag(sound, take, rubric, verdicts)
        copies = self._copies(take, (role for role in take.files if role not in sound.files))
        files = self.shelf.place(sound.files | copies | self._pages(take, form))
        parts = [NamedDelivery(name=role, files={"audio": files.pop(role)}) for role in list(files) if is_part(role)]
        return NamedDelivery(name="full", files=files, verdicts=verdicts), parts, sound.changes

    def other_formats(
        self, take: Take, rubric: Rubric, form: DeliveryOptions, verdicts: Mapping[str, Verdict]
    ) -> Iterator[NamedDelivery]:
        for other in other_forms(rubric, form) if "audio" in take.files else ():
            sound = self._sound(_without(take, filter(is_stem, take.files)), rubric, other)
            self._keep_own_loop(take, sound)
            self._tag(sound, take, rubric, verdicts)
            yield NamedDelivery(name=other.format, files=self.shelf.place(sound.files))

    def cuts(
        self, take: Take, rubric: Rubric, form: DeliveryOptions, editors: Sequence[Editor]
    ) -> Iterator[NamedDelivery]:
        whole = _without(take, [INTRO, *filter(is_stem, take.files)])
        for seconds in form.cuts:
            name, asked = cut_name(seconds), cut_rubric(rubric, seconds)
            try:
                cut = make_cut(whole, asked, editors, self.panel, self.scratch)
            except GenerationFailed as error:
                self.run.warn_of_delivery(f"There is no {seconds:g}-second version: {error}")
                continue
            sound = self._sound(cut, asked, form.model_copy(update={"stems": False}))
            verdicts = self._verdicts(cut, sound, asked)
            for item in asked.items:
                if (verdict := verdicts[item.id]).passed is False:
                    self.run.warn_of_delivery(
                        f'The {seconds:g}-second version misses "{item.text}": {verdict.evidence}.'
                    )
            self._tag(sound, cut, asked, verdicts)
            drafts = sound.files | self._copies(cut, (role for role in cut.files if role in ("abc", "midi")))
            yield NamedDelivery(name=name, files=self.shelf.place(drafts, f"{NAME}-{name}"), verdicts=verdicts)

    @property
    def _is_labelled(self) -> bool:
        """Whether files get tags and loop points."""
        return self.run.state.started.options.preset.tags

    def _folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def _sound(self, take: Take, rubric: Rubric, form: DeliveryOptions) -> "Drafts":
        from mira.run.delivery.drafting import Drafts, copy, draft

        if "audio" not in take.files:
            return Drafts({})
        from_stems = form.stems and self.backend.plays_score and "abc" in take.files
        try:
            return draft(take, form, self._folder(), loop=is_loop(rubric) and self._is_labelled, from_stems=from_stems)
        except InputError as error:
            self.run.warn_of_delivery(f"The best take is delivered as it came. {error}")
            return copy(take.files, self._folder())

    def _verdicts(self, take: Take, sound: "Drafts", rubric: Rubric) -> dict[str, Verdict]:
        """An intro and its loop are judged as the two files that they were in the take."""
        if not sound.changes:
            return take.verdicts
        files = {**take.files, **sound.files, "audio": sound.files.get(LOOP, sound.files["audio"])}
        try:
            return self.panel.judge({role: files[role] for role in take.files}, rubric.items)
        except MiraError as error:
            self.run.warn_of_delivery(
                f"The delivered file could not be judged, so the verdicts are those of the take. {error}"
            )
            return take.verdicts

    def _keep_own_loop(self, take: Take, sound: "Drafts") -> None:
        from mira.run.delivery.drafting import carry_loop_points

        source, path = self.run.state.tree.origin(take).files.get("audio"), sound.files.get("audio")
        if source and path and self._is_labelled and not carry_loop_points(source, path):
            self.run.warn_of_delivery("The recording came with loop points, which a new length or MP3 cannot keep.")

    def _tag(self, sound: "Drafts", take: Take, rubric: Rubric, verdicts: Mapping[str, Verdict]) -> None:
        from mira.audio.tagging import write_tags
        from mira.run.delivery.describing import tags_for

        if not (sound.files and self._is_labelled):
            return
        try:
            score = read_file(take.files["abc"]) if "abc" in take.files else None
            tags = tags_for(self.run.state.started.brief, rubric, verdicts, score)
            for path in sound.files.values():
                write_tags(path, tags)
        except (InputError, ValueError) as error:
            self.run.warn_of_delivery(f"The delivered audio has no tags: {error}")

    def _copies(self, take: Take, roles: Iterable[str]) -> dict[str, Path]:
        return {role: Path(shutil.copyfile(take.files[role], self._folder() / take.files[role].name)) for role in roles}

    def _pages(self, take: Take, form: DeliveryOptions) -> dict[str, Path]:
        pages: dict[str, Path] = {}
        if score := take.files.get("abc"):
            try:
                pages |= engrave(score, self._folder())
                if form.pdf:
                    pages |= print_pages(score, self._folder())
            except InputError as error:
                self.run.warn_of_delivery(f"The best take could not be engraved. {error}")
        elif form.pdf:
            self.run.warn_of_delivery("There is no PDF, because the best take has no score.")
        return pages


def _without(take: Take, roles: Iterable[str]) -> Take:
    dropped = set(roles)
    return take.model_copy(update={"files": {role: path for role, path in take.files.items() if role not in dropped}})
