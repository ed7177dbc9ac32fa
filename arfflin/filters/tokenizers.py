"""Cutting texts into words, as Weka's tokenizers do, stemming them and leaving out stop words."""

import re
import string
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from arfflin import DataError, UsageError, quote, record_departure

DELIMITERS = " \r\n\t.,;:'\"()?!"
FLAGS = {
    "WordTokenizer": ("-delimiters",),
    "NGramTokenizer": ("-max", "-min", "-delimiters"),
    "CharacterNGramTokenizer": ("-max", "-min"),
    "AlphabeticTokenizer": (),
}
HANDLER_FLAGS = {"Null": (), "WordsFromFile": ("-stopwords",), "RegExpFromFile": ("-stopwords",)}
STEMMER_FLAGS = {"NullStemmer": (), "SnowballStemmer": ("-S",)}
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"', "%": "%"}
_ESCAPES = str.maketrans({plain: "\\" + letter for letter, plain in _ESCAPED.items()})
_WORD = re.compile(r'"((?:[^"\\]|\\.)*)"|(\S+)', re.DOTALL)
_JAVA_CLASSES = {
    r"\p{Punct}": re.escape(string.punctuation),
    r"\p{Space}": r"\s",
    r"\p{Digit}": r"\d",
}
_BLANKS = "".join(map(chr, range(33)))

Split = Callable[[str], list[str]]
"""A function from a text to its tokens. Empty tokens may be among them, and do not count."""


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[0]), text)


def _parse(spec: str, flag: str, known: dict[str, tuple[str, ...]]) -> tuple[str, dict[str, str]]:
    """Return the short name and the options of a class that is given in Weka's manner."""
    name, *words = [plain or _unescape(quoted) for quoted, plain in _WORD.findall(spec)] or [""]
    if (short := name.rpartition(".")[2]) not in known:
        raise UsageError(f"{flag} {quote(name)} is not here; give one of {', '.join(known)}")
    if len(words) % 2 or not set(words[::2]) <= set(known[short]):
        wanted = (
            f"takes {', '.join(known[short])}, each with a value" if known[short] else "has none"
        )
        raise UsageError(f"{flag} has the options {quote(' '.join(words))}, but {short} {wanted}")
    return short, dict(zip(words[::2], words[1::2], strict=True))


@dataclass(frozen=True)
class Tokenizer:
    """One of Weka's tokenizers. `shortest` and `longest` are the lengths of its n-grams."""

    name: str
    delimiters: str
    shortest: int
    longest: int

    @classmethod
    def parse(cls, spec: str) -> "Tokenizer":
        """Return the tokenizer for a text such as `NGramTokenizer -max 2`."""
        name, options = _parse(spec, "-tokenizer", FLAGS)
        lengths = options.get("-min", "1"), options.get("-max", "3")
        if not all(re.fullmatch("[1-9][0-9]{0,3}", length) for length in lengths):
            raise UsageError(f"{name}'s -min and -max must be whole numbers from 1 to 9999")
        if int(lengths[0]) > int(lengths[1]):
            raise UsageError(f"{name}'s -min is above its -max, which is {lengths[1]}")
        delimiters = _unescape(options.get("-delimiters") or DELIMITERS)
        return cls(name, delimiters, int(lengths[0]), int(lengths[1]))

    def __str__(self) -> str:
        is_plain = not re.search("[ \r\n\t\"']", self.delimiters)
        delimiters = self.delimiters if is_plain else f'"{self.delimiters.translate(_ESCAPES)}"'
        values = {"-max": self.longest, "-min": self.shortest, "-delimiters": delimiters}
        options = "".join(f" {flag} {values[flag]}" for flag in FLAGS[self.name])
        return f"weka.core.tokenizers.{self.name}{options}"

    def splitter(self) -> Split:
        """Return the function that cuts one text."""
        if self.name == "AlphabeticTokenizer":
            return re.compile("[a-zA-Z]+").findall
        if self.name == "WordTokenizer":
            first = self.delimiters[0]
            table = dict.fromkeys(map(ord, self.delimiters), first)
            return lambda text: text.translate(table).split(first)
        lengths = range(self.shortest, self.longest + 1)
        if self.name == "CharacterNGramTokenizer":
            return lambda text: [text[i : i + n] for n in lengths for i in range(len(text) - n + 1)]
        cut = _compile(f"[{self.delimiters}]+", "-delimiters").split
        return lambda text: _word_grams([*filter(None, cut(text))], lengths)


def stemmer_algorithm(spec: str) -> str:
    """Return Snowball's name for a stemmer such as `SnowballStemmer -S german`, or "" for none."""
    name, options = _parse(spec, "-stemmer", STEMMER_FLAGS)
    if name == "NullStemmer":
        return ""
    import snowballstemmer

    if (algorithm := options.get("-S", "porter").lower()) not in snowballstemmer.algorithms():
        known = ", ".join(sorted(snowballstemmer.algorithms()))
        raise UsageError(f"SnowballStemmer has no -S {quote(algorithm)}; give one of {known}")
    return algorithm


def stems(words: list[str], algorithm: str) -> list[str]:
    """Return the stem of each of `words`, by the Snowball stemmer of this name."""
    import snowballstemmer

    return snowballstemmer.stemmer(algorithm).stemWords(words)


def _word_grams(words: list[str], lengths: range) -> list[str]:
    runs = (zip(*(words[i:] for i in range(n)), strict=False) for n in lengths if n <= len(words))
    return [gram.strip(_BLANKS) for run in runs for gram in map(" ".join, run)]


def _compile(pattern: str, what: str) -> re.Pattern[str]:
    for name, members in _JAVA_CLASSES.items():
        pattern = pattern.replace(name, members if what == "-delimiters" else f"[{members}]")
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return re.compile(pattern, re.ASCII)
    except re.error as error:
        raise UsageError(f"{what}: {quote(pattern)} is no regular expression: {error}") from None


@dataclass(frozen=True)
class StopWords:
    """The `entries` of a file of stop words, which are regular expressions if `are_patterns`."""

    entries: frozenset[str] = frozenset()
    are_patterns: bool = False

    @staticmethod
    def parse(spec: str) -> tuple[str, str]:
        """Return the short name of the handler in `spec`, and its file, without reading that."""
        if spec.rpartition(".")[2].strip() == "Rainbow":
            remedy = 'give a list of your own with "WordsFromFile -stopwords FILE"'
            raise UsageError(f"Weka's Rainbow list of stop words is not here; {remedy}")
        name, options = _parse(spec, "-stopwords-handler", HANDLER_FLAGS)
        if name != "Null" and not options:
            raise UsageError(f'{name} needs a file, as in "{name} -stopwords FILE"')
        return name, options.get("-stopwords", "")

    @classmethod
    def read(cls, spec: str, as_weka: bool) -> "StopWords":
        """Return the stop words of a handler such as `WordsFromFile -stopwords FILE`."""
        name, path = cls.parse(spec)
        if name == "Null":
            return cls()
        try:
            lines = Path(path).expanduser().read_text("utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or "it is not UTF-8"
            raise DataError(f"cannot read the stop words: {cause}", path) from None
        entries = frozenset(line for line in map(str.strip, lines) if line and line[0] != "#")
        if name == "RegExpFromFile":
            return cls(entries, are_patterns=True)
        if not as_weka and (lowered := frozenset(map(str.lower, entries))) != entries:
            record_departure("stop words with capitals were left out too")
            return cls(lowered)
        return cls(entries)

    def stemmed(self, algorithm: str) -> "StopWords":
        """Return them with their stems, since they are compared with the stems of the texts."""
        if self.are_patterns or (more := {*stems(list(self.entries), algorithm)}) <= self.entries:
            return self
        record_departure("the stems of the stop words were left out too")
        return StopWords(self.entries | more)

    def matches(self, words: list[str]) -> list[bool]:
        """Tell for each of `words` whether it is a stop word."""
        plain = [word.strip(_BLANKS).lower() for word in words]
        if not self.are_patterns:
            return list(map(self.entries.__contains__, plain))
        patterns = [_compile(entry, "-stopwords").fullmatch for entry in self.entries]
        return [any(match(word) for match in patterns) for word in plain]
