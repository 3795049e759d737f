"""The log of graph changes, and the nodes that its entries stand for."""

from dataclasses import dataclass

from recollect.graph import START, Change, Mark, PassageNode
from recollect.store.database import Connection, announce, rows, value

_ENTRY_SIZE = 250
_ENTRIES_PER_CHANGE = 64


@dataclass(frozen=True)
class _Entry:
    seq: int
    stamp: str
    passage_ids: list[int]


def append(connection: Connection, brain: int, passages: list[int]) -> None:
    """Note that these passages were added, changed or removed. Needs the Brain's lock."""
    connection.cursor().executemany(
        """
        WITH head AS (
            UPDATE brains SET graph_seq = graph_seq + 1 WHERE id = %s RETURNING id, graph_seq
        )
        INSERT INTO graph_log (brain_id, seq, passage_ids) SELECT id, graph_seq, %s FROM head
        """,
        [(brain, passages[i : i + _ENTRY_SIZE]) for i in range(0, len(passages), _ENTRY_SIZE)],
    )
    announce(connection, brain)


def heads(connection: Connection) -> dict[int, Mark]:
    """The newest entry of each Brain that has one."""
    query = """
        SELECT b.id, l.seq, l.stamp::text FROM brains b, LATERAL (
            SELECT * FROM graph_log WHERE brain_id = b.id AND seq = b.graph_seq OFFSET 0
        ) l
    """
    return {brain: Mark(seq, stamp) for brain, seq, stamp in connection.execute(query)}


def knows(connection: Connection, brain: int, mark: Mark) -> bool:
    """False for a graph that followed another history, as after a restore from backup."""
    query = "SELECT stamp::text FROM graph_log WHERE brain_id = %(brain)s AND seq = %(seq)s"
    return (
        mark == START or value(connection, query, {"brain": brain, "seq": mark.seq}) == mark.stamp
    )


def next_change(connection: Connection, brain: int, mark: Mark) -> Change | None:
    """The present state of the nodes that changed after `mark`, a bounded number at a time."""
    query = f"""
        SELECT seq, stamp::text, passage_ids FROM graph_log
        WHERE brain_id = %(brain)s AND seq > %(seq)s ORDER BY seq LIMIT {_ENTRIES_PER_CHANGE}
    """
    ids: set[int] = set()
    until = mark
    for entry in rows(connection, _Entry, query, {"brain": brain, "seq": mark.seq}):
        ids.update(entry.passage_ids)
        until = Mark(entry.seq, entry.stamp)
        if len(ids) >= _ENTRY_SIZE:
            break
    if until == mark:
        return None
    query = """
        SELECT p.id, p.scope_id AS scope, p.live, m.about, m.mentions FROM passages p, LATERAL (
            SELECT coalesce(array_agg(entity) FILTER (WHERE about), '{}') AS about,
                   coalesce(array_agg(entity) FILTER (WHERE NOT about), '{}') AS mentions
            FROM mentions WHERE brain_id = p.brain_id AND passage_id = p.id
        ) m
        WHERE p.brain_id = %(brain)s AND p.id = ANY(%(ids)s)
    """
    nodes = rows(connection, PassageNode, query, {"brain": brain, "ids": list(ids)})
    return Change(mark, until, nodes, removed=sorted(ids - {node.id for node in nodes}))
