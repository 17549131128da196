"""Labels in plain words."""

from collections.abc import Iterable, Mapping

# Ó Séaghdha's relations. None says which word has which role.
OSEAGHDHA = {
    "be": "one is the other, is made of it, or is like it",
    "have": "one owns or has the other, or is a part or group of it",
    "in": "one is the place or time of the other",
    "actor": "one is a person or body that acts on or takes part in the other",
    "inst": "one is a thing that is used for or involved in the other",
    "about": "one is the topic of the other, or a price or charge for it",
}
# Tratz's coarse relations.
TRATZ = {
    "attribute": "the modifier gives a property or kind of the head",
    "causal": "the modifier causes, provides or does the head",
    "cause": "the modifier is the one who experiences the head",
    "complement": "the head is an aspect or relation of the modifier",
    "containment": "one contains, makes up or measures the other",
    "loc_part_whole": "the modifier is the place of the head, or the whole that it is part of",
    "objective": "the modifier is what the head acts on",
    "other": "a name, a fixed expression or some other relation",
    "owner_emp_use": "the modifier owns, employs or uses the head",
    "purpose": "the modifier is what the head is for",
    "time": "one is the time of the other",
    "topical": "the modifier is the topic of the head",
}


def glosses_for(labels: Iterable[str], own: Mapping[str, str] | None = None) -> list[str | None]:
    """The user's `own` glosses, else those of a known inventory that holds every label."""
    keys = [label.casefold() for label in labels]
    given = {label.casefold(): gloss for label, gloss in (own or {}).items()}
    # A directed label, such as HAVE1, has the gloss of its relation.
    stems = [key.rstrip("12") for key in keys]
    known = next((i for i in (OSEAGHDHA, TRATZ) if i.keys() >= set(stems)), {})
    return [given.get(key, known.get(stem)) for key, stem in zip(keys, stems, strict=True)]
