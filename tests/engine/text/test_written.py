import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentree.engine.data.prose import as_prose
from sentree.engine.text.joined import sentence_nodes
from sentree.engine.text.sentences import parse_as_one
from sentree.engine.text.tokens import tokenise
from sentree.engine.text.written import token_stretches


def tokens_of(text):
    return [token for sentence in tokenise(text) for token in sentence]


def test_each_token_is_found_as_it_was_written():
    text = 'It  didn’t—"wow"…\nCafe\u0301 😡 well- ok'
    found = [text[start:end] for start, end in token_stretches(text, tokens_of(text))]
    assert found == ["It", "did", "n’t", "—", '"', "wow", '"', "…", "Cafe\u0301", "😡", "well-", "ok"]


def test_another_texts_tokens_are_not_placed():
    assert token_stretches("A fine film.", ["A", "dull", "film", "."]) is None


@given(st.text("ab .,!?'\"“”’—-…\n😡é\u200b()"))
def test_stretches_are_in_order_and_keep_their_letters(text):
    tokens = tokens_of(text)
    stretches = token_stretches(text, tokens)
    edges = [edge for stretch in stretches for edge in stretch]
    assert edges == sorted(edges)
    for token, (start, end) in zip(tokens, stretches, strict=True):
        assert list(filter(str.isalpha, text[start:end])) == list(filter(str.isalpha, token))


def test_tokens_are_joined_as_people_write():
    text, stretches = as_prose(["It", "does", "n't", "(", "``", "work", "''", ")", "."])
    assert text == "It doesn't (“work”)."
    assert [text[start:end] for start, end in stretches][1:3] == ["does", "n't"]


@pytest.mark.parametrize(
    ("text", "first_words"),
    [
        ("Mr. Smith is dull.", ["Mr."]),
        ('He said "Go." Why? Nobody knows 😡. fine.', ["He", "Why", "Nobody", "fine"]),
    ],
)
def test_a_joined_tree_gives_its_sentences_back(text, first_words):
    [tree] = parse_as_one([text])
    assert [tree.phrase(node).split()[0] for node in sentence_nodes(tree)] == first_words


def test_a_text_with_no_full_stops_gives_its_clauses():
    [tree] = parse_as_one(["the plot is dull and the jokes fall flat , " * 50])
    assert [tree.spans[node] for node in sentence_nodes(tree)][:2] == [(0, 60), (60, 120)]
