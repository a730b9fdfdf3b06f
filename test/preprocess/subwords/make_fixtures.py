"""Records the ids and offsets of Python's tokenizers, in code points. Of the SemEval posts it keeps only digests.

Usage: python make_fixtures.py FOLDER_WITH_TSD_CSV_FILES
"""

import csv
import hashlib
import json
import sys
from pathlib import Path

from tokenizers import Tokenizer

HERE = Path(__file__).parent
TINY = HERE / "../../encoders/transformer/fixtures"
REAL = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-cased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "albert/albert-base-v2",
]
HARD = [
    "",
    " ",
    "fool or fool",
    "  two  spaces,\ttab\r\nand lines\n\n ",
    "You're an IDIOT!!! don't; 3.14 x_y",
    "na\u00efve nai\u0308ve cafe\u0301 e\u0323\u0301 e\u0301\u0323x",
    "\u0301mark first, Z\u0351\u036b\u0343a\u0334lgo",
    "\U0001f642idiot \U0001f44d\U0001f3fd \U0001f468\u200d\U0001f469\u200d\U0001f467 \u2764\ufe0f \U0001f1eb\U0001f1f7",
    "a \u200c idiot id\u200biot so\u00adft \ufeffbom \u202eflip",
    "nul\x00l be\x07ll de\x7fl ne\x85l \x1cfs \x0bvt",
    "no\u00a0break\u3000wide\u2028line\u2003em",
    "\u4f60\u662f\u50bb\u74dc, \U00020bb7\u91ce\u5bb6 \u30d0\u30ab \uff8a\uff9e\uff76 \uf900",
    "\ud55c\uad6d\uc5b4 \u1112\u1161\u11ab",
    "\u039f\u0394\u039f\u03a3 \u0130stanbul Stra\u00dfe \u01c5",
    "\ufb01ne \u00bd \u2122 \uff49\uff44\uff49\uff4f\uff54 \U0001d422\U0001d41d wait\u2026 \uff5e \u00b4",
    "\u0645\u0631\u062d\u0628\u064b\u0627 \u0928\u092e\u0938\u094d\u0924\u0947 \u0e19\u0e49\u0e33",
    "``quoted'' \u201cthis\u201d \u2014 '''",
    "unknown \ue000\ue001 \ufffd \u16a0\u16a2 a\u16a0b \u2581mark",
    "x" * 101 + " " + "ab" * 50,
    "the moron said  moron, not oxymoron; a Zork  zork",
]


def added(content, index, **flags):
    plain = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    return {"id": index, "content": content} | plain | flags


def variants():
    """Each is a tiny tokenizer with some of its parts replaced."""

    def chain(key, *steps):
        return {"type": "Sequence", key: list(steps)}

    def metaspace(**options):
        return {
            "type": "Metaspace",
            "replacement": "\u2581",
            "prepend_scheme": "always",
            "split": True,
        } | options

    byte_level = {
        "type": "ByteLevel",
        "add_prefix_space": True,
        "trim_offsets": True,
        "use_regex": True,
    }
    squeeze = {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}
    strip = {"type": "Strip", "strip_left": True, "strip_right": True}
    letters = {
        "type": "Split",
        "pattern": {"Regex": "\\p{L}+"},
        "behavior": "Isolated",
        "invert": False,
    }
    digits = {"type": "Digits", "individual_digits": True}
    punctuation = {"type": "Punctuation", "behavior": "Isolated"}
    size = len(json.loads((TINY / "distilbert/tokenizer.json").read_text())["model"]["vocab"])
    return [
        *[
            (family, {})
            for family in [
                "bert",
                "distilbert",
                "roberta",
                "xlm-roberta",
                "albert",
                "xlnet",
            ]
        ],
        (
            "roberta",
            {
                "normalizer": {"type": "NFC"},
                "pre_tokenizer": byte_level,
                "post_processor": byte_level,
            },
        ),
        (
            "roberta",
            {
                "pre_tokenizer": byte_level | {"use_regex": False},
                "post_processor": None,
            },
        ),
        (
            "xlnet",
            {
                "normalizer": chain("normalizers", strip, {"type": "NFKC"}, squeeze),
                "pre_tokenizer": metaspace(),
            },
        ),
        (
            "xlnet",
            {
                "normalizer": {"type": "Prepend", "prepend": "a"},
                "pre_tokenizer": metaspace(split=False),
            },
        ),
        (
            "bert",
            {
                "normalizer": None,
                "pre_tokenizer": chain("pretokenizers", {"type": "Whitespace"}, digits),
            },
        ),
        ("bert", {"pre_tokenizer": chain("pretokenizers", letters, punctuation)}),
        (
            "distilbert",
            {
                "added_tokens": [
                    added("said  moron", size, lstrip=True, rstrip=True),
                    added("oxy", size + 1, single_word=True),
                    added("ZORK", size + 2, normalized=True),
                ]
            },
        ),
    ]


def line(tokenizer, text):
    encoding = tokenizer.encode(text)
    return " ".join(f"{index}:{start}-{end}" for index, (start, end) in zip(encoding.ids, encoding.offsets))


def digest(tokenizer, texts):
    return hashlib.sha256("\n".join(line(tokenizer, text) for text in texts).encode()).hexdigest()


def main(folder):
    tiny = []
    for family, patch in variants():
        tokenizer = Tokenizer.from_str(json.dumps(json.loads((TINY / family / "tokenizer.json").read_text()) | patch))
        tiny.append(
            {
                "family": family,
                "patch": patch,
                "lines": [line(tokenizer, text) for text in HARD],
            }
        )
    posts = []
    for split in ["train", "trial", "test"]:
        with open(Path(folder) / f"tsd_{split}.csv", newline="", encoding="utf-8") as file:
            posts += [row["text"] for row in csv.DictReader(file)]
    real = []
    for name in REAL:
        tokenizer = Tokenizer.from_pretrained(name)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        lines = [line(tokenizer, text) for text in HARD]
        real.append(
            {
                "model": name,
                "lines": lines,
                "posts": len(posts),
                "digest": digest(tokenizer, posts),
            }
        )
    (HERE / "fixtures").mkdir(exist_ok=True)
    (HERE / "fixtures/python.json").write_text(json.dumps({"texts": HARD, "tiny": tiny, "real": real}, indent=0) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
