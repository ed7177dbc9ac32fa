"""Java's random numbers and Weka's shuffle, computed in bulk."""

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Integers

MULTIPLIER, INCREMENT, MASK = 0x5DEECE66D, 11, (1 << 48) - 1
BATCH = 8192

# The state k steps on is _SCALES[k-1]·state + _OFFSETS[k-1]. Overflow past 64 bits is harmless,
# as only the low 48 count.
_SCALES = np.cumprod(np.full(BATCH, MULTIPLIER, dtype=np.uint64))
_OFFSETS = (np.cumsum(_SCALES) - _SCALES + np.uint64(1)) * np.uint64(INCREMENT)


class JavaRandom:
    """A generator that gives the same numbers as `java.util.Random` for the same seed."""

    def __init__(self, seed: int) -> None:
        self._state = (int(seed) ^ MULTIPLIER) & MASK

    def _next_states(self, count: int) -> NDArray[np.int64]:
        """Return the next `count` states, at most `BATCH`, without advancing the generator."""
        states = _SCALES[:count] * np.uint64(self._state) + _OFFSETS[:count]
        return states.view(np.int64) & MASK

    @property
    def seed(self) -> int:
        """The seed of a generator that would give the numbers that this one gives next."""
        return self._state ^ MULTIPLIER

    def integers(self, count: int) -> NDArray[np.int64]:
        """Return the next `count` signed numbers of 32 bits, as `nextInt()` does."""
        states = np.empty(count, dtype=np.int64)
        for start in range(0, count, BATCH):
            states[start : start + BATCH] = batch = self._next_states(min(BATCH, count - start))
            self._state = int(batch[-1])
        return (states >> 16).astype(np.int32).astype(np.int64)

    def uniform(self) -> float:
        """Return the next number in [0, 1), as `nextDouble` does."""
        high, low = self._next_states(2).tolist()
        self._state = low
        return (((high >> 22) << 27) + (low >> 21)) / (1 << 53)

    def uniforms(self, count: int) -> NDArray[np.float64]:
        """Return the next `count` numbers that `uniform` would, of shape (count,)."""
        draws = np.empty(count)
        for first in range(0, count, BATCH // 2):
            states = self._next_states(min(BATCH, 2 * (count - first)))
            self._state = int(states[-1])
            bits = ((states[::2] >> 22) << 27) + (states[1::2] >> 21)
            draws[first : first + len(bits)] = bits / (1 << 53)
        return draws

    def integer(self) -> int:
        """Return the next signed number of 32 bits, as `nextInt()` does."""
        return int(self.integers(1)[0])

    def below(self, bounds: Integers) -> NDArray[np.int32]:
        """Return `nextInt(bound)` for each of `bounds` in turn, in an array of the same shape."""
        draws = np.empty(len(bounds), dtype=np.int32)
        done = 0
        while done < len(bounds):
            # A rejected draw ends a batch, and large bounds reject more often.
            size = min(BATCH, max(64, (1 << 32) // int(bounds[done])))
            batch = bounds[done : done + size].astype(np.int64)
            states = self._next_states(len(batch))
            bits = states >> 17
            remainders = bits % batch
            rejected = bits - remainders + batch > 1 << 31
            accepted = int(rejected.argmax()) if rejected.any() else len(batch)
            values = np.where(batch & (batch - 1), remainders, (batch * bits) >> 31)
            draws[done : done + accepted] = values[:accepted]
            self._state = int(states[min(accepted, len(batch) - 1)])
            done += accepted
        return draws

    def shuffle(self, count: int) -> NDArray[np.int32]:
        """Return the permutation, of shape (count,), that Weka's Fisher-Yates shuffle gives."""
        partners = np.zeros(count, dtype=np.int32)
        partners[:0:-1] = self.below(np.arange(count, 1, -1, dtype=np.int32))
        return _replay_swaps(partners)

    def shuffle_tail(self, count: int, size: int) -> NDArray[np.int32]:
        """Return a permutation (count,) whose last `size` items are drawn without replacement."""
        partners = np.arange(count, dtype=np.int32)
        partners[count - size :] = self.below(np.arange(count, count - size, -1))[::-1]
        return _replay_swaps(partners)


def _replay_swaps(partners: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return the permutation made by swapping each index j with `partners[j]`, from the last down.

    Index j ends with what its partner held at that moment. That is the partner's own item, unless
    an earlier swap, with an index above j, had put that index's item there.
    """
    count = len(partners)
    keys = partners.astype(np.int64) << 32
    keys |= np.arange(count, dtype=np.int32)
    keys.sort()
    indices, targets = keys.astype(np.int32), (keys >> 32).astype(np.int32)
    del keys
    same_target = targets[1:] == targets[:-1]

    # held[p] becomes the item at p just before p's own swap. If that swap is with p itself, no
    # later one can reach the item, so it does not matter that p then counts as its own source.
    held = np.arange(count, dtype=np.int32)
    latest = np.flatnonzero(np.r_[True, ~same_target][:count])  # A random mask would be slower.
    held[targets.take(latest)] = indices.take(latest)
    held = find_roots(held)

    order = np.empty(count, dtype=np.int32)
    shared = np.flatnonzero(same_target)
    targets[shared] = held.take(indices[1:].take(shared))
    order[indices] = targets
    return order


def find_roots(links: NDArray[np.int32]) -> NDArray[np.int32]:
    """Overwrite each of `links` (n,) with the index at which its chain ends, and return them.

    `links[i]` is the index that follows i, and a chain ends at an index that links to itself.
    """
    moving = np.flatnonzero(links.take(links) != links)
    while len(moving):
        further = links.take(links.take(moving))
        links[moving] = further
        moving = moving.compress(links.take(further) != further)
    return links
