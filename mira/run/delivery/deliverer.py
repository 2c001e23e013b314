"""One run's deliveries: the full piece, its stems and layers, other formats, and cuts."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mira._support.storage import writing
from mira.core.backend import BackendInfo
from mira.core.editor import Editor
from mira.core.errors import GenerationFailed, InputError, MiraError
from mira.core.options import DeliveryOptions
from mira.core.roles import INTRO, LOOP, is_part, is_stem
from mira.core.rubric import Rubric
from mira.core.settings import Settings
from mira.core.take import Take
from mira.core.verdict import Verdict
from mira.core.wishes import Wishes
from mira.run.delivery.checking import cut_name, judge_deliveries
from mira.run.delivery.cuts import cut_rubric, make_cut
from mira.run.delivery.form import form_for, is_loop, other_forms
from mira.run.delivery.pages import engrave, print_pages
from mira.run.delivery.placing import NAME, Shelf
from mira.run.events import Delivery, Finished, NamedDelivery
from mira.run.open_run import SCRATCH, Run
from mira.score.abc import read_file
from mira.verifiers.panel import Panel

_LOUDNESS_MISSED_LU = 0.5


def deliver(run: Run, take: Take, panel: Panel, editors: Sequence[Editor], backend: BackendInfo) -> Finished:
    """Write the `best*` files, and say how the run ends. Audio that had to be changed is judged afresh."""
    state = run.state
    rubric, earlier = state.tree.plan.rubric, state.delivered
    form = form_for(rubric, state.chosen_form)
    with writing(state.folder), tempfile.TemporaryDirectory(prefix=SCRATCH, dir=state.folder) as scratch:
        shelf = Shelf(run)
        deliverer = _Deliverer(run, panel, backend, shelf, Path(scratch))
        full, parts, changes = deliverer.piece(take, rubric, form, NAME, with_pages=True)
        further = [*parts, *deliverer.other_formats(take, rubric, form), *deliverer.cuts(take, rubric, form, editors)]
        if earlier and earlier.best != take.id:
            shelf.clear(keeping=(path for each in (full, *further) for path in each.files.values()))
    of_files = judge_deliveries(rubric, [full, *further], state.folder)
    verdicts, edits = full.verdicts | of_files, (*state.tree.changes(take), *changes)
    passed = Wishes.of(rubric, verdicts).verified and all(v.passed is not False for v in verdicts.values())
    return Finished(
        status="passed" if passed else "unmet",
        best=take.id,
        files=full.files,
        delivery=Delivery(edits=edits, verdicts=verdicts) if edits or of_files else None,
        further=tuple(further),
    )


@dataclass(frozen=True)
class _Deliverer:
    run: Run
    panel: Panel
    backend: BackendInfo
    shelf: Shelf
    scratch: Path

    def piece(
        self, take: Take, rubric: Rubric, form: DeliveryOptions, name: str, *, with_pages: bool = False
    ) -> tuple[NamedDelivery, list[NamedDelivery], Sequence[str]]:
        """A take under `name`, its stems and layers, and what its audio underwent."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        drafts, changes = self._sound(take, rubric, form, folder) if "audio" in take.files else ({}, ())
        verdicts = self._judged_again(take, drafts, rubric) if changes else take.verdicts
        self._tag(drafts, take, rubric, verdicts)
        for number, (role, path) in enumerate(take.files.items()):
            if role not in drafts and (with_pages or role in ("abc", "midi")):
                drafts[role] = Path(shutil.copyfile(path, folder / f"copy{number}{path.suffix}"))
        if with_pages and "abc" in drafts:
            try:
                drafts |= engrave(drafts["abc"], folder)
                if form.pdf:
                    drafts |= print_pages(drafts["abc"], folder)
            except InputError as error:
                self.run.warn(f"The best take could not be engraved. {error}")
        elif with_pages and form.pdf:
            self.run.warn("There is no PDF, because the best take has no score.")
        files = self.shelf.place(drafts, name)
        parts = [NamedDelivery(name=role, files={"audio": files.pop(role)}) for role in list(files) if is_part(role)]
        return NamedDelivery(name="full", files=files, verdicts=verdicts), parts, changes

    def other_formats(self, take: Take, rubric: Rubric, form: DeliveryOptions) -> Iterator[NamedDelivery]:
        mix = take.model_copy(
            update={"files": {role: take.files[role] for role in ("audio", INTRO) if role in take.files}}
        )
        for other in other_forms(rubric, form) if mix.files else ():
            yield NamedDelivery(name=other.format, files=self.piece(mix, rubric, other, NAME)[0].files)

    def cuts(
        self, take: Take, rubric: Rubric, form: DeliveryOptions, editors: Sequence[Editor]
    ) -> Iterator[NamedDelivery]:
        whole = take.model_copy(
            update={"files": {role: path for role, path in take.files.items() if not is_stem(role) and role != INTRO}}
        )
        for seconds in form.cuts:
            name, asked = cut_name(seconds), cut_rubric(rubric, seconds)
            try:
                cut = make_cut(whole, asked, editors, self.panel, self.scratch)
            except GenerationFailed as error:
                self.run.warn(f"There is no {seconds:g}-second version: {error}")
                continue
            delivery = self.piece(cut, asked, form.model_copy(update={"stems": False}), f"{NAME}-{name}")[0]
            for item in asked.items:
                if (verdict := delivery.verdicts[item.id]).passed is False:
                    self.run.warn(f'The {seconds:g}-second version misses "{item.text}": {verdict.evidence}.')
            yield delivery.model_copy(update={"name": name})

    def _sound(
        self, take: Take, rubric: Rubric, form: DeliveryOptions, folder: Path
    ) -> tuple[dict[str, Path], Sequence[str]]:
        from mira import audio
        from mira.run.delivery import sound as sounds
        from mira.score.stems import play_stems

        loop = is_loop(rubric) and self.run.state.started.options.preset.tags
        plays_stems = form.stems and self.backend.plays_score and "abc" in take.files
        if sounds.is_in_form(take.files, form) and not plays_stems:
            return sounds.copy(take.files, folder, loop=loop), ()
        try:
            sound = sounds.Sound.read(take.files, loop=loop)
            if plays_stems:
                score, soundfont = read_file(take.files["abc"]), Settings.load().soundfont
                sound = sound.from_parts(play_stems(score, take.controls, soundfont, seconds=sound.mix.seconds))
            sound = sound.in_form(form)
            files = sound.write(folder, form)
        except InputError as error:
            self.run.warn(f"The best take is delivered as it came. {error}")
            return sounds.copy(take.files, folder, loop=False), ()
        heard = None if form.loudness is None else audio.loudness_lufs(sound.mix)
        if heard is not None and form.loudness is not None and abs(heard - form.loudness) > _LOUDNESS_MISSED_LU:
            self.run.warn(f"{form.loudness:g} LUFS is out of reach without distortion, so it is {heard:.1f} LUFS.")
        return files, (*_conversions(take, form, plays_stems=plays_stems), *sound.changes)

    def _judged_again(self, take: Take, drafts: Mapping[str, Path], rubric: Rubric) -> dict[str, Verdict]:
        """An intro and its loop are judged as the two files that they were in the take."""
        files = {**take.files, **drafts, "audio": drafts.get(LOOP, drafts["audio"])}
        try:
            return self.panel.judge({role: files[role] for role in take.files}, rubric.items)
        except MiraError as error:
            self.run.warn(f"The delivered file could not be judged, so the verdicts are those of the take. {error}")
            return take.verdicts

    def _tag(self, drafts: Mapping[str, Path], take: Take, rubric: Rubric, verdicts: Mapping[str, Verdict]) -> None:
        from mira.audio.tagging import write_tags
        from mira.run.delivery.describing import tags_for

        started = self.run.state.started
        if not (drafts and started.options.preset.tags):
            return
        try:
            score = read_file(take.files["abc"]) if "abc" in take.files else None
            for path in drafts.values():
                write_tags(path, tags_for(started.brief, rubric, verdicts, score))
        except (InputError, ValueError) as error:
            self.run.warn(f"The delivered audio has no tags: {error}")


def _conversions(take: Take, form: DeliveryOptions, *, plays_stems: bool) -> Iterator[str]:
    if plays_stems:
        yield "mixed from its stems"
    if INTRO in take.files:
        yield "joined to its intro, with loop points"
    if (source := take.files["audio"].suffix[1:]) != form.format:
        yield f"converted from {source} to {form.format}"
    if form.bits:
        yield f"written at {form.bits} bits"
