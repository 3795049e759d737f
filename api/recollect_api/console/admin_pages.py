"""Brains, their indexes and jobs, and the audit log."""

from contextlib import suppress

from fastapi import APIRouter, Response

from recollect.errors import InvalidInput, NotFound
from recollect.models.access import BrainRequest
from recollect.services import browsing, status
from recollect.services.admin import brains as admin
from recollect.services.admin.maintenance import run_maintenance
from recollect.services.erasure.receipts import read_receipt
from recollect.services.erasure.service import delete_brain
from recollect_api.console import paths
from recollect_api.console.forms import Fields, OnePage, parsed
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Admin, Core, Reader, Who, Writer

router = APIRouter()
_ADMIN = f"{paths.IN_BRAIN}/admin"


@router.get(paths.BRAINS)
def brains(runtime: Core, caller: Who, screen: Show, page: OnePage) -> Response:
    return screen.show("brains", page=admin.list_brains(runtime, caller, page))


@router.post(paths.BRAINS)
def create_brain(runtime: Core, caller: Who, screen: Show, fields: Fields) -> Response:
    made = admin.create_brain(runtime, caller, parsed(BrainRequest, fields).name)
    return screen.go(f"{paths.BRAINS}/{made.name}")


@router.get(_ADMIN)
def coverage(runtime: Core, access: Reader, screen: Show) -> Response:
    return screen.show("coverage", status=status.brain_status(runtime, access))


@router.get(f"{_ADMIN}/jobs")
def jobs(runtime: Core, access: Reader, screen: Show, page: OnePage) -> Response:
    return screen.show("jobs", page=status.list_jobs(runtime, access, page))


@router.post(f"{_ADMIN}/jobs")
def retry(runtime: Core, access: Writer, screen: Show) -> Response:
    retried = status.retry_jobs(runtime, access).retried
    return screen.go("admin/jobs", "retried" if retried else "none-failed")


@router.post(f"{_ADMIN}/maintenance")
def maintain(runtime: Core, access: Admin, screen: Show) -> Response:
    run_maintenance(runtime, access)
    return screen.go("admin", "maintenance")


@router.get(f"{_ADMIN}/audit")
def audit(runtime: Core, access: Admin, screen: Show, page: OnePage) -> Response:
    found = browsing.latest_events(runtime, access, page)
    receipts = set()
    for event in (row.event for row in found.items if row.event.action.endswith(".erased")):
        # An import brings the event without its receipt.
        with suppress(NotFound):
            receipts.add(read_receipt(runtime, access, event.ids[0]).id)
    return screen.show("audit", page=found, receipts=receipts, named=browsing.NAMED_IN_AN_EVENT)


@router.get(f"{_ADMIN}/agents")
def agents(runtime: Core, access: Reader, screen: Show) -> Response:
    return screen.show("agents", stores=browsing.agents(runtime, access))


@router.post(f"{_ADMIN}/delete")
def delete(runtime: Core, access: Admin, screen: Show, fields: Fields) -> Response:
    if fields.get("name") != access.brain.name:
        raise InvalidInput("type the Brain's name to delete it; nothing was changed")
    delete_brain(runtime, access)
    return screen.go(paths.BRAINS, "brain-deleted")
