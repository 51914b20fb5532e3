"""Makes sets of real sentence embeddings from the definitions of GCIDE, a free English dictionary.

scripts/embeddings installs what this needs, and runs it. docs/benchmarks/peers.md has the sets.
"""

from __future__ import annotations

import argparse
import gzip
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")
QUERIES = 5000

# A set's model, and the rows of its base.
SETS = {
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", 100_000),
    "mpnet": ("sentence-transformers/all-mpnet-base-v2", 30_000),
}

# An entry starts in the first column, with its headword and its \Pro*nun"ci*a"tion\.
ENTRY = re.compile(r"^(?=\S[^\\\n]*\\)", re.MULTILINE)
PART_OF_SPEECH = re.compile(r"\\[^\\]*?\b(n|a|adv|v|prep|interj|conj|pron)\.")
NUMBERED_SENSE = re.compile(r" {3}\d+\. ")
SUBJECT = re.compile(r"\(([A-Z][a-z]+)\b[^()]*\)\s*")
BRACKETS = re.compile(r"\[[^][]*\]")


class Sense(NamedTuple):
    headword: str
    definition: str
    label: str  # the dictionary's subject, such as Zool, or else the part of speech


def without_brackets(text: str) -> str:
    """Etymologies, sources and accents are in square brackets, which nest."""
    count = 1
    while count:
        text, count = BRACKETS.subn("", text)
    return text


def senses_of(entry: str) -> Iterator[Sense]:
    headword = entry.partition("\\")[0].strip()
    part = PART_OF_SPEECH.search(entry[:200])
    first, *others = entry.split("\n\n")
    heading, _, body = without_brackets(first).partition("\n")
    subject = SUBJECT.search(heading)
    paragraphs = [f"{subject[0]} {body}" if subject else body]
    # The paragraphs without a number are quotations, notes and synonyms.
    paragraphs += [without_brackets(text) for text in others if NUMBERED_SENSE.match(text)]
    for paragraph in paragraphs:
        text = " ".join(re.sub(r"[{}]|--\S.*|^\s*\d+\. ", "", paragraph).split())
        subject = SUBJECT.match(text)
        definition = text[subject.end() :] if subject else text
        if 4 <= len(definition.split()) <= 60 and "\\" not in definition:
            label = subject or part
            yield Sense(headword, definition, label[1] if label else "other")


def read_senses() -> list[Sense]:
    """Distinct definitions, in a fixed random order."""
    text = gzip.decompress(DICTIONARY.read_bytes()).decode("latin-1")
    senses = (sense for entry in ENTRY.split(text)[1:] for sense in senses_of(entry))
    distinct = list({sense.definition: sense for sense in senses}.values())
    random.Random(1).shuffle(distinct)
    return distinct


def make_set(name: str, senses: list[Sense], folder: Path, bfloat16: bool) -> None:
    import torch  # these are slow to import, so not for --help
    from sentence_transformers import SentenceTransformer

    model_name, rows = SETS[name]
    model = SentenceTransformer(model_name)
    held_out, base = senses[:QUERIES], senses[QUERIES : QUERIES + rows]
    names = sorted({sense.label for sense in senses})
    numbers = {label: number for number, label in enumerate(names)}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "label_names.txt").write_text("".join(f"{label}\n" for label in names))
    for file, part in (("labels", base), ("query_labels", held_out)):
        np.save(folder / file, np.array([numbers[sense.label] for sense in part], dtype=np.int32))
    for file, texts in (
        ("words", [sense.headword for sense in held_out]),
        ("sentences", [sense.definition for sense in held_out]),
        ("base", [sense.definition for sense in base]),
    ):
        print(f"{folder / file}.npy: embedding {len(texts):,} texts", file=sys.stderr)
        with torch.autocast(model.device.type, torch.bfloat16, enabled=bfloat16):
            np.save(folder / file, model.encode(texts, show_progress_bar=sys.stderr.isatty()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/embeddings", description=__doc__.split("\n")[0])
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"{' or '.join(SETS)}; default: all")
    parser.add_argument("--out", type=Path, default=Path("embeddings"), help="default: %(default)s")
    parser.add_argument(
        "--bfloat16", action="store_true", help="twice as fast, if the processor has that type"
    )
    arguments = parser.parse_args()
    for name in set(arguments.sets) - SETS.keys():
        parser.error(f"no set {name}; choose from {', '.join(SETS)}")
    senses = read_senses()
    for name in arguments.sets or SETS:
        make_set(name, senses, arguments.out / name, arguments.bfloat16)


if __name__ == "__main__":
    main()
