"""A damaged cache of compiled code costs a compilation, and nothing else."""

import pytest

from sentree.kernels.cpu import jit

DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "one bit changed": lambda content: content[:200] + bytes([content[200] ^ 1]) + content[201:],
}


def double(number):
    return 2 * number


def loads_from_the_cache():
    compiled = jit.entry(double)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"], ids=["index", "data"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_rebuilt_in_silence(monkeypatch, tmp_path, capfd, recwarn, suffix, damage):
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path)
    assert not loads_from_the_cache()
    (path,) = tmp_path.rglob(f"*{suffix}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert not loads_from_the_cache()
    assert loads_from_the_cache()
    assert capfd.readouterr() == ("", "")
    assert not recwarn
