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
