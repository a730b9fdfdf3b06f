"""Writes a tiny random model of each family, and what Python's transformers computes with it and with real models.

Usage: python make_fixtures.py [NAME...], where a name is a family or a real model. Without names, all are written.
"""

import io
import json
import re
import sys
import tempfile
from pathlib import Path

import sentencepiece
import torch
import transformers
from safetensors.torch import save_file
from sentencepiece import sentencepiece_model_pb2
from tokenizers import (
    Tokenizer,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

FIXTURES = Path(__file__).parent / "fixtures"
TEXTS = [
    "You are such a silly fool, aren't you?",
    "Nice café",
    "What an idiot 🙂 he is",
]
CORPUS = [
    "You are such a silly fool, aren't you? What an idiot he is!",
    "Thanks for the nice note. That was a stupid idea, and you are a clown.",
    "The quick brown fox jumps over the lazy dog; I think this moron is wrong.",
    'abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789 "-*<>[]/',
] * 4
REAL = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-cased",
    "FacebookAI/roberta-base",
    "albert/albert-base-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "answerdotai/ModernBERT-base",
]
LAYERS = 4
SAMPLE_EVERY = 211


def small_charsmap():
    """SentencePiece's compiled form of a few rules: a ligature, a composition, a space and a deletion."""
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as rules:
        rules.write("FB01\t66 69\n65 301\tE9\nA0\t20\n200B\t20\n2026\t2E 2E 2E\n7F\t\n")
        rules.flush()
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(CORPUS),
            model_writer=model,
            model_type="char",
            normalization_rule_tsv=rules.name,
            minloglevel=2,
        )
    return sentencepiece_model_pb2.ModelProto.FromString(model.getvalue()).normalizer_spec.precompiled_charsmap


def framed(tokenizer, template):
    specials = [(name, tokenizer.token_to_id(name)) for name in re.findall(r"[\[<]\S+?[\]>]", template)]
    tokenizer.post_processor = processors.TemplateProcessing(single=template, special_tokens=specials)
    return tokenizer


def word_piece(lowercase, specials=("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"), template="[CLS] $A [SEP]"):
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.train_from_iterator(CORPUS, trainers.WordPieceTrainer(vocab_size=180, special_tokens=list(specials)))
    return framed(tokenizer, template)


def byte_level():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=300, special_tokens=specials, initial_alphabet=alphabet)
    tokenizer.train_from_iterator(CORPUS, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tokenizer


def unigram(steps, specials, template):
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.normalizer = normalizers.Sequence([*steps, normalizers.Precompiled(small_charsmap())])
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    trainer = trainers.UnigramTrainer(vocab_size=130, special_tokens=specials, unk_token="<unk>")
    tokenizer.train_from_iterator(CORPUS, trainer)
    return framed(tokenizer, template)


def families():
    quotes = [normalizers.Replace("``", '"'), normalizers.Replace("''", '"')]
    plain = [*quotes, normalizers.NFKD(), normalizers.StripAccents()]
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 2,
        "intermediate_size": 24,
    }
    bert = {**sizes, "max_position_embeddings": 64}
    roberta = {
        **sizes,
        "max_position_embeddings": 66,
        "type_vocab_size": 1,
        "layer_norm_eps": 1e-5,
    }
    albert_specials = ["<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]"]
    xlnet_specials = [
        "<unk>",
        "<s>",
        "</s>",
        "<cls>",
        "<sep>",
        "<pad>",
        "<mask>",
        "<eod>",
        "<eop>",
    ]
    return {
        "bert": (word_piece(False), bert),
        "roberta": (byte_level(), roberta),
        "xlm-roberta": (
            unigram([], ["<s>", "<pad>", "</s>", "<unk>", "<mask>"], "<s> $A </s>"),
            roberta,
        ),
        "albert": (
            unigram([*plain, normalizers.Lowercase()], albert_specials, "[CLS] $A [SEP]"),
            {**bert, "embedding_size": 8, "num_hidden_groups": 2},
        ),
        "xlnet": (
            unigram(plain, xlnet_specials, "$A:0 <sep>:0 <cls>:2"),
            {
                "d_model": 16,
                "n_layer": LAYERS,
                "n_head": 2,
                "d_head": 8,
                "d_inner": 24,
                "clamp_len": 12,
            },
        ),
        "distilbert": (
            word_piece(True),
            {
                "dim": 16,
                "n_layers": LAYERS,
                "n_heads": 2,
                "hidden_dim": 24,
                "max_position_embeddings": 64,
            }
            | {"activation": "relu"},
        ),
        "mpnet": (
            word_piece(True, ["<s>", "<pad>", "</s>", "[UNK]", "<mask>"], "<s> $A </s>"),
            {**sizes, "max_position_embeddings": 66},
        ),
        "modernbert": (
            byte_level(),
            {**bert, "local_attention": 6, "global_rope_theta": 50.0, "local_rope_theta": 7.0}
            | {"pad_token_id": 1, "bos_token_id": 0, "cls_token_id": 0, "eos_token_id": 2, "sep_token_id": 2},
        ),
    }


def compute(model, tokenizer):
    """Each word's mean of the last hidden states, and the gradients of a fixed weighted sum of those."""
    model = model.double().eval()
    tokenizer.no_padding()
    words = []
    for text in TEXTS:
        encoding = tokenizer.encode(text)
        inputs = {"input_ids": torch.tensor([encoding.ids])}
        if model.config.model_type not in ("distilbert", "mpnet", "modernbert"):
            inputs["token_type_ids"] = torch.tensor([encoding.type_ids])
        states = torch.cat(model(**inputs, output_hidden_states=True).hidden_states[-LAYERS:], -1)[0]
        for word in re.finditer(r"\S+", text):
            inside = [start < word.end() and end > word.start() for start, end in encoding.offsets]
            words.append(states[torch.tensor(inside)].mean(0))
    vectors = torch.stack(words)
    weights = torch.sin(torch.arange(vectors.numel(), dtype=torch.float64)) / vectors.numel() ** 0.5
    (vectors.flatten() * weights).sum().backward()
    return vectors.detach(), {name: p.grad for name, p in model.named_parameters() if p.grad is not None}


def write_tiny(names):
    for family, (tokenizer, settings) in families().items():
        if names and family not in names:
            continue
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(family, vocab_size=tokenizer.get_vocab_size(), **settings)
        model = transformers.AutoModel.from_config(config)
        # The usual start, with zero biases and tiny weights, would hide most faults.
        with torch.no_grad():
            for name, parameter in model.named_parameters():
                parameter.normal_(1 if re.search("norm.weight", name, re.IGNORECASE) else 0, 0.25)
        folder = FIXTURES / family
        model.save_pretrained(folder)
        tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        if family == "bert":
            (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}\n')
        vectors, gradients = compute(model, tokenizer)
        expected = {name: values.float().contiguous() for name, values in {"vectors": vectors, **gradients}.items()}
        save_file(expected, FIXTURES / f"{family}.expected.safetensors")


def write_real(names):
    def short(value):
        return float(f"{value:.7g}")

    def summary(gradient):
        place = gradient.abs().argmax().item()
        return [
            place,
            short(gradient.flatten()[place].item()),
            short(gradient.norm().item()),
        ]

    results = json.loads((FIXTURES / "real.json").read_text()) if names else {}
    for name in REAL:
        if names and name not in names:
            continue
        vectors, gradients = compute(
            transformers.AutoModel.from_pretrained(name),
            transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer,
        )
        results[name] = {
            "sampleEvery": SAMPLE_EVERY,
            "vectors": [short(value) for value in vectors.flatten()[::SAMPLE_EVERY].tolist()],
            "gradients": {key: summary(gradient) for key, gradient in gradients.items()},
        }
    (FIXTURES / "real.json").write_text(json.dumps(results, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    (FIXTURES / "texts.json").write_text(json.dumps(TEXTS, ensure_ascii=False) + "\n")
    write_tiny(sys.argv[1:])
    write_real(sys.argv[1:])
