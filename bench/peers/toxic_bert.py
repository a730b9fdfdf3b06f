"""Detoxify's model in PyTorch, as Detoxify runs it: float32, with a sigmoid on each label."""

import torch
import transformers


def one_by_one(model, texts):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(model).eval()

    @torch.inference_mode()
    def run():
        inputs = (tokenizer(text, return_tensors="pt", truncation=True) for text in texts)
        return [network(**each).logits[0, 0].sigmoid().item() for each in inputs]

    return run
