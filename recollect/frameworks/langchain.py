"""A LangChain retriever."""

from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables.config import run_in_executor
from pydantic import Field

from recollect.client.blocking import Client
from recollect.models.recall import Item

__all__ = ["RecollectRetriever"]

_CITED = {
    *("source_id", "key", "version", "title", "heading", "file", "line", "page", "scope", "kind"),
    *("author", "role", "thread", "occurred_at", "recorded_at", "tags", "metadata"),
    *("score", "confidence", "status", "newer"),
}


class RecollectRetriever(BaseRetriever):
    """Gives the items of a recall as documents, each with its citation and status as metadata."""

    client: Client
    k: int = Field(default=4, ge=1)
    options: dict[str, Any] = {}  # noqa: RUF012
    """Further arguments of `Client.recall`. Those of a call to `invoke` come before them."""

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return self._recall(query, options)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return await run_in_executor(None, self._recall, query, options)

    def _recall(self, query: str, given: dict[str, Any]) -> list[Document]:
        options = self.options | given
        # `invoke` hands on its own `verbose` too.
        options.pop("verbose", None)
        options.setdefault("limit", options.pop("k", self.k))
        return [_document(item) for item in self.client.recall(query, **options).items]


def _document(item: Item) -> Document:
    cited = item.model_dump(mode="json", include=_CITED, exclude_none=True)
    source = item.file or item.key or str(item.source_id)
    page_id = f"{item.source_id}:{item.version}:{item.start}"
    return Document(item.text, id=page_id, metadata={"source": source, **cited})
