"""The peer of the parsing benchmark: python spacy_peer.py MODEL TEXT BATCH_SIZE OUT.json"""

import json
import os
import sys
from pathlib import Path


def main(model: str, text: str, batch_size: str, out: str) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # two processes already fill two cores
    import numpy as np
    import spacy

    nlp = spacy.load(model, exclude=["ner", "senter"])
    lines = Path(text).read_text(encoding="utf-8").split("\n")
    docs = nlp.pipe(lines, n_process=2, batch_size=int(batch_size))
    names = ["ORTH", "TAG", "POS", "LEMMA", "DEP", "HEAD"]
    numbers = np.concatenate([doc.to_array(names) for doc in docs])
    np.save(Path(out).with_suffix(".npy"), numbers)
    strings = [(key, nlp.vocab.strings[key]) for key in np.unique(numbers[:, :-1]).tolist()]
    Path(out).write_text(json.dumps(strings), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
