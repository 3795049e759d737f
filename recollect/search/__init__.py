"""The stages of a recall, each of which takes values and returns values.

    fetching    runs the exact, lexical and semantic routes, and measures what they find
    linking     adds the turns around the best hits, and what the graph ties to them
    ranking     scores every candidate, alone and in pairs (pure)
    extending   follows the best pair on to a third and a fourth passage
    selecting   keeps the best candidates that some route leads to (pure)
    rendering   cites them, and fits them into a block for a prompt (pure)

`recollect.services.recall.service` calls them in this order. A stage that reads a store takes
`Indexes` as its first argument. The other modules are the parts that the stages are made of.
"""
