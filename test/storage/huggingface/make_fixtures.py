"""Takes the tiny BERT to ONNX with optimum-onnx: as an encoder, and as a token classifier with external weights."""

import json
import shutil
import tempfile
from pathlib import Path

import onnx
import torch
import transformers
from optimum.exporters.onnx import main_export
from tokenizers import Tokenizer

FIXTURES = Path(__file__).parent / "fixtures"
BERT = Path(__file__).parent / "../../steps/encoders/transformer/fixtures/bert"
LABELS = ["O", "B-insult", "I-insult"]
TEXTS = [
    "You are such a silly fool, aren't you?",
    "What an idiot 🙂 he is",
    "Nice café",
]


def export(source, task, name, **saving):
    folder = FIXTURES / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as out:
        main_export(str(source), out, task=task, library_name="transformers")
        graph = onnx.load(Path(out) / "model.onnx")
    # The nodes' notes hold the paths of the machine that traced them.
    for node in graph.graph.node:
        node.ClearField("doc_string")
        node.ClearField("metadata_props")
    onnx.save(graph, folder / "model.onnx", **saving)
    shutil.copy(Path(source) / "config.json", folder)
    shutil.copy(BERT / "tokenizer.json", folder)


def main():
    export(BERT, "feature-extraction", "encoder")
    torch.manual_seed(0)
    options = {"id2label": dict(enumerate(LABELS)), "num_hidden_layers": 1}
    model = transformers.AutoModelForTokenClassification.from_pretrained(BERT, **options).eval()
    torch.nn.init.normal_(model.classifier.weight, 0, 0.5)
    with tempfile.TemporaryDirectory() as source:
        model.save_pretrained(source)
        export(
            source,
            "token-classification",
            "classifier",
            save_as_external_data=True,
            location="model.onnx_data",
        )
    tokenizer = Tokenizer.from_file(str(BERT / "tokenizer.json"))
    logits = {text: model(torch.tensor([tokenizer.encode(text).ids])).logits[0].tolist() for text in TEXTS}
    (FIXTURES / "logits.json").write_text(json.dumps(logits) + "\n")


if __name__ == "__main__":
    main()
