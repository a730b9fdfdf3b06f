"""python-crfsuite, given the features of src/steps/encoders/hashed-templates.ts as strings."""

import re
import tempfile
from itertools import groupby
from pathlib import Path

import pycrfsuite

WIDE = re.compile(r"[^\x00-\x7f]")
KINDS = str.maketrans("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "x" * 26 + "X" * 26 + "0" * 10)


def shape_of(word):
    if not word.isascii():
        word = WIDE.sub(lambda match: "x" if match[0] == match[0].lower() else "X", word)
    return "".join([kind for kind, _ in groupby(word.translate(KINDS))])


def features(sentence):
    words = ["\1", "\1", *(word.lower() for word in sentence), "\1", "\1"]
    shapes = ["\1", *map(shape_of, sentence), "\1"]
    length = f"n={len(sentence).bit_length()}"
    rows = []
    for t in range(len(sentence)):
        a, b, word, d, e = words[t : t + 5]
        row = ["bias", f"a={a}", f"b={b}", f"c={word}", f"d={d}", f"e={e}", length]
        row += [f"B={shapes[t]}", f"C={shapes[t + 1]}", f"D={shapes[t + 2]}"]
        edged = f"\1{word}\1"
        row += ["g=" + edged[i : i + size] for size in (3, 4, 5) for i in range(len(edged) - size + 1)]
        rows.append(row)
    return rows


def fit(sentences, tags, algorithm, settings):
    trainer = pycrfsuite.Trainer(algorithm, settings, verbose=False)
    for sentence, gold in zip(sentences, tags):
        trainer.append(features(sentence), gold)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.crfsuite")
        trainer.train(str(path))
        tagger = pycrfsuite.Tagger()
        tagger.open(str(path))
    return tagger


class Trained:
    """Tags only when it is reported, so that this is not timed as training."""

    def __init__(self, tagger, splits):
        self.tolist = lambda: [[tagger.tag(features(sentence)) for sentence in split] for split in splits]


def train(splits, **training):
    return lambda: Trained(fit(**training), splits)


def tag(texts, **training):
    tagger = fit(**training)
    return lambda: [tagger.tag(features(sentence)) for sentence in texts]
