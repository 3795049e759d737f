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


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RECOLLECT_", env_ignore_empty=True)

    graph: Literal["networkx", "neo4j"] = "networkx"
    database_url: SecretStr | None = None
    migration_url: SecretStr | None = None
    database_connections: int = Field(default=20, ge=8)
    neo4j_url: SecretStr | None = None
    embedder: str = "default"
    query_prefix: str | None = None
    passage_prefix: str | None = None
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    rerank_seconds: PositiveFloat = 2
    provider_url: str | None = Field(default=None, pattern=r"^https?://[^\s?#]+$")
    provider_key: SecretStr | None = None
    provider_model: str | None = None
    provider_dimensions: PositiveInt | None = None
    provider_concurrency: PositiveInt = Field(default=4, le=64)
    model_dir: Path | None = None
    tagger_dir: Path | None = None
    journal_dir: Path | None = None
    job_attempts: PositiveInt = Field(default=5, le=20)
    stuck_after_s: PositiveFloat = 60
    metrics_key: SecretStr | None = None
    console_url: str | None = None
    """Where browsers reach the console, such as `https://memory.example.com`. Without it, the
    console answers only to `localhost` and IP addresses."""
    log_level: Literal["info", "warning", "error"] = "info"

    max_source_bytes: PositiveInt = 10 * MIB
    max_request_bytes: PositiveInt = 32 * MIB
    max_request_values: PositiveInt = 250_000
    max_import_bytes: PositiveInt = 4096 * MIB
    max_request_sources: PositiveInt = 1000
    max_metadata_bytes: PositiveInt = 16 * 1024
    max_metadata_depth: PositiveInt = Field(default=8, le=64)
    max_query_chars: PositiveInt = 8000
    max_recall_limit: PositiveInt = 100
    max_requests_per_second: PositiveInt = 500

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
