"""The graph protocol on Neo4j and on NetworkX."""
