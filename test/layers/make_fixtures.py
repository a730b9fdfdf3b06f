"""Writes fixtures/layers.json: each layer's outputs and gradients as PyTorch and pytorch-crf compute them.

Run: python test/layers/make_fixtures.py
"""

import json
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torchcrf import CRF

torch.manual_seed(2021)
torch.set_default_dtype(torch.float64)

LENGTHS = [5, 1, 3]
MASK = torch.arange(5) < torch.tensor(LENGTHS)[:, None]
# Ids [batch, length, characters]: a repeated word, words shorter than a window, and padding.
SPELLINGS = torch.tensor(
    [[[1, 2, 3, 4, 5, 1], [2, 0, 0, 0, 0, 0], [3, 3, 1, 0, 0, 0]], [[3, 3, 1, 0, 0, 0], [5, 4, 0, 0, 0, 0], [0] * 6]]
)


def leaf(*shape):
    return torch.randn(*shape, requires_grad=True)


def array(tensor):
    values = tensor.detach().flatten().tolist()
    return {"shape": list(tensor.shape), "data": [float(f"{value:.8g}") for value in values]}


def case(name, layer, options, inputs, output, weights, **extras):
    """`weights(get)` lists the layer's weights in its own order and layout, reading each parameter through `get`."""
    upstream = torch.randn(output.shape)
    (output * upstream).sum().backward()
    return {
        "name": name,
        "layer": layer,
        "options": options,
        "inputs": [array(x) for x in inputs],
        **{key: array(value.double()) for key, value in extras.items()},
        "weights": [array(weight) for weight in weights(lambda parameter: parameter)],
        "output": array(output),
        "upstream": array(upstream),
        "inputGradients": [array(x.grad) for x in inputs if x.requires_grad],
        "weightGradients": [array(weight) for weight in weights(lambda parameter: parameter.grad)],
    }


def make_lstm(inputs, hidden, layers):
    lstm = nn.LSTM(inputs, hidden, layers, batch_first=True, bidirectional=True)
    for _, _, _, second_bias in lstm.all_weights:
        nn.init.zeros_(second_bias)
    return lstm, lambda get: [part for w, u, b, _ in lstm.all_weights for part in (get(w).T, get(u).T, get(b))]


def bilstm():
    x = leaf(3, 5, 4)
    lstm, weights = make_lstm(4, 3, 2)
    packed, _ = lstm(pack_padded_sequence(x, LENGTHS, batch_first=True, enforce_sorted=False))
    output, _ = pad_packed_sequence(packed, batch_first=True)
    return case("two BiLSTM layers", "BiLstmLayer", {"hidden": 3, "layers": 2}, [x], output, weights, mask=MASK)


def by_word(spell, width):
    words = [word[word > 0] for word in SPELLINGS.flatten(0, 1)]
    return torch.stack([spell(word) if len(word) else torch.zeros(width) for word in words]).reshape(2, 3, width)


def char_lstm():
    table = leaf(6, 3)
    lstm, weights = make_lstm(3, 2, 1)
    output = by_word(lambda word: lstm(table[word])[1][0].flatten(), 4)
    options = {"vocabularySize": 6, "width": 3, "hidden": 2}
    return case(
        "character LSTM", "CharLstmLayer", options, [SPELLINGS], output, lambda get: [get(table), *weights(get)]
    )


def char_cnn():
    table = leaf(6, 3)
    convolutions = [nn.Conv1d(3, 4, window) for window in (2, 4)]

    def spell(word):
        padded = [functional.pad(table[word].T, (0, max(0, c.kernel_size[0] - len(word)))) for c in convolutions]
        return torch.cat([c(x).relu().max(1).values for c, x in zip(convolutions, padded)])

    def weights(get):
        kernels = [(get(c.weight).permute(1, 2, 0).flatten(1), get(c.bias)) for c in convolutions]
        return [get(table), *(part for kernel in kernels for part in kernel)]

    options = {"vocabularySize": 6, "width": 3, "filters": 4, "windows": [2, 4]}
    return case("character CNN", "CharCnnLayer", options, [SPELLINGS], by_word(spell, 8), weights)


def word_embeddings():
    table, ids = leaf(5, 3), torch.tensor([[1, 4, 1], [2, 0, 0]])
    output = functional.embedding(ids, table) * (ids > 0)[..., None]
    options = {"vocabularySize": 5, "width": 3}
    return case("word embeddings", "WordEmbeddingsLayer", options, [ids], output, lambda get: [get(table)])


def layer_mix():
    layers, shares, scale = [leaf(2, 2, 3) for _ in range(3)], leaf(3), leaf(1)
    output = scale * torch.einsum("l,lbtw->btw", shares.softmax(0), torch.stack(layers))
    return case("layer mix", "LayerMixLayer", {}, layers, output, lambda get: [get(shares), get(scale)])


def biaffine(name, lengths, options):
    """The output is each text's loss."""
    length, width = max(lengths), options.get("maxWidth")
    mask = torch.arange(length) < torch.tensor(lengths)[:, None]
    x, sides = leaf(len(lengths), length, 3), [nn.Linear(3, 2), nn.Linear(3, 2)]
    u, w_start, w_end, b = leaf(2, 3, 2), leaf(2, 3), leaf(3, 2), leaf(3)
    start, end = (side(x).relu() if options.get("activation") == "relu" else side(x) for side in sides)
    scores = torch.einsum("bid,dce,bje->bijc", start, u, end)
    scores = scores + (start @ w_start)[:, :, None] + (end @ w_end.T)[:, None] + b
    targets = torch.randint(3, (len(lengths), length, width or length))
    losses = [
        sum(
            functional.cross_entropy(scores[text, first, last], targets[text, first, last - first if width else last])
            for first in range(size)
            for last in range(first, min(size, first + (width or size)))
        )
        for text, size in enumerate(lengths)
    ]

    def weights(get):
        weight = torch.cat([get(u), get(w_start)[..., None]], 2).flatten(1)
        bias = torch.cat([get(w_end), get(b)[:, None]], 1).flatten()
        return [*(part for side in sides for part in (get(side.weight).T, get(side.bias))), weight, bias]

    options = {"classes": 3, "hidden": 2, **options}
    return case(
        name, "BiaffineLayer", options, [x], torch.stack(losses), weights, mask=mask, targets=targets[..., None]
    )


def crf():
    model, emissions, tags = CRF(4, batch_first=True), leaf(3, 5, 4), torch.randint(4, (3, 5))
    parameters = [model.transitions, model.start_transitions, model.end_transitions]
    for parameter in parameters:
        nn.init.normal_(parameter)
    loss = -model(emissions, tags, MASK, reduction="none")
    options = {"tags": ["a", "b", "c", "d"]}
    made = case(
        "CRF", "CrfLayer", options, [emissions], loss, lambda get: map(get, parameters), mask=MASK, targets=tags
    )
    return {**made, "paths": model.decode(emissions, MASK)}


cases = [
    bilstm(),
    char_lstm(),
    char_cnn(),
    word_embeddings(),
    layer_mix(),
    biaffine("biaffine loss", [19, 1, 3], {}),
    biaffine("biaffine loss with a width limit", [19, 2], {"maxWidth": 3, "activation": "relu"}),
    crf(),
]
lines = ",\n".join(json.dumps(one, separators=(",", ":")) for one in cases)
(Path(__file__).parent / "fixtures/layers.json").write_text(f"[\n{lines}\n]\n")
