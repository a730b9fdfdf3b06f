"""Records what Python's transformers makes of the tiny models: as token classifiers, and under other tokenizer settings."""

import json
import shutil
import tempfile
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer

TINY = Path(__file__).parent / "../../steps/encoders/transformer/fixtures"
FAMILIES = ["bert", "distilbert", "roberta", "xlm-roberta", "albert", "xlnet", "mpnet"]
LABELS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
TEXTS = ["Ada met a silly fool in Paris, and left.", "What a nice note he wrote"]
CASED = "Nice CAFÉ 北京 Fool"
SETTINGS = [
    ("bert", {"do_lower_case": True}),
    ("bert", {"do_lower_case": True, "strip_accents": False}),
    ("bert", {"do_lower_case": False, "strip_accents": True}),
    ("bert", {"do_lower_case": False, "tokenize_chinese_chars": False}),
    ("bert", {"do_lower_case": True, "tokenizer_class": "PreTrainedTokenizerFast"}),
    ("distilbert", {"do_lower_case": False}),
    ("roberta", {"add_prefix_space": True}),
    ("roberta", {"add_prefix_space": False, "do_lower_case": True}),
    ("albert", {"do_lower_case": False}),
    ("xlnet", {"do_lower_case": True}),
]


def rounded(tensor):
    return tensor.detach().double().round(decimals=5).tolist()


def classify(family):
    torch.manual_seed(0)
    loader = transformers.AutoModelForTokenClassification
    model = loader.from_pretrained(TINY / family, id2label=dict(enumerate(LABELS))).eval()
    head = model.classifier
    tokenizer = Tokenizer.from_file(str(TINY / family / "tokenizer.json"))
    with torch.no_grad():
        head.weight.copy_(torch.randn_like(head.weight).round(decimals=2))
        # Centred, so that no one label wins everywhere.
        head.bias -= model(torch.tensor([tokenizer.encode(TEXTS[0]).ids])).logits[0].mean(0).round(decimals=2)
    result = {"weight": rounded(head.weight.flatten()), "bias": rounded(head.bias), "logits": []}
    for encoded in tokenizer.encode_batch(TEXTS):
        types = {} if family in ("distilbert", "mpnet") else {"token_type_ids": torch.tensor([encoded.type_ids])}
        result["logits"].append(rounded(model(torch.tensor([encoded.ids]), **types).logits[0]))
    if family == "bert":
        tagger = transformers.pipeline("ner", model=model, tokenizer=str(TINY / family), aggregation_strategy="first")
        result["entities"] = [
            [[found["start"], found["end"], found["entity_group"], float(found["score"])] for found in tagger(text)]
            for text in TEXTS
        ]
    return result


def ids(family, settings):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(TINY / family, folder, dirs_exist_ok=True)
        (Path(folder) / "tokenizer_config.json").write_text(json.dumps(settings))
        return transformers.AutoTokenizer.from_pretrained(folder)(CASED, add_special_tokens=False)["input_ids"]


if __name__ == "__main__":
    recorded = {
        "labels": LABELS,
        "texts": TEXTS,
        "families": {family: classify(family) for family in FAMILIES},
        "cased": CASED,
        "settings": [[family, settings, ids(family, settings)] for family, settings in SETTINGS],
    }
    (Path(__file__).parent / "fixtures/python.json").write_text(json.dumps(recorded) + "\n")
