"""Puts a random head for whole texts on each encoder, saves it, and prints its probabilities for some texts."""

import json
import shutil
import sys
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification

job = json.load(sys.stdin)
torch.manual_seed(1)
results = []
for case in job["cases"]:
    model = AutoModelForSequenceClassification.from_pretrained(
        case["encoder"], num_labels=3, problem_type=case["problem"], initializer_range=0.5
    ).eval()
    model.save_pretrained(case["out"])
    for tokenizer in Path(case["encoder"]).glob("tokenizer*"):
        shutil.copy(tokenizer, case["out"])
    with torch.no_grad():
        logits = torch.cat([model(torch.tensor([ids])).logits for ids in case["ids"]])
    independent = case["problem"] == "multi_label_classification"
    results.append((logits.sigmoid() if independent else logits.softmax(-1)).tolist())
print(json.dumps(results))
