"""Greedy dependency parsing with the weights and moves of a spaCy parser.

The transition system is non-monotonic arc-eager parsing (Honnibal and Johnson, 2015) with a move
that ends a sentence, and pseudo-projective labels (Nivre and Nilsson, 2005).
"""

import numba
import numpy as np
from spacy.pipeline import DependencyParser

from compoundry.pipelines.parsing.columns import starts_sentence

MOVE_LETTERS = "SDLRB"
SHIFT, REDUCE, LEFT, RIGHT, BREAK = range(5)
SLOTS = 8  # the tokens that the network sees of a state
NONE = -1


def is_greedy_parser(parser: DependencyParser, config: dict) -> bool:
    return (
        config.get("@architectures") == "spacy.TransitionBasedParser.v2"
        and (config["state_type"], config["maxout_pieces"]) == ("parser", 2)
        and config["use_upper"]
        and not config["extra_state_tokens"]
        and parser.cfg["beam_width"] == 1
        and not parser.model.attrs["unseen_classes"]
        and "subtok" not in parser.labels
        and len(parser.move_names) == parser.model.get_ref("upper").get_dim("nO")
    )


class Decoder:
    def __init__(self, parser: DependencyParser) -> None:
        narrow = parser.model.get_ref("tok2vec").layers[-1]
        lower, upper = parser.model.get_ref("lower"), parser.model.get_ref("upper")
        self.narrow_weights = narrow.get_param("W").T.copy()
        self.narrow_bias = narrow.get_param("b")
        # From (slot, unit, piece, input) to (input, slot, piece, unit).
        weights = lower.get_param("W").transpose(3, 0, 2, 1)
        self.slot_weights = np.ascontiguousarray(weights.reshape(len(weights), -1))
        self.empty_slots = lower.get_param("pad").transpose(0, 1, 3, 2).flatten()
        self.hidden_bias = lower.get_param("b").T.flatten()
        self.move_weights = upper.get_param("W").copy()
        self.move_bias = upper.get_param("b").copy()

        names = [name.partition("-") for name in parser.move_names]
        self.move_kinds = np.array([MOVE_LETTERS.index(letter) for letter, _, _ in names])
        # "relcl||dobj" stands for a relcl arc that belongs to a dobj further down.
        parts = [part for _, _, label in names for part in (label, *label.split("||"))]
        self.labels = list(dict.fromkeys(["ROOT", *parts]))  # a token without a head keeps 0
        index = {label: number for number, label in enumerate(self.labels)}
        self.move_labels = np.array([index[label] for _, _, label in names])
        self.plain_labels = np.array([index[label.split("||")[0]] for label in self.labels])
        self.head_labels = np.array([index[label.split("||")[-1]] for label in self.labels])

    def parse(
        self, vectors: np.ndarray, bounds: np.ndarray, *, find_sentences: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each token's offset to its head, and its index in `labels`. Trees are projective."""
        slots = np.empty((len(vectors) + 1, len(self.empty_slots)), np.float32)
        narrowed = vectors @ self.narrow_weights + self.narrow_bias
        np.matmul(narrowed, self.slot_weights, out=slots[:-1])
        slots[NONE] = self.empty_slots
        return _parse(
            slots.reshape(len(slots), SLOTS, -1),
            bounds,
            self.hidden_bias,
            self.move_weights,
            self.move_bias,
            self.move_kinds,
            self.move_labels,
            find_sentences,
        )

    def restore_crossing_arcs(self, offsets: np.ndarray, labels: np.ndarray) -> None:
        bounds = np.append(np.flatnonzero(starts_sentence(offsets)), len(offsets))
        _lower_arcs(offsets, labels, bounds, self.plain_labels, self.head_labels)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _best_move(
    slots: np.ndarray,
    seen: np.ndarray,
    hidden_bias: np.ndarray,
    move_weights: np.ndarray,
    move_bias: np.ndarray,
    move_kinds: np.ndarray,
    allowed: np.ndarray,
    hidden: np.ndarray,
) -> int:
    for i in range(len(hidden)):
        hidden[i] = hidden_bias[i]
    for slot in range(SLOTS):
        values = slots[seen[slot], slot]
        for i in range(len(hidden)):
            hidden[i] += values[i]
    units = len(hidden) // 2
    second = hidden[units:]
    for i in range(units):
        hidden[i] = max(hidden[i], second[i])
    best, best_score = NONE, np.float32(0)
    for move in range(len(move_kinds)):
        if allowed[move_kinds[move]]:
            score = move_bias[move]
            for i in range(units):
                score += move_weights[move, i] * hidden[i]
            if best == NONE or score > best_score:
                best, best_score = move, score
    return best


@numba.njit(cache=True, nogil=True)
def _parse(
    slots: np.ndarray,
    bounds: np.ndarray,
    hidden_bias: np.ndarray,
    move_weights: np.ndarray,
    move_bias: np.ndarray,
    move_kinds: np.ndarray,
    move_labels: np.ndarray,
    find_sentences: bool,
) -> tuple[np.ndarray, np.ndarray]:
    # Arrays over tokens have a spare last entry, which the index NONE reads.
    size = len(slots)
    offsets, labels = np.zeros(size, np.int64), np.zeros(size, np.int64)
    # The stack and the buffer are linked lists.
    below, after = np.full(size, NONE), np.full(size, NONE)
    left_child, right_child, sibling = np.full(size, NONE), np.full(size, NONE), np.full(size, NONE)
    opens, put_back = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    seen, allowed = np.zeros(SLOTS, np.int64), np.zeros(len(MOVE_LETTERS), np.bool_)
    hidden = np.zeros(len(hidden_bias), np.float32)

    for document in range(len(bounds) - 1):
        start, end = bounds[document], bounds[document + 1]
        for token in range(start, end - 1):
            after[token] = token + 1
        top, front = NONE, start if start < end else NONE
        while top != NONE or front != NONE:
            second, under = after[front], below[top]
            joinable = top != NONE and front != NONE and not opens[front]
            allowed[SHIFT] = top == NONE or (joinable and second != NONE and not put_back[front])
            allowed[REDUCE] = top != NONE and (find_sentences or front == NONE or under != NONE)
            allowed[LEFT] = allowed[RIGHT] = joinable
            allowed[BREAK] = (
                find_sentences and front != NONE and second == front + 1 and not opens[second]
            )
            seen[0], seen[1], seen[2], seen[3], seen[4] = front, second, top, under, below[under]
            seen[5], seen[6], seen[7] = left_child[front], left_child[top], right_child[top]
            move = _best_move(
                slots, seen, hidden_bias, move_weights, move_bias, move_kinds, allowed, hidden
            )
            if move == NONE:
                break
            kind = move_kinds[move]
            if kind == BREAK:
                opens[second] = True
            elif kind == LEFT:
                if offsets[top]:  # it gives up the head that it had
                    right_child[top + offsets[top]] = sibling[top]
                offsets[top], labels[top] = front - top, move_labels[move]
                left_child[front], put_back[front] = top, False
                top = under
            elif kind == REDUCE:
                if not offsets[top] and under != NONE:  # it still needs a head
                    after[top], put_back[top] = front, True
                    front = top
                top = under
            else:
                if kind == RIGHT:
                    offsets[front], labels[front] = top - front, move_labels[move]
                    sibling[front], right_child[top] = right_child[top], front
                below[front] = top
                top, front = front, second
    return offsets[:-1], labels[:-1]


@numba.njit(cache=True, nogil=True)
def _lower_arcs(
    offsets: np.ndarray,
    labels: np.ndarray,
    bounds: np.ndarray,
    plain_labels: np.ndarray,
    head_labels: np.ndarray,
) -> None:
    """Move each lifted arc to the nearest descendant of its head that has the label it names.

    As in spaCy, the search doesn't enter a subtree that has already been moved.
    """
    moved = np.zeros(len(offsets), np.bool_)
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for token in range(start, end):
            label = labels[token]
            if plain_labels[label] == label:
                continue
            head, least_depth = token + offsets[token], end - start
            for candidate in range(start, end):
                if labels[candidate] != head_labels[label]:
                    continue
                ancestor, depth = candidate, 0
                while ancestor not in (head, token) and offsets[ancestor] and not moved[ancestor]:
                    ancestor, depth = ancestor + offsets[ancestor], depth + 1
                if ancestor == head and 0 < depth < least_depth:
                    offsets[token], least_depth = candidate - token, depth
                    moved[token] = True
            labels[token] = plain_labels[label]
