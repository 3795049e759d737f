"""The shapes that the client takes and returns, for annotations. Their fields are the API's."""

from recollect.client.options import NewSource
from recollect.models.answers import AskResponse, Citation
from recollect.models.capture import Suggestion
from recollect.models.chat import ModelInfo
from recollect.models.claims import Claim, DecisionInfo, Dispute, History
from recollect.models.context import ContextPage, ContextResponse, OpenedPage
from recollect.models.entities import Entity, EntityDetail, Paths, Step
from recollect.models.erasure import Receipt, Tombstone
from recollect.models.extraction import ExtractorInfo
from recollect.models.recall import Diagnosis, Item, RecallResponse, SpanningResponse
from recollect.models.replacements import EarlierNote, Replacement
from recollect.models.sources import SavedNote, ScopeInfo, Source, SourceSummary, WriteResult
from recollect.models.status import BrainStatus, Settled

__all__ = [
    "AskResponse",
    "BrainStatus",
    "Citation",
    "Claim",
    "ContextPage",
    "ContextResponse",
    "DecisionInfo",
    "Diagnosis",
    "Dispute",
    "EarlierNote",
    "Entity",
    "EntityDetail",
    "ExtractorInfo",
    "History",
    "Item",
    "ModelInfo",
    "NewSource",
    "OpenedPage",
    "Paths",
    "RecallResponse",
    "Receipt",
    "Replacement",
    "SavedNote",
    "ScopeInfo",
    "Settled",
    "Source",
    "SourceSummary",
    "SpanningResponse",
    "Step",
    "Suggestion",
    "Tombstone",
    "WriteResult",
]
