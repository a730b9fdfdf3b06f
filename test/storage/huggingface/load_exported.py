"""Loads folders with Python's transformers. Reads {folders, text}; prints each one's class, ids and outputs."""

import json
import sys

import torch
import transformers


def run(folder, text):
    name = transformers.AutoConfig.from_pretrained(folder).architectures[0]
    loader = transformers.AutoModelForTokenClassification if "ForToken" in name else transformers.AutoModel
    model, report = loader.from_pretrained(folder, output_loading_info=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer(
        text,
        return_tensors="pt",
        return_token_type_ids=model.config.model_type != "distilbert",
    )
    with torch.no_grad():
        outputs = model.eval()(**inputs)[0][0]
    return {
        "architecture": type(model).__name__,
        "ids": inputs["input_ids"][0].tolist(),
        "outputs": outputs.tolist(),
        "missing": sorted(report["missing_keys"]),
        "unexpected": sorted(report["unexpected_keys"]),
    }


if __name__ == "__main__":
    request = json.load(sys.stdin)
    print(json.dumps([run(folder, request["text"]) for folder in request["folders"]]))
