"""How models handle negation, and the extra training trees that teach it.

    python benchmarks/negation.py measure TREEBANK_FOLDER [MODEL ...]
    python benchmarks/negation.py lessons TREEBANK_FOLDER > negation.txt

negation_pairs.tsv holds 50 positive and 50 negative everyday sentences with their negations, written and labelled by
a language model. The lessons share no sentiment word with them.
"""

import argparse
import csv
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from sentree.engine import edits, format_tree, load_model, read_treebank, tokenise

NEGATORS = ("not", "n't", "never")
LESSONS = 3000
BE = ("is", "are", "was", "were")
_STEM = 5


def read_pairs():
    with Path(__file__).with_name("negation_pairs.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def on_pairs(model, pairs):
    """A negated positive must be classed negative. A negated negative must have a higher sentiment than before."""
    plain, negated = (model.predict([pair[form] for pair in pairs]) for form in ("plain", "negated"))
    positive = np.array([pair["sentiment"] == "positive" for pair in pairs])
    rose = np.array([after.sentiment[-1] > before.sentiment[-1] for before, after in zip(plain, negated, strict=True)])
    return (negated.root_labels < 2)[positive], rose[~positive]


def on_treebank(model, trees):
    """The same for each phrase of `trees` that is a negator, perhaps after a verb, and a phrase that is not neutral."""
    turned, rose = [], []
    for found in model.predict(trees):
        tree = found.tree
        for node in range(len(tree)):
            if tree.children(node):
                left, right = tree.children(node)
                start, end = tree.spans[left]
                if end - start <= 2 and tree.tokens[end - 1].lower() in NEGATORS:
                    if tree.labels[right] > 2:
                        turned.append((found.labels[node] < 2, tree.labels[node] < 2))
                    elif tree.labels[right] < 2:
                        gold = tree.labels[node] > tree.labels[right]
                        rose.append((found.sentiment[node] > found.sentiment[right], gold))
    return np.array(turned), np.array(rose)


def measure(args):
    def share(outcomes):
        return f"{np.mean(outcomes):.0%} of {len(outcomes)}"

    trees = read_treebank(args.data, args.split)
    print(f"| Model | Pairs: turn negative | Pairs: less negative | {args.split}: turn negative | less negative |")
    print("|---" * 5 + "|")
    for name in args.models:
        model = load_model(name)
        phrases = on_treebank(model, trees)
        cells = [*on_pairs(model, read_pairs()), *(outcomes[:, 0] for outcomes in phrases)]
        print(f"| {name} | {' | '.join(map(share, cells))} |")
    print(f"| gold labels | | | {' | '.join(share(outcomes[:, 1]) for outcomes in phrases)} |")


def usable_phrases(train):
    """Short phrases with a sentiment that follow "is" or the like, and verb phrases that follow "to" or a modal.

    And neutral subjects, each with its form of "be".
    """
    labels = {}
    for tree in train:
        labels |= {tree.phrase(node).lower(): tree.labels[node] for node in range(len(tree)) if not tree.children(node)}
    in_pairs = {word.lower() for pair in read_pairs() for word in tokenise(pair["plain"])[0]}
    # Any word of the pairs that the treebank does not call neutral is barred, and so is any word that begins like it.
    barred = {word[:_STEM] for word in in_pairs if labels.get(word) != 2} | {"like", "worth", "slow"}
    complements, actions, subjects = {}, {}, {}
    for tree in train:
        for node in range(len(tree)):
            if not tree.children(node):
                continue
            left, right = tree.children(node)
            phrase, head = edits.subtree(tree, right), tree.phrase(left).lower()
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


def lesson(rng, complements, actions, subjects):
    """Labelled by rule: a negated positive is negative, a negated negative mildly positive or neutral.

    Only the predicate and the sentence get labels, since repeating the treebank's own would skew it toward them.
    """
    action = rng.random() < 0.2
    phrase, (subject, verb) = rng.choice(actions if action else complements), rng.choice(subjects)
    if action:
        subject, verb = edits.word(rng.choice(("I", "we", "you", "they"))), rng.choice(("do", "did"))
    verb, phrase, label = edits.word(verb), edits.unlabelled(phrase), phrase.labels[-1]
    if action or rng.random() < 0.7:
        negator, label = rng.choice(("not", "not", "n't", "n't", "never")), 1 if label > 2 else rng.choice((2, 3, 3, 3))
        if negator != "n't" and rng.random() < 0.4:
            phrase = labelled(edits.join(edits.word(negator), phrase), label)
        else:
            verb = edits.join(verb, edits.word(negator))
    predicate = edits.join(labelled(edits.join(verb, phrase), label), edits.word("."))
    return labelled(edits.join(edits.unlabelled(subject), predicate), label)


def lessons(args):
    rng, phrases = random.Random(0), usable_phrases(read_treebank(args.data, "train"))
    for _ in range(args.count):
        print(format_tree(lesson(rng, *phrases)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["measure", "lessons"])
    parser.add_argument("data")
    parser.add_argument("models", nargs="*", default=["rntn", "treelstm", "lstm"])
    parser.add_argument("--split", default="test")
    parser.add_argument("--count", type=int, default=LESSONS)
    args = parser.parse_intermixed_args()
    {"measure": measure, "lessons": lessons}[args.job](args)


if __name__ == "__main__":
    main()
