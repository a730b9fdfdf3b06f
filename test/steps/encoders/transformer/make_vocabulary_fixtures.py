"""Records the ids that Python's transformers gives for folders that have a vocab.txt and no tokenizer.json."""

import json
import tempfile
from pathlib import Path

import transformers

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "<s>", "</s>", "<pad>", "<mask>"]
PIECES += ["a", "A", "cafe", "café", "Café", "co", "##vid", "##s", "北", "##京", "京", "-", "19"]
TEXT = "A Café covids COVID-19 covid-19 a<E>a <e> 北京"
END = len(PIECES)
ADDED = json.dumps({"<E>": END + 1, "covid-19": END})
DECODER = {END: {"content": "covid", "single_word": True}, END + 1: {"content": "<E>", "normalized": False}}
SETTINGS = "tokenizer_config.json"
CASES = {
    "no settings": {},
    "no do_lower_case": {SETTINGS: '{"unk_token": "[UNK]"}'},
    "an infinite length": {SETTINGS: '{"do_lower_case": false, "name": "Infinity", "model_max_length": Infinity}'},
    "added_tokens.json": {"added_tokens.json": ADDED},
    "added_tokens.json, cased": {"added_tokens.json": ADDED, SETTINGS: '{"do_lower_case": false}'},
    "added_tokens_decoder": {"added_tokens.json": ADDED, SETTINGS: json.dumps({"added_tokens_decoder": DECODER})},
    "other special tokens": {SETTINGS: '{"cls_token": "<s>", "sep_token": "</s>"}'},
    "MPNet": {"config.json": '{"model_type": "mpnet"}'},
}


def record(name, given):
    files = {"config.json": '{"model_type": "bert"}', "vocab.txt": "\n".join(PIECES) + "\n", **given}
    with tempfile.TemporaryDirectory() as folder:
        for file, content in files.items():
            (Path(folder) / file).write_text(content)
        ids = transformers.AutoTokenizer.from_pretrained(folder)(TEXT)["input_ids"]
    return {"name": name, "files": files, "text": TEXT, "ids": ids}


lines = ",\n".join(json.dumps(record(*case), ensure_ascii=False) for case in CASES.items())
(Path(__file__).parent / "fixtures/vocabularies.json").write_text(f"[\n{lines}\n]\n")
