"""The server's settings, each read from the environment as RECOLLECT_<NAME>."""

from pathlib import Path
from typing import Literal, Self

from pydantic import (
    Field,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from recollect.errors import SetupError

MIB = 1024 * 1024
# Every command reads these, and does so without the time that importing this module takes.
OTHER_VARIABLES = {
    "home": "Local data. On Linux it is `~/.local/share/recollect` by default.",
    "owner_key": "The owner's key, if not one generated into the home. Make it long and random.",
    "url": "The server that a client uses, if not the home's.",
    "key": "The key that a client uses, if not the owner's.",
    "capture": "With `off` in an agent's environment, its hooks store nothing of the conversation.",
    "hook_seconds": "The deadline of an agent's hook, 3 by default.",
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="RECOLLECT_", env_ignore_empty=True, use_attribute_docstrings=True
    )

    graph: Literal["networkx", "neo4j"] = "networkx"
    """Where the graph is kept: `networkx`, in memory, or `neo4j`."""
    database_url: SecretStr | None = None
    """A Postgres of your own. Without it, a local one is started."""
    migration_url: SecretStr | None = None
    """The same database, as a role that may change its schema."""
    database_connections: int = Field(default=20, ge=8)
    """What one process opens for requests and jobs; at least 8."""
    pool_mode: Literal["auto", "session", "transaction"] = "auto"
    """`session` if a pooler or proxy before Postgres keeps sessions, which is quicker. By default
    one is taken to be in `transaction` mode."""
    cache_bytes: PositiveInt = 1536 * MIB
    """The most that an API process keeps of vectors, terms and titles. The default holds a million
    passages, and a Brain that does not fit is searched far more slowly."""
    neo4j_url: SecretStr | None = None
    """A Neo4j of your own. It implies `RECOLLECT_GRAPH=neo4j`."""
    embedder: str = "default"
    """Or `multilingual`, or a sentence-transformers model by hub name or folder."""
    query_prefix: str | None = None
    """What that model or the provider's expects before a query, if not its usual prefix."""
    passage_prefix: str | None = None
    """What it expects before a passage."""
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """The cross-encoder of `effort: deep`."""
    rerank_seconds: PositiveFloat = 2
    """The reranker's deadline."""
    provider_url: str | None = None
    """An OpenAI-compatible embedding API that Brains may turn on."""
    provider_key: SecretStr | None = None
    """The provider's key."""
    provider_model: str | None = None
    """The provider's model."""
    provider_dimensions: PositiveInt | None = None
    """For models that can shorten their vectors."""
    provider_concurrency: PositiveInt = Field(default=4, le=64)
    """Calls at once in each process, for embeddings and again for chat."""
    chat_model: str | None = None
    """A chat model that Brains may turn on, for `ask` and for reading claims."""
    chat_url: str | None = None
    """Its OpenAI-compatible API, if not the provider's."""
    chat_key: SecretStr | None = None
    """Its key. The provider's is used only if the URL is the provider's too."""
    chat_max_tokens: int = Field(default=2000, ge=16, le=100_000)
    """The longest answer, with any reasoning before it."""
    chat_seconds: float = Field(default=120, gt=0, le=3600)
    """The deadline of a call to the chat model."""
    model_dir: Path | None = None
    """A copy of `Xenova/all-MiniLM-L6-v2`, with `tokenizer.json` and `onnx/model_quantized.onnx`,
    in place of a download."""
    tagger_dir: Path | None = None
    """A copy of spaCy's `en_core_web_sm` 3.8, in place of a download: the folder that holds
    `config.cfg`."""
    journal_dir: Path | None = None
    """The erasure journal, if not `journal` in the home. Processes that share a database must share
    it."""
    job_attempts: PositiveInt = Field(default=5, le=20)
    """Tries before a job counts as failed."""
    stuck_seconds: PositiveFloat = 60
    """For how long due jobs may go untaken before readiness is degraded."""
    metrics_key: SecretStr | None = None
    """A key that can read `/metrics` and nothing else."""
    console_url: str | None = None
    """Where browsers reach the console, such as `https://memory.example.com`. Without it, the
    console answers only to `localhost` and IP addresses."""
    log_level: Literal["info", "warning", "error"] = "info"
    """Or `warning`, as in the background, or `error`. `info` logs each request."""

    max_source_bytes: PositiveInt = 10 * MIB
    """A source's text."""
    max_request_bytes: PositiveInt = 32 * MIB
    """A request's body."""
    max_request_values: PositiveInt = 250_000
    """The JSON values in a request, which bounds the memory that parsing takes."""
    max_import_bytes: PositiveInt = 4096 * MIB
    """An import. One line of it may be as large as a request."""
    max_request_sources: PositiveInt = 1000
    """Sources in a request."""
    max_metadata_bytes: PositiveInt = 16 * 1024
    """A source's metadata."""
    max_metadata_depth: PositiveInt = Field(default=8, le=64)
    """Levels of nesting in metadata."""
    max_query_chars: PositiveInt = 8000
    """A query's length."""
    max_recall_limit: PositiveInt = 100
    """A recall's `limit`."""
    max_requests_per_second: PositiveInt = 500
    """For each key, in each API process."""

    @model_validator(mode="after")
    def _url_implies_neo4j(self) -> Self:
        if self.neo4j_url and "graph" not in self.model_fields_set:
            self.graph = "neo4j"
        return self

    @field_validator("console_url")
    @classmethod
    def _is_an_origin(cls, url: str | None) -> str | None:
        """Written as a browser writes it in an `Origin` header."""
        if url is None:
            return None
        parsed = HttpUrl(url) if url.startswith(("http://", "https://")) else None
        if not parsed or parsed.path != "/" or parsed.username or parsed.query or parsed.fragment:
            raise ValueError("must be a scheme and a host with no path, like https://a.example")
        return str(parsed).removesuffix("/")

    @field_validator("provider_url", "chat_url")
    @classmethod
    def _is_an_api(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if "#" in url or len(url.split()) > 1 or not url.startswith(("http://", "https://")):
            raise ValueError("must be an http or https URL, like https://api.openai.com/v1")
        HttpUrl(url)
        return url.strip()

    @field_validator("provider_key", "chat_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        """A key that was pasted, or read from a file, often ends in a line break."""
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("must be printable ASCII")
        return SecretStr(text) if text else None

    @field_validator("chat_url")
    @classmethod
    def _needs_a_model(cls, url: str | None, info: ValidationInfo) -> str | None:
        if url and not info.data.get("chat_model"):
            raise ValueError("needs RECOLLECT_CHAT_MODEL")
        return url

    @field_validator("migration_url")
    @classmethod
    def _needs_database_url(cls, url: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if url and not info.data.get("database_url"):
            raise ValueError("needs RECOLLECT_DATABASE_URL, with the role that serves requests")
        return url


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise SetupError(f"RECOLLECT_{str(first['loc'][0]).upper()}: {first['msg']}") from None
