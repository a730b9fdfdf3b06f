"""LangExtract's alignment, as its extract() calls it, with either of its tokenizers."""

from langextract.core.data import Extraction
from langextract.core.tokenizer import RegexTokenizer, UnicodeTokenizer
from langextract.resolver import Resolver


def align(cases, unicode):
    tokenizer = UnicodeTokenizer() if unicode else RegexTokenizer()

    def places(text, quotes):
        extractions = [Extraction("entity", quote) for quote in quotes]
        list(Resolver().align(extractions, text, 0, 0, tokenizer_inst=tokenizer))
        return [
            each.char_interval and [each.char_interval.start_pos, each.char_interval.end_pos] for each in extractions
        ]

    return lambda: [places(case["text"], case["quotes"]) for case in cases]
