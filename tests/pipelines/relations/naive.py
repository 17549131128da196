"""The relations of one parse tree, worked out a sentence at a time with dictionaries."""

from collections import Counter

from spacy.lang.en.stop_words import STOP_WORDS

from compoundry.pipelines.relations.labels import role_of

NOUNS = {"NOUN", "PROPN"}
VERBS = {"VERB", "AUX"}
CONTENT = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "j", "ADV": "r"}
SUBJECTS = {"SUBJECT", "PASSIVE_SUBJECT"}
PASSIVE_CUES = {"AUXILIARY", "PASSIVE_AUXILIARY", "PASSIVE_SUBJECT"}
PLAIN = {"OBJECT": "obj", "INDIRECT_OBJECT": "iobj", "MODIFIER": "mod", "NOMINAL": "mod"}


def replace(edges, substitutes):
    def resolve(token):
        for _ in range(8):
            token = substitutes.get(token, token)
        return token

    moved = [(resolve(head), resolve(dependent), role) for head, dependent, role in edges]
    return [edge for edge in moved if edge[0] != edge[1]]


def with_names_as_compounds(edges, pos):
    parts = [(h, d) for h, d, role in edges if role == "NAME_PART" and pos[d] in NOUNS and d > h]
    last = dict(sorted(parts))
    moved = []
    for head, dependent, role in edges:
        if (head, dependent) in parts:
            moved.append((last[head], head if dependent == last[head] else dependent, "MODIFIER"))
        else:
            moved.append((last.get(head, head), last.get(dependent, dependent), role))
    return moved


def without_prepositions(edges, pos):
    objects, marker, kept = {}, {}, []
    for head, dependent, role in edges:
        if role == "CASE" and (dependent < head or pos[dependent] == "ADP"):
            marker[head] = dependent
        governs = role == "OBJECT" or (role == "MODIFIER" and dependent > head)
        if role == "PREPOSITION_OBJECT" or (
            governs and pos[head] == "ADP" and pos[dependent] not in {"ADV", "DET"}
        ):
            if head not in objects or (pos[dependent] in NOUNS and pos[objects[head]] not in NOUNS):
                objects[head], marker[dependent] = dependent, head
        else:
            kept.append((head, dependent, role))
    kept = [(h, d, "MODIFIER" if r == "FIXED" and d in objects else r) for h, d, r in kept]
    last = {head: word for head, word, role in edges if role == "FIXED" and pos[word] == "ADP"}
    return replace(kept, objects), {noun: last.get(word, word) for noun, word in marker.items()}


def without_copulas(edges, lemma, pos, marker):
    predicates = {}
    for head, dependent, role in edges:
        if role == "AUXILIARY":
            predicates[dependent] = head
        if lemma[head] != "be" or pos[head] not in VERBS or pos[dependent] in VERBS:
            continue
        if role == "PREDICATE":
            if head not in predicates or predicates[head] in marker:
                predicates[head] = dependent
        elif dependent > head and dependent in marker and role not in PASSIVE_CUES:
            predicates.setdefault(head, dependent)
    return replace(edges, predicates)


def arcs(tokens):
    """(head, relation, dependent) for English trees with UD's or spaCy's labels."""
    lemma, pos = [t.lemma.lower() for t in tokens], [t.pos for t in tokens]
    past = {at for at, t in enumerate(tokens) if t.tag == "VBN"}
    conjunctions = {at for at, t in enumerate(tokens) if t.pos == "CCONJ"}
    participles = past | {at for at, t in enumerate(tokens) if t.tag == "VBG"}
    edges = [(at + t.head_offset, at, role_of(t.label).name) for at, t in enumerate(tokens)]
    edges = [edge for edge in edges if edge[0] != edge[1] and edge[2] != "IGNORED"]
    participles -= {head for head, _, role in edges if role == "MARKER"}
    edges, marker = without_prepositions(with_names_as_compounds(edges, pos), pos)
    passive = {
        head
        for head, dependent, role in edges
        if role.startswith("PASSIVE")
        or (role == "AUXILIARY" and lemma[dependent] == "be" and head in past | conjunctions)
    }
    edges = without_copulas(edges, lemma, pos, marker)
    clause = {
        d: at
        for at, (h, d, role) in enumerate(edges)
        if role == "RELATIVE_CLAUSE" or (role == "MODIFIER" and pos[h] in NOUNS and d > h)
    }
    relative = {"who", "whom", "which", "that", "der", "die", "das"}
    for at, (h, d, role) in enumerate(edges):
        if h in clause and lemma[d] in relative and d < h and role in {*SUBJECTS, "OBJECT"}:
            antecedent = edges[clause[h]][0]
            edges[at] = (h, antecedent, role)
            edges[clause[h]] = (antecedent, h, "RELATIVE_CLAUSE")

    lists = {at: [at] for at in range(len(tokens))}
    for head, dependent, role in edges:
        if role == "CONJUNCT":
            members = sorted({*lists[head], *lists[dependent]})
            lists.update(dict.fromkeys(members, members))
    subject = {head: dependent for head, dependent, role in edges if role in SUBJECTS}
    passive |= {d for h, d, role in edges if role == "MODIFIER" and pos[h] in NOUNS and d in past}
    for token, members in lists.items():
        if token in passive & conjunctions:
            passive |= {member for member in members if member < token} & past
        if token != members[0] and token not in subject:
            previous = members[members.index(token) - 1]
            if previous in passive and token in past | conjunctions:
                passive.add(token)
            if previous in marker:
                marker.setdefault(token, marker[previous])

    def governors(head, shared):
        if pos[head] in {"CCONJ", "SCONJ", "PUNCT"}:
            return lists[head]
        found = [head]
        for later in lists[head][lists[head].index(head) + 1 :] if shared else []:
            if later in subject:
                break
            found.append(later)
        return found

    def predications(head, noun):
        for governor in governors(head, shared=True):
            for member in lists[noun]:
                if pos[governor] in VERBS:
                    yield governor, "obj" if governor in passive else "subj", member
                elif governor in marker:
                    yield member, f"prep_{lemma[marker[governor]]}", governor
                else:
                    yield member, "mod" if pos[governor] == "ADJ" else "appos", governor

    def dependencies(head, dependent, role):
        for governor in governors(head, shared=False):
            for member in lists[dependent]:
                word = marker.get(member, marker.get(dependent))
                by = word is not None and lemma[word] in {"by", "von"}
                follows_noun = member > governor and pos[governor] in NOUNS
                if role == "AGENT" or (by and governor in passive):
                    relation = "subj"
                elif role in {"POSSESSOR", "APPOSITION"}:
                    relation = "poss" if role == "POSSESSOR" else "appos"
                elif word is not None:
                    relation = f"prep_{lemma[word]}"
                else:
                    relation = "poss" if role == "NOMINAL" and follows_noun else PLAIN[role]
                bare = relation == "mod" and member in participles and member not in subject
                if relation == "appos" and not {pos[governor], pos[member]} <= NOUNS:
                    continue
                if bare or pos[member] not in VERBS or member < governor:
                    yield governor, relation, member

    for head, dependent, role in edges:
        if role in SUBJECTS:
            yield from predications(head, dependent)
        elif role == "PREDICATE" and dependent not in marker:
            transitive = any(h == head and r == "OBJECT" for h, _, r in edges)
            if head in subject and not transitive and pos[dependent] not in VERBS:
                yield from predications(dependent, subject[head])
        elif role in {*PLAIN, "AGENT", "POSSESSOR", "APPOSITION", "PREDICATE"}:
            yield from dependencies(head, dependent, role)
    for token, members in lists.items():
        for later in members:
            if later > token and {pos[token], pos[later]} <= NOUNS and later not in subject:
                yield token, "and", later


def count_relations(sentences):
    counts = Counter()
    for tokens in sentences:
        for head, relation, dependent in arcs(tokens):
            inverse = "" if relation == "and" else "-1"
            for at, other, mark in [(dependent, head, ""), (head, dependent, inverse)]:
                word, context = tokens[at], tokens[other]
                lemma = context.lemma.lower()
                weak = len(lemma) < 3 or lemma in STOP_WORDS or lemma in {"sein", "haben"}
                if at != other and word.pos in NOUNS and context.pos in CONTENT and not weak:
                    name = f"{CONTENT[context.pos]}:{relation}{mark}:n"
                    counts[word.lemma.lower(), name, lemma] += 1
    return counts
