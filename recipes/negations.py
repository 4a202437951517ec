"""Prints the generated trees that teach the bundled models negation.

    python recipes/negations.py TREEBANK_FOLDER > negations.txt

They share no sentiment word with the pairs that benchmarks/negation.py measures on.
"""

import argparse
import csv
import random
from dataclasses import replace
from pathlib import Path

from sentree.engine import edits, format_tree, read_treebank, tokenise

MEASURED_PAIRS = Path(__file__).parents[1] / "benchmarks" / "negation_pairs.tsv"
NEGATORS = ("not", "n't", "never")
BE = ("is", "are", "was", "were")
_STEM = 5


def measured_words():
    with MEASURED_PAIRS.open(encoding="utf-8") as file:
        return {word.lower() for pair in csv.DictReader(file, delimiter="\t") for word in tokenise(pair["plain"])[0]}


def usable_phrases(train):
    """Short phrases with a sentiment that follow "is" or the like, and verb phrases that follow "to" or a modal.

    And neutral subjects, each with its form of "be".
    """
    labels = {}
    for tree in train:
        labels |= {tree.phrase(node).lower(): tree.labels[node] for node in range(len(tree)) if not tree.children(node)}
    # Any word of the pairs that the treebank does not call neutral is barred, and so is any word that begins like it.
    barred = {word[:_STEM] for word in measured_words() if labels.get(word) != 2} | {"like", "worth", "slow"}
    complements = {}
    actions = {}
    subjects = {}
    for tree in train:
        for node in range(len(tree)):
            if not tree.children(node):
                continue
            left, right = tree.children(node)
            phrase = edits.subtree(tree, right)
            head = tree.phrase(left).lower()
            words = [token.lower() for token in phrase.tokens]
            clean = all(word[:_STEM] not in barred and word not in (*NEGATORS, "no") for word in words)
            subject = edits.subtree(tree, left)
            if words[0] in BE and len(subject.tokens) <= 3 and set(subject.labels) == {2}:
                subjects[subject.text.lower()] = subject, words[0]
            if clean and tree.labels[right] != 2 and len(words) <= 4:
                if head in (*BE, "'s", "be", "so", "very", "more", "too", "as"):
                    complements[phrase.text.lower()] = phrase
                elif head in ("to", "will", "can", "'ll", "would", "should"):
                    actions[phrase.text.lower()] = phrase
    single = [phrase for phrase in complements.values() if len(phrase) == 1]  # everyday sentences favour these
    return [*complements.values(), *single * 3], list(actions.values()), list(subjects.values())


def labelled(tree, label):
    return replace(tree, labels=(*tree.labels[:-1], label))


def generated_tree(rng, complements, actions, subjects):
    """Labelled by rule: a negated positive is negative, a negated negative mildly positive or neutral.

    Only the predicate and the sentence get labels, since repeating the treebank's own would skew it toward them.
    """
    action = rng.random() < 0.2
    phrase = rng.choice(actions if action else complements)
    (subject, verb) = rng.choice(subjects)
    if action:
        subject = edits.word(rng.choice(("I", "we", "you", "they")))
        verb = rng.choice(("do", "did"))
    label = phrase.labels[-1]
    phrase = phrase.unlabelled()
    verb = edits.word(verb)
    if action or rng.random() < 0.7:
        negator = rng.choice(("not", "not", "n't", "n't", "never"))
        label = 1 if label > 2 else rng.choice((2, 3, 3, 3))
        if negator != "n't" and rng.random() < 0.4:
            phrase = labelled(edits.join(edits.word(negator), phrase), label)
        else:
            verb = edits.join(verb, edits.word(negator))
    predicate = edits.join(labelled(edits.join(verb, phrase), label), edits.word("."))
    return labelled(edits.join(subject.unlabelled(), predicate), label)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--count", type=int, default=3000)
    args = parser.parse_args()
    rng = random.Random(0)
    phrases = usable_phrases(read_treebank(args.data, "train"))
    for _ in range(args.count):
        print(format_tree(generated_tree(rng, *phrases)))


if __name__ == "__main__":
    main()
