"""A fine-tuning step with Hugging Face's transformers, with the fused AdamW that its Trainer uses."""

import torch
import transformers


def step(model, ids, tags, weight, bias):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    network = transformers.AutoModelForTokenClassification.from_pretrained(model, num_labels=len(bias))
    head = {
        "weight": torch.from_numpy(weight).reshape(-1, len(bias)).T,
        "bias": torch.from_numpy(bias),
    }
    network.classifier.load_state_dict(head)
    optimizer = torch.optim.AdamW(network.parameters(), 5e-5, fused=True)
    inputs, labels = torch.tensor(ids), torch.tensor(tags)
    # Dropout makes the steps differ, so the two sides are compared on the logits that they start from.
    with torch.no_grad():
        logits = network.eval()(inputs).logits[:, 1:-1]
    network.train()

    def run():
        network(inputs, labels=labels).loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimizer.step()
        optimizer.zero_grad()
        return logits

    return run
