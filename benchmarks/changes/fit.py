"""Fit the models of likely changes on the dev sets and the training cases, and cross-validate them.

Every feature comes from the product's own code. The held-out scores come from its whole recall,
rules included, run in this process under weights that were fitted without the question's fold.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import pools
from benchmarks.changes import examples, scoring, sets
from benchmarks.changes.examples import Example
from benchmarks.changes.scoring import Outcome
from benchmarks.changes.shapes import FOLDS, Stored
from benchmarks.changes.training import Labelled, fit_network, fit_shortlist
from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from benchmarks.sets import DataError
from recollect.client.endpoint import Json
from recollect.models.recall import ROUTES
from recollect.search.changes import comparing, finding
from recollect.search.changes.model import AT_RECALL, FILE, FOR_DRAFTS, ChangeModel
from recollect.search.changes.shortlisting import shortlist
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import Prepared
from recollect.services.recall.service import retrieve
from recollect_workers.projection import Projector

# What one pair counts for. Other people's text counts for most. The cases of `notes` were written
# to be hard, and alone they would teach that any two close notes are a change.
IMPORTANCE = {
    "longmemeval-dev": 2.5,
    "beam-dev": 3,
    "memora-dev": 1,
    "locomo-dev": 0.5,
    "ordinary-notes": 1.5,
    "young-ordinary-notes": 1.5,
    "notes": 0.6,
    "young-notes": 0.3,
    "directory": 0.6,
}
# LoCoMo has no labelled changes, and this many questions a conversation show enough of its talk.
_LOCOMO_QUESTIONS = 60
# The shortlist is fitted on every change and on this share of the other pairs.
_SAMPLED = 0.1


def fitted_folds(found: Sequence[Example], threshold: float) -> list[ChangeModel]:
    """Return a model without each fold, and then one that was fitted on all of them.

    The shortlist's few weights are fitted once, on all.
    """
    weights = fit_shortlist(_every_pair(found))
    pairs, folds = _shortlisted(found, weights)
    return [
        ChangeModel(
            weights,
            fit_network(Labelled(pairs.names, *(a[folds != fold] for a in pairs[1:]))),
            threshold,
        )
        for fold in range(FOLDS + 1)
    ]


def _every_pair(found: Sequence[Example]) -> Labelled:
    tables, labels, chance = [], [], np.random.default_rng(0)
    for one in (one for one in found if one.contenders.allowed.any()):
        features = comparing.closeness(one.contenders)
        table = np.stack([*features.values()], axis=-1)
        for old, new in np.argwhere(one.contenders.allowed).tolist():
            label, weight = one.label(old, new)
            if label or chance.random() < _SAMPLED:
                tables.append(table[old, new])
                labels.append((label, weight * IMPORTANCE[one.set] if label else 0.3))
    label, importance = np.array(labels, np.float32).T
    return Labelled([*features], np.array(tables, np.float32), label, importance)


def _shortlisted(
    found: Sequence[Example], weights: dict[str, float]
) -> tuple[Labelled, np.ndarray]:
    """Return the pairs that the product would read, and each one's fold."""
    rows, labels = [], []
    for one in (one for one in found if one.contenders.allowed.any()):
        contenders = one.contenders
        features = comparing.closeness(contenders)
        pairs = shortlist(features, contenders.allowed, contenders.order, weights)
        for pair, row in comparing.pair_rows(contenders, features, pairs).items():
            label, weight = one.label(*pair)
            rows.append(row)
            labels.append((label, weight * IMPORTANCE[one.set], one.fold))
    label, importance, folds = np.array(labels, np.float32).T
    table = np.array([[*row.values()] for row in rows], np.float32)
    return Labelled([*rows[0]], table, label, importance), folds


def held_out(runtime: Runtime, stored: Stored, models: Sequence[ChangeModel]) -> Iterator[Outcome]:
    """Answer each question under the model that has not seen it."""
    with examples.asking(runtime, stored.brain, rules=True) as ask:
        for question in stored.history.questions:
            with patch.object(finding, "AT_RECALL", models[stored.fold(question)]):
                prepared = Prepared(*ask(question.text, question.scope, ROUTES))
                items = retrieve(prepared, pools.LIMIT).items
            answer = [item.model_dump(mode="json") for item in items]
            yield Outcome(question, scoring.returned(answer, stored.names), stored.statuses)


def held_out_notes(found: Sequence[Example], models: Sequence[ChangeModel]) -> dict[str, Json]:
    """Score `may_replace`: how often it lists an outdated note, and how often a true one."""
    results = defaultdict[str, dict[str, list[bool]]](lambda: {"finds": [], "false alarms": []})
    for one in found:
        names = dict(zip([match.id for match in one.contenders.matches], one.names, strict=True))
        listed = {
            names[pair.old] for pair in comparing.likely_changes(one.contenders, models[one.fold])
        }
        if one.question.old:
            results[one.set]["finds"].append(bool(listed & one.question.old))
        else:
            results[one.set]["false alarms"].append(bool(listed))
    return {
        name: {measure: f"{sum(some)}/{len(some)}" for measure, some in measures.items()}
        for name, measures in results.items()
    }


def gathered(runtime: Runtime, written: Sequence[Stored]) -> tuple[list[Example], list[Example]]:
    """Return the examples for recall, and those for new notes."""
    asked, noted = list[Example](), list[Example]()
    for one in written:
        questions = one.history.questions
        if one.set == "locomo-dev":
            asked += examples.for_questions(runtime, one, questions[:_LOCOMO_QUESTIONS])
        else:
            asked += examples.for_questions(runtime, one, questions)
            noted += examples.for_notes(runtime, one, questions)
    return asked, noted


def as_json(models: dict[str, ChangeModel]) -> str:
    """Return the text of the weights file, with a line for each feature."""
    stored = {
        use: {
            "threshold": model.threshold,
            "shortlist": model.shortlist,
            "network": {
                "biases": model.network.biases.tolist(),
                "outputs": model.network.outputs.tolist(),
                "inputs": dict(
                    zip(model.network.names, model.network.inputs.tolist(), strict=True)
                ),
            },
        }
        for use, model in models.items()
    }
    text = json.dumps(stored, indent=2)
    return re.sub(r"\[[^\]]*\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.changes.fit", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the sets")
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    parser.add_argument("--out", type=Path, default=Path("reports/changes-fit"))
    arguments = parser.parse_args()
    try:
        loaded = {name: sets.load(name, arguments.data) for name in IMPORTANCE}
    except DataError as error:
        sys.exit(f"error: {error}")
    with scratch_server("networkx") as server, pools.runtime_beside(server) as runtime:
        written = [
            Stored.write(name, history, server.brain())
            for name, histories in loaded.items()
            for history in histories
        ]
        Projector(runtime).catch_up(3600)
        asked, noted = gathered(runtime, written)
        at_recall = fitted_folds(asked, AT_RECALL.threshold)
        for_drafts = fitted_folds(noted, FOR_DRAFTS.threshold)
        outcomes = defaultdict[str, list[Outcome]](list)
        for one in written:
            outcomes[one.set] += held_out(runtime, one, at_recall)
    recall = {name: scoring.score(some) for name, some in outcomes.items()}
    notes = held_out_notes(noted, for_drafts)
    print_table("held out", recall, scoring.COLUMNS)
    print_table("may_replace, held out", notes, ["finds", "false alarms"])
    write_report(arguments.out, {"folds": FOLDS, "recall": recall, "may_replace": notes})
    if arguments.write:
        Path(str(FILE)).write_text(as_json({"recall": at_recall[-1], "draft": for_drafts[-1]}))


if __name__ == "__main__":
    main()
