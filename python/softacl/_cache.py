"""KV caches on the caller's arrays: append, then attend."""

from __future__ import annotations

import math
import threading
from typing import Any

import numpy as np

from softacl import _native
from softacl._arrays import (
    NAMES,
    Array,
    Operand,
    check_floats,
    destination,
    empty,
    is_plain,
    plain_source,
    source,
)
from softacl._error import Error, renamed
from softacl._quant import Format
from softacl._store import Store


def _integers(value: Array, name: str, shape: tuple[int, ...], least: int, most: int) -> Array:
    """One number stands for all. A length of -1 in `shape` allows any."""
    numbers, code = (
        plain_source(value, name, _native.INT64) if is_plain(value) else source(value, name)
    )
    if "int" not in NAMES[code]:
        raise TypeError(f"{name} has the type {NAMES[code]}; it must hold integers")
    if numbers.ndim == 0 and -1 not in shape:
        numbers = np.full(shape, numbers)
    if numbers.ndim != len(shape) or any(
        want not in (n, -1) for n, want in zip(numbers.shape, shape)
    ):
        raise ValueError(
            f"{name} has the shape {numbers.shape}; it must be {shape}".replace("-1", "any")
        )
    if (bad := np.argwhere((numbers < least) | (numbers > most))).size:
        where = "".join(f"[{i}]" for i in bad[0])
        raise ValueError(
            f"{name}{where} is {numbers[tuple(bad[0])]}; it must be from {least} to {most}"
        )
    return numbers.astype(np.int64)


class _Cache:
    def __init__(
        self,
        keys: Array,
        values: Array,
        format: Format | None,
        key_scale: Array,
        value_scale: Array,
        paged: bool,
    ) -> None:
        self._keys = Store(keys, "keys", format, key_scale, paged)
        self._values = Store(values, "values", format, value_scale, paged)
        if (self._keys.codes.shape, self._keys.type) != (
            self._values.codes.shape,
            self._values.type,
        ):
            raise ValueError(
                f"values has the shape {tuple(values.shape)} and the type {values.dtype}; they "
                "must be those of keys"
            )
        if np.shares_memory(self._keys.codes[:1, :1], self._values.codes[:1, :1]):
            raise ValueError("keys and values share memory; each must have its own")
        self.keys, self.values = keys, values
        self.key_scale, self.value_scale = self._keys.scale, self._values.scale
        self.saturated = 0
        self._lock = threading.Lock()

    def dequantize(self) -> tuple[Array, Array]:
        """The keys and the values as attention sees them, in float32 and in the cache's shape."""
        with self._lock:
            return self._keys.dequantize(), self._values.dequantize()

    def _pair(self, keys: Array, values: Array, shape: tuple[int, ...]) -> list[Operand]:
        """`shape` has -1 for the number of tokens."""
        pair = [source(keys, "keys"), source(values, "values")]
        given, other = (operand[0].shape for operand in pair)
        if len(given) != len(shape) or any(want not in (n, -1) for n, want in zip(given, shape)):
            raise ValueError(
                f"keys has the shape {given}; it must be {shape}".replace("-1", "tokens")
            )
        if other != given:
            raise ValueError(f"values has the shape {other}; it must be that of keys, {given}")
        return pair

    def _write(self, tokens: list[Operand], places: tuple[Array, Array]) -> None:
        """Both sides are encoded before either is written, so a failure changes nothing."""
        stores = self._keys, self._values
        encoded = [store.encode(part, places) for store, part in zip(stores, tokens)]
        for store, part in zip(stores, encoded):
            store.write(part, places)
            self.saturated += part.saturated

    def _query(self, query: Array, batch: int) -> Operand:
        operand = source(query, "query")
        check_floats(operand, "query")
        shape, (heads, channels) = operand[0].shape, self._keys.codes.shape[2:]
        if (
            len(shape) != 4
            or batch not in (shape[0], -1)
            or not heads
            or not shape[1]
            or shape[1] % heads
            or shape[3] != channels
        ):
            raise ValueError(
                f"query has the shape {shape}; it must be ({'batch' if batch < 0 else batch}, a "
                f"multiple of {heads} heads, tokens, {channels})"
            )
        return operand

    def _attend(
        self,
        query: Array,
        operand: Operand,
        table: Any,
        lengths: Array,
        counts: Array,
        causal: bool,
        scale: float | None,
    ) -> Array:
        batch, heads, tokens, channels = operand[0].shape
        counts = _integers(tokens if counts is None else counts, "counts", (batch,), 0, tokens)
        out = empty(operand[0].shape, operand[1], query)
        target = destination(out, "out")
        (keys, key_scale, key_mode), (values, value_scale, value_mode) = (
            self._keys.operands(),
            self._values.operands(),
        )
        block, cache_heads = self._keys.codes.shape[1:3]
        factor = 1 / math.sqrt(max(channels, 1)) if scale is None else float(scale)
        # The library ignores the counts of a single query, so its keys are taken away instead.
        lengths = np.where(counts > 0, lengths, 0)
        try:
            _native.attention(
                target,
                operand,
                keys,
                values,
                key_scale,
                value_scale,
                table,
                counts.tobytes(),
                lengths.tobytes(),
                heads,
                cache_heads,
                block,
                key_mode,
                value_mode,
                factor,
                causal,
            )
        except Error as error:
            raise renamed(error, key="keys", value="values") from None
        return out


class KVCache(_Cache):
    """A cache of (batch, heads, tokens, channels), kept in `keys` and `values` where they lie.

    Args:
        keys, values: int8, an 8-bit float type, uint8 with `format`, float16 or bfloat16.
        format: What uint8 arrays hold: "int8", "e4m3", "e5m2" or "hifloat8".
        key_scale, value_scale: Fixed scales that broadcast to the cache, and vary by head and
            channel, or by head and token. Without them each token gets its own in each head.

    Attributes:
        lengths: How many tokens each sequence has. Set it, or an item of it, to cut them short.
        key_scale, value_scale: The scales in use, which broadcast to the cache.
        saturated: How many values did not fit their fixed scales, NaNs included.
    """

    def __init__(
        self,
        keys: Array,
        values: Array,
        *,
        format: Format | None = None,
        key_scale: Array = None,
        value_scale: Array = None,
    ) -> None:
        super().__init__(keys, values, format, key_scale, value_scale, paged=False)
        self.lengths: Array = np.zeros(len(self._keys.codes), np.int64)

    def _checked_lengths(self) -> Array:
        batch, room = self._keys.codes.shape[:2]
        return _integers(self.lengths, "lengths", (batch,), 0, room)

    def append(self, keys: Array, values: Array, counts: Array = None) -> None:
        """Quantises (batch, heads, tokens, channels), and puts them after each sequence's last.

        If the batch is padded on the right, `counts` says how many tokens of each row are real.
        """
        batch, room, heads, channels = self._keys.codes.shape
        pair = self._pair(keys, values, (batch, heads, -1, channels))
        tokens = pair[0][0].shape[2]
        counts = _integers(tokens if counts is None else counts, "counts", (batch,), 0, tokens)
        rows, offsets = np.nonzero(np.arange(tokens) < counts[:, None])
        with self._lock:
            lengths = self._checked_lengths()
            if (full := np.flatnonzero(lengths + counts > room)).size:
                at = full[0]
                raise ValueError(
                    f"keys adds {counts[at]} tokens to the {lengths[at]} of sequence {at}; the "
                    f"cache has room for {room}"
                )
            self._write(
                [(array[rows, :, offsets], code) for array, code in pair],
                (rows, lengths[rows] + offsets),
            )
            self.lengths = lengths + counts

    def attend(
        self, query: Array, counts: Array = None, *, causal: bool = True, scale: float | None = None
    ) -> Array:
        """Attention of (batch, query heads, tokens, channels) over the cache, in the query's type.

        Args:
            query: float32, float16 or bfloat16. Neighbouring heads share a head of the cache.
            counts: As for `append`. Rows of padding come out as zeros.
            causal: The queries belong to the newest tokens, and see no later ones.
            scale: What the scores are multiplied by; 1 / sqrt(channels) by default.
        """
        operand = self._query(query, len(self._keys.codes))
        with self._lock:
            return self._attend(
                query, operand, None, self._checked_lengths(), counts, causal, scale
            )


class PagedKVCache(_Cache):
    """A cache of (blocks, tokens of a block, heads, channels), as in vLLM.

    The arguments and attributes are those of `KVCache`, but the caller keeps the lengths.
    """

    def __init__(
        self,
        keys: Array,
        values: Array,
        *,
        format: Format | None = None,
        key_scale: Array = None,
        value_scale: Array = None,
    ) -> None:
        super().__init__(keys, values, format, key_scale, value_scale, paged=True)

    def append(self, keys: Array, values: Array, slots: Array) -> None:
        """Quantises (tokens, heads, channels) into their slots: block * block size + position.

        A slot of -1 marks padding, which is skipped.
        """
        blocks, size, heads, channels = self._keys.codes.shape
        pair = self._pair(keys, values, (-1, heads, channels))
        slots = _integers(slots, "slots", pair[0][0].shape[:1], -1, blocks * size - 1)
        real = slots >= 0
        with self._lock:
            self._write([(array[real], code) for array, code in pair], np.divmod(slots[real], size))

    def attend(
        self,
        query: Array,
        block_table: Array,
        lengths: Array,
        counts: Array = None,
        *,
        causal: bool = True,
        scale: float | None = None,
    ) -> Array:
        """As `KVCache.attend`. Row i of `block_table` lists the blocks of sequence i, which has
        `lengths[i]` tokens. Entries past those are ignored.
        """
        operand = self._query(query, -1)
        batch = len(operand[0])
        table = _integers(block_table, "block_table", (batch, -1), -(2**31), 2**31 - 1)
        lengths = _integers(
            lengths, "lengths", (batch,), 0, table.shape[1] * self._keys.codes.shape[1]
        )
        with self._lock:
            return self._attend(
                query,
                operand,
                (table.astype(np.int32), _native.INT32),
                lengths,
                counts,
                causal,
                scale,
            )
