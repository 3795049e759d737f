"""All Cypher. Every node carries `brain`: the installation's id and the Brain's, joined."""

from recollect.models.graph import LONGEST_SUCCESSION

# Without the constraints, concurrent MERGEs would make duplicate nodes.
SCHEMA = (
    "CREATE CONSTRAINT recollect_mark IF NOT EXISTS FOR (n:Mark) REQUIRE n.brain IS UNIQUE",
    "CREATE CONSTRAINT recollect_passage IF NOT EXISTS"
    " FOR (n:Passage) REQUIRE (n.brain, n.id) IS UNIQUE",
    "CREATE CONSTRAINT recollect_entity IF NOT EXISTS"
    " FOR (n:Entity) REQUIRE (n.brain, n.id) IS UNIQUE",
    "CREATE CONSTRAINT recollect_claim IF NOT EXISTS"
    " FOR (n:Claim) REQUIRE (n.brain, n.id) IS UNIQUE",
    "CREATE INDEX recollect_claim_brain IF NOT EXISTS FOR (n:Claim) ON (n.brain)",
    "CREATE INDEX recollect_passage_brain IF NOT EXISTS FOR (n:Passage) ON (n.brain)",
    "CREATE INDEX recollect_entity_brain IF NOT EXISTS FOR (n:Entity) ON (n.brain)",
    "CALL db.awaitIndexes(60)",
)

_VISIBLE = "($history OR p.live) AND ($scopes IS NULL OR p.scope IN $scopes)"


def _seek(node: str, label: str, id_: str) -> str:
    # The hint holds for plans that were cached while the store was still empty.
    return (
        f"MATCH ({node}:{label} {{brain: $brain, id: {id_}}})"
        f" USING INDEX SEEK {node}:{label}(brain, id)"
    )


def _add_missing(label: str) -> str:
    return f"""
        UNWIND $ids AS id OPTIONAL {_seek("n", label, "id")}
        WITH id, n WHERE n IS NULL
        CREATE (:{label} {{brain: $brain, id: id}})
    """


def _unless_hub(relation: str, name: str) -> str:
    return f"""
        CALL (e) {{
            MATCH (e)<-[:{relation}]-(p) WHERE {_VISIBLE}
            WITH p.id AS id LIMIT $past_hub
            WITH collect(id) AS ids
            RETURN CASE WHEN size(ids) < $past_hub THEN ids END AS {name}
        }}
    """


PING = "RETURN 1"

MARK = "MATCH (m:Mark {brain: $brain}) RETURN m.seq AS seq, m.stamp AS stamp"

MARKS = """
    MATCH (m:Mark) WHERE m.brain STARTS WITH $prefix AND m.seq <> 0
    RETURN m.brain AS brain, m.seq AS seq, m.stamp AS stamp
"""

# Writing a property takes the node's lock, which serialises the writers of one Brain.
LOCK_MARK = """
    MERGE (m:Mark {brain: $brain}) ON CREATE SET m.seq = 0, m.stamp = ''
    SET m.locked = true REMOVE m.locked
    RETURN m.seq AS seq, m.stamp AS stamp
"""

SET_MARK = "MATCH (m:Mark {brain: $brain}) SET m.seq = $seq, m.stamp = $stamp"

DELETE_THE_REST = """
    CALL () {
        MATCH (n:Mark {brain: $brain}) RETURN n
        UNION MATCH (n:Claim {brain: $brain}) RETURN n
        UNION MATCH (n:Entity {brain: $brain}) RETURN n
    }
    DETACH DELETE n
"""

STORED_PASSAGES = f"""
    UNWIND $ids AS id {_seek("p", "Passage", "id")}
    RETURN p.id AS id, p.scope AS scope, p.live AS live,
        [(p)-[:ABOUT]->(e) | e.id] AS about, [(p)-[:MENTIONS]->(e) | e.id] AS mentions,
        [(p)--(c:Claim) | c.id] AS claims
"""

REMOVE_PASSAGES = f"""
    UNWIND $ids AS id {_seek("p", "Passage", "id")}
    OPTIONAL MATCH (p)--(e)
    WITH collect(DISTINCT p) AS passages, collect(DISTINCT e) AS entities
    FOREACH (p IN passages | DETACH DELETE p)
    WITH entities UNWIND entities AS e
    WITH e WHERE NOT EXISTS {{ (e)--() }}
    DELETE e
"""

ADD_ENTITIES = _add_missing("Entity")

ADD_CLAIMS = _add_missing("Claim")

UNLINK_CLAIMS = f"""
    UNWIND $ids AS id {_seek("c", "Claim", "id")}
    OPTIONAL MATCH (c)-[edge:SUPERSEDES|CONTRADICTS]->(other)
    DELETE edge
    WITH collect(c) + collect(other) AS claims UNWIND claims AS c
    WITH DISTINCT c WHERE NOT EXISTS {{ (c)--() }}
    DELETE c
"""

LINK_CLAIMS = f"""
    UNWIND $claims AS row {_seek("c", "Claim", "row.id")}
    CALL (c, row) {{
        UNWIND row.supersedes AS id {_seek("o", "Claim", "id")} CREATE (c)-[:SUPERSEDES]->(o)
    }}
    CALL (c, row) {{
        UNWIND row.contradicts AS id {_seek("o", "Claim", "id")} CREATE (c)-[:CONTRADICTS]->(o)
    }}
"""

ADD_PASSAGES = f"""
    UNWIND $passages AS row
    CREATE (p:Passage {{brain: $brain, id: row.id, scope: row.scope, live: row.live}})
    WITH p, row
    CALL (p, row) {{
        UNWIND row.about AS id {_seek("e", "Entity", "id")} CREATE (p)-[:ABOUT]->(e)
    }}
    CALL (p, row) {{
        UNWIND row.mentions AS id {_seek("e", "Entity", "id")} CREATE (p)-[:MENTIONS]->(e)
    }}
    CALL (p, row) {{
        UNWIND row.claims AS id {_seek("c", "Claim", "id")} CREATE (c)-[:SUPPORTED_BY]->(p)
    }}
"""

SOME_PASSAGES = "MATCH (p:Passage {brain: $brain}) RETURN p.id AS id LIMIT 1000"

# The hints fix the plan, so planning it again as the store grows would only stall a recall.
AROUND = f"""
    CYPHER replan=skip
    CALL () {{
        UNWIND $entities AS id {_seek("e", "Entity", "id")}
        {_unless_hub("ABOUT", "about")}
        {_unless_hub("MENTIONS", "mentions")}
        WITH * WHERE size(about) > 0 OR size(mentions) > 0
        RETURN collect([e.id, about, mentions]) AS around
    }}
    OPTIONAL MATCH (m:Mark {{brain: $brain}})
    RETURN around, m.seq AS seq, m.stamp AS stamp
"""

SUCCESSORS = f"""
    CYPHER replan=skip
    UNWIND $claims AS id {_seek("c", "Claim", "id")}
    CALL (c) {{
        MATCH (c)<-[:SUPERSEDES*1..{LONGEST_SUCCESSION}]-(rival) WITH DISTINCT c, rival
        WHERE rival <> c RETURN rival, 'superseded_by' AS relation
        UNION
        MATCH (c)-[:CONTRADICTS]-(rival) RETURN rival, 'disputed_by' AS relation
    }}
    MATCH (rival)-[:SUPPORTED_BY]->(p) WHERE {_VISIBLE}
    RETURN DISTINCT id, p.id, relation
"""

HOLDS = f"""
    RETURN COUNT {{ UNWIND $passages AS id {_seek("p", "Passage", "id")} RETURN p }}
         + COUNT {{ UNWIND $claims AS id {_seek("c", "Claim", "id")} RETURN c }}
"""

SIZE = f"""
    RETURN COUNT {{ MATCH (p:Passage {{brain: $brain}}) WHERE {_VISIBLE} }} AS passages,
           COUNT {{ MATCH (e:Entity {{brain: $brain}}) }} AS entities,
           COUNT {{ MATCH (c:Claim {{brain: $brain}}) }} AS claims
"""

SET_PASSWORD = "ALTER CURRENT USER SET PASSWORD FROM $old TO $new"
