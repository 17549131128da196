"""What each parser's labels mean.

The schemes share one table, and the rewrites tell their structures apart by word class. So no file
depends on a guess at its scheme, and a corpus may mix them.
"""

from collections.abc import Iterable
from enum import IntEnum


class Role(IntEnum):
    IGNORED = 0
    SUBJECT = 1
    PASSIVE_SUBJECT = 2
    AGENT = 3  # from here to APPOSITION, the roles give an arc as they stand
    OBJECT = 4
    INDIRECT_OBJECT = 5
    MODIFIER = 6  # a prepositional phrase too
    NOMINAL = 7  # without a preposition, a modifier before its head and a genitive after it
    POSSESSOR = 8
    APPOSITION = 9
    CONJUNCT = 10  # links conjuncts to each other, or to a conjunction that heads them
    PREDICATE = 11
    PREPOSITION_OBJECT = 12
    CASE = 13  # a preposition that depends on its noun
    FIXED = 14  # a later word of a complex preposition
    AUXILIARY = 15
    PASSIVE_AUXILIARY = 16
    VERB_CHAIN = 17  # a verb that depends on its auxiliary
    RELATIVE_CLAUSE = 18
    # These are replaced before the rewrites.
    ATTRIBUTE = 19  # a modifier, a possessor or an apposition, under one label
    SECOND_OBJECT = 20
    NAME_PART = 21  # a later word of a name that its first word heads
    MARKER = 22  # the word that opens a clause


# The labels of Role.IGNORED are listed only to help name a corpus's scheme.
SCHEMES: dict[str, dict[Role, str]] = {
    "UD": {
        Role.SUBJECT: "nsubj",
        Role.PASSIVE_SUBJECT: "nsubj:pass",
        Role.AGENT: "obl:agent nmod:agent",
        Role.OBJECT: "obj",
        Role.INDIRECT_OBJECT: "iobj obl:arg",
        Role.MODIFIER: "amod compound advmod acl obl nmod:tmod nmod:npmod nmod:unmarked nmod:desc",
        Role.NOMINAL: "nmod",
        Role.POSSESSOR: "nmod:poss",
        Role.APPOSITION: "appos",
        Role.CONJUNCT: "conj",
        Role.PREDICATE: "xcomp",
        Role.CASE: "case",
        Role.FIXED: "fixed mwe",
        Role.AUXILIARY: "aux",
        Role.PASSIVE_AUXILIARY: "aux:pass",
        Role.RELATIVE_CLAUSE: "acl:relcl",
        Role.NAME_PART: "flat name",
        Role.MARKER: "mark",
        Role.IGNORED: "root det punct cc cop compound:prt nsubj:outer flat:foreign",
    },
    "spaCy English": {
        Role.SUBJECT: "nsubj",
        Role.PASSIVE_SUBJECT: "nsubjpass",
        Role.AGENT: "agent",
        Role.OBJECT: "dobj",
        Role.INDIRECT_OBJECT: "dative",
        Role.MODIFIER: "amod compound advmod acl prep npadvmod",
        Role.NOMINAL: "nmod",
        Role.POSSESSOR: "poss",
        Role.APPOSITION: "appos",
        Role.CONJUNCT: "conj",
        Role.PREDICATE: "attr acomp oprd",
        Role.PREPOSITION_OBJECT: "pobj",
        Role.FIXED: "pcomp",
        Role.AUXILIARY: "aux",
        Role.PASSIVE_AUXILIARY: "auxpass",
        Role.RELATIVE_CLAUSE: "relcl",
        Role.MARKER: "mark",
        Role.IGNORED: "ROOT det punct cc prt",
    },
    "TIGER": {
        Role.SUBJECT: "sb",
        Role.AGENT: "sbp",
        Role.OBJECT: "oa oa2 og",
        Role.INDIRECT_OBJECT: "da",
        Role.MODIFIER: "mo mnr op pg cvc pnc",
        Role.ATTRIBUTE: "nk",
        Role.CASE: "cm",
        Role.POSSESSOR: "ag",
        Role.APPOSITION: "app",
        Role.CONJUNCT: "cd cj",
        Role.PREDICATE: "pd",
        Role.VERB_CHAIN: "oc",
        Role.RELATIVE_CLAUSE: "rc",
        Role.IGNORED: "ROOT punct cp svp",
    },
    "Malt": {
        Role.SUBJECT: "SBJ",
        Role.AGENT: "LGS",
        Role.OBJECT: "OBJ",
        Role.INDIRECT_OBJECT: "IOBJ",
        Role.MODIFIER: "AMOD ADV TMP LOC DIR MNR PRP",
        Role.ATTRIBUTE: "NMOD",
        Role.CONJUNCT: "COORD",
        Role.PREDICATE: "PRD",
        Role.PREPOSITION_OBJECT: "PMOD",
        Role.VERB_CHAIN: "VC",
        Role.IGNORED: "ROOT P CC VMOD",
    },
    "RASP or C&C": {
        Role.SUBJECT: "ncsubj",
        Role.PASSIVE_SUBJECT: "ncsubj:obj",
        Role.AGENT: "iobj:agent ncmod:agent",
        Role.OBJECT: "dobj",
        Role.INDIRECT_OBJECT: "iobj",
        Role.SECOND_OBJECT: "obj2",
        Role.MODIFIER: "ncmod xmod pmod",
        Role.APPOSITION: "ta:bal ta:brack",
        Role.FIXED: "pcomp",
        Role.POSSESSOR: "ncmod:poss",
        Role.CONJUNCT: "conj",
        Role.PREDICATE: "xcomp",
        Role.AUXILIARY: "aux",
        Role.RELATIVE_CLAUSE: "cmod",
        Role.IGNORED: "det ccomp ta ncmod:prt",
    },
    "Stanford": {
        Role.SUBJECT: "nsubj",
        Role.PASSIVE_SUBJECT: "nsubjpass",
        Role.OBJECT: "dobj",
        Role.INDIRECT_OBJECT: "iobj",
        Role.MODIFIER: "amod advmod nn compmod partmod vmod prep adpmod tmod",
        Role.POSSESSOR: "poss",
        Role.APPOSITION: "appos",
        Role.CONJUNCT: "conj",
        Role.PREDICATE: "attr acomp",
        Role.PREPOSITION_OBJECT: "pobj adpobj",
        Role.AUXILIARY: "aux",
        Role.PASSIVE_AUXILIARY: "auxpass",
        Role.RELATIVE_CLAUSE: "rcmod",
        Role.MARKER: "mark",
        Role.IGNORED: "ROOT det p cc num",
    },
}


def _roles(scheme: dict[Role, str]) -> dict[str, Role]:
    return {label: role for role, labels in scheme.items() for label in labels.split()}


_ROLES = {label: role for scheme in SCHEMES.values() for label, role in _roles(scheme).items()}


def role_of(label: str) -> Role:
    """A subtype that is not listed has the role of its base label."""
    # Letter case comes first, as Malt's NMOD is not UD's nmod.
    readings = [label, label.lower(), label.lower().partition(":")[0], label.upper()]
    return next((_ROLES[reading] for reading in readings if reading in _ROLES), Role.IGNORED)


def scheme_of(labels: Iterable[str]) -> str:
    """The name of the scheme that knows most of these labels, for reports."""
    seen = set(labels) - {"", "_"}
    if not seen:
        return "none"
    known = {name: len(seen & _roles(scheme).keys()) for name, scheme in SCHEMES.items()}
    best = max(known, key=known.__getitem__)
    return best if any(map(role_of, seen)) else "unknown"
