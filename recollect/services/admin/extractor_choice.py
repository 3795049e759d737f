"""Choosing a Brain's extractor, and following the installed version of it."""

from contextlib import suppress

from recollect.errors import InvalidInput, NotFound, Unavailable
from recollect.extraction import model
from recollect.extraction.extractor import name_in
from recollect.models.extraction import ExtractorChoice, ExtractorInfo
from recollect.services.access import Access
from recollect.services.admin.model_choice import give_consent
from recollect.services.process.runtime import Runtime
from recollect.store import audit, brains, reading
from recollect.store.eligibility import Visible
from recollect.store.wall import EVERY_BRAIN


def follow_installed_versions(runtime: Runtime) -> None:
    """Have each Brain read again whose extractor is installed here in another version."""
    with runtime.database.connection(EVERY_BRAIN) as connection:
        in_use = brains.by_extractor(connection)
    for used, brain_ids in in_use.items():
        try:
            installed = runtime.extractors.named(name_in(used)).id
        except Unavailable:
            continue  # Its jobs wait, and say why.
        for brain_id in brain_ids if installed != used else ():
            with suppress(NotFound), runtime.database.transaction(brain_id) as connection:
                if brains.lock(connection, brain_id).extractor == used:
                    reading.switch_extractor(connection, brain_id, installed)


def choose_extractor(runtime: Runtime, access: Access, choice: ExtractorChoice) -> ExtractorInfo:
    """Switch a Brain's extractor, and queue its text to be read again."""
    access.require_whole_brain("choosing the extractor")
    chosen, brain = runtime.extractors.chosen(choice.name).id, access.brain.id
    if choice.name == model.NAME:
        if reason := runtime.chat.why_off(access.brain, "extraction"):
            raise InvalidInput(reason, code="no_model")
        return describe_extractor(runtime, access)
    with runtime.database.transaction(brain) as connection:
        access = access.locked(connection)
        if access.brain.extractor != chosen:
            give_consent(connection, access, {*access.brain.consents} - {"extraction"})
            reading.switch_extractor(connection, brain, chosen)
            audit.record(connection, brain, access.member, "extractor.changed")
    return describe_extractor(runtime, access)


def describe_extractor(runtime: Runtime, access: Access) -> ExtractorInfo:
    access.require_whole_brain("reading the extractor's state")
    with runtime.database.connection(access.brain.id) as connection:
        progress = reading.progress(connection, Visible(access.brain.id))
        brain = brains.by_id(connection, access.brain.id) or access.brain
    return ExtractorInfo(
        **progress.model_dump(),
        installed=runtime.extractors.installed(),
        problem=runtime.extractor_problem(brain),
    )
