"""The models' equations written plainly in float64, sharing no code with the executors."""

import numpy as np


def softmax(logits):
    shares = np.exp(logits - logits.max())
    return shares / shares.sum()


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def cross_entropy(probabilities, targets):
    return -sum(np.log(row[target]) for row, target in zip(probabilities, targets, strict=True) if target >= 0)


def rntn(weights, tree, word_rows, nudges=None):
    """Each node's vector and class probabilities. `nudges` are added to the vectors, to differentiate by them."""
    words, vectors = iter(word_rows), []
    for node in range(len(tree)):
        if tree.children(node):
            x = np.concatenate([vectors[child] for child in tree.children(node)])
            vector = np.tanh(np.array([x @ piece @ x for piece in weights["V"]]) + weights["W"] @ x + weights["b"])
        else:
            vector = weights["L"][next(words)]
        vectors.append(vector if nudges is None else vector + nudges[node])
    return np.array(vectors), np.array([softmax(weights["Ws"] @ vector + weights["bs"]) for vector in vectors])


def finite_differences(loss, array, step=1e-6):
    """The derivative of `loss()` by each entry of `array`, which `loss` must read."""
    gradient = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        kept = array[index]
        array[index] = kept + step
        above = loss()
        array[index] = kept - step
        gradient[index] = (above - loss()) / (2 * step)
        array[index] = kept
    return gradient


def directional_difference(loss, array, direction, step=1e-6):
    kept = array.copy()
    array += step * direction
    above = loss()
    array -= 2 * step * direction
    below = loss()
    array[:] = kept
    return (above - below) / (2 * step)


def mix(key, number):
    bits = (key + number * 0x9E3779B9) % 2**32
    bits = (bits ^ bits >> 16) * 0x85EBCA6B % 2**32
    bits = (bits ^ bits >> 13) * 0xC2B2AE35 % 2**32
    return bits ^ bits >> 16


def uniform(noise, row, salt, unit):
    """The number that decides whether dropout keeps a unit; `salt` is the operation's place in its program."""
    key = mix(mix(mix(mix(noise.seed, 1), noise.step), row), salt)
    return (mix(key, unit) >> 8) / 2**24


def recursive(weights, tree, word_rows):
    return rntn({**weights, "V": np.zeros((1, 2 * len(weights["b"]), 2 * len(weights["b"])))}, tree, word_rows)


def treelstm(weights, tree, word_rows):
    words, vectors, memories = iter(word_rows), [], []
    for node in range(len(tree)):
        children = tree.children(node)
        x = np.concatenate([vectors[child] for child in children]) if children else weights["L"][next(words)]
        kind = "U" if children else "W"
        gates = ["i", "o", "u", "fl", "fr"][: 3 + len(children)]
        i, o, u, *forgets = (weights[f"{kind}_{gate}"] @ x + weights[f"b_{gate}{kind}"] for gate in gates)
        kept = sum(sigmoid(f) * memories[child] for f, child in zip(forgets, children, strict=True))
        memories.append(sigmoid(i) * np.tanh(u) + kept)
        vectors.append(sigmoid(o) * np.tanh(memories[-1]))
    return np.array(vectors), np.array([softmax(weights["Ws"] @ vector + weights["bs"]) for vector in vectors])


def _recurrent_step(settings, from_x, from_h, h, c):
    if settings.arch == "rnn":
        activation = {"tanh": np.tanh, "sigmoid": sigmoid, "relu": lambda x: np.maximum(x, 0)}[settings.activation]
        return activation(from_x["h"] + from_h["h"]), c
    if settings.arch == "gru":
        r, z = (sigmoid(from_x[gate] + from_h[gate]) for gate in "rz")
        return (1 - z) * np.tanh(from_x["n"] + r * from_h["n"]) + z * h, c
    i, f, o = (sigmoid(from_x[gate] + from_h[gate]) for gate in "ifo")
    c = f * c + i * np.tanh(from_x["u"] + from_h["u"])
    return o * np.tanh(c), c


def read_sequence(weights, settings, inputs, nudges=None, first=None, suffix=""):
    """States as (layer, direction, word, unit), and each layer's last state and memory, summed over its directions."""
    gates, ways = {"rnn": "h", "gru": "rzn", "lstm": "ifuo"}[settings.arch], 1 + settings.bidirectional
    states, last = (
        np.zeros((settings.layers, ways, len(inputs), settings.dim)),
        np.zeros((settings.layers, 2, settings.dim)),
    )
    for layer in range(settings.layers):
        for way in range(ways):
            (h, c), name = (
                np.zeros((2, settings.dim)) if first is None else first[layer],
                f".{layer + 1}{'r' * way}{suffix}",
            )
            for word in range(len(inputs))[:: -1 if way else 1]:
                from_x = {g: weights[f"W_{g}{name}"] @ inputs[word] + weights[f"b_{g}{name}"] for g in gates}
                from_h = {g: weights[f"U_{g}{name}"] @ h + weights[f"c_{g}{name}"] for g in gates}
                h, c = _recurrent_step(settings, from_x, from_h, h, c)
                h = states[layer, way, word] = h if nudges is None else h + nudges[layer, way, word]
            last[layer] += (h, c)
        inputs = np.concatenate(states[layer], axis=1)
    return states, last


def read_phrase(weights, settings, word_rows, nudges=None):
    """Its states, its vector, and its class probabilities."""
    states, _ = read_sequence(weights, settings, weights["L"][word_rows], nudges)
    vector = np.concatenate([own[0 if way else -1] for way, own in enumerate(states[-1])])
    return states, vector, softmax(weights["Ws"] @ vector + weights["bs"])


def any_model(weights, settings, tree, word_rows):
    """Each node's vector and class probabilities."""
    if tree_network := {"rntn": rntn, "recursive": recursive, "treelstm": treelstm}.get(settings.arch):
        return tree_network(weights, tree, word_rows)
    phrases = [read_phrase(weights, settings, word_rows[start:end])[1:] for start, end in tree.spans]
    return tuple(np.array(column) for column in zip(*phrases, strict=True))
