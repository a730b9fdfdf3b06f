"""seqeval's entity F1, by its cheapest call: one micro average, with no report."""

from seqeval.metrics import f1_score
from seqeval.scheme import IOB2


def micro_f1(gold, predicted, strict):
    options = {"mode": "strict", "scheme": IOB2} if strict else {}
    return lambda: f1_score(gold, predicted, **options)
