"""The chunks of a WAV or AIFF file: how much sound it really holds, and the notes beside the sound.

A recorder writes the size of its sound last, or now and then. If its battery dies, the size is too small,
and decoders believe it.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {
    b"RIFF": "little",
    b"RF64": "little",
    b"RIFX": "big",
    b"FORM": "big",
}
_SOUND = (b"data", b"SSND")
_FIRST_CHUNK = 12  # bytes
_CHUNK_HEADER = 8  # bytes: a name and a size
_RF64_SIZE_FIELD = slice(28, 36)  # RF64 keeps the size of its sound in its first chunk
_NAME = re.compile(rb"[\w][\w -]{3}")
_TAG_OR_PADDING = re.compile(rb"\x00?(TAG|APETAGEX|ID3|id3 |LIST|guan)|\x00*+\Z")
_UNKNOWN_SIZE = 0x7FFF_0000  # and over: what programs write to a pipe


class Chunk(NamedTuple):
    name: bytes
    start: int
    size: int
    size_field: slice

    @property
    def end(self) -> int:
        return self.start + self.size


class ChunkedFile:
    """A file's bytes. A file of another format has no chunks."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._order = _BYTE_ORDERS.get(data[:4], "little")
        self.is_chunked = data[:4] in _BYTE_ORDERS
        self.chunks = list(self._chunks()) if self.is_chunked else []
        self._sound = next((chunk for chunk in self.chunks if chunk.name in _SOUND), None)

    def content(self, name: bytes) -> bytes:
        """The contents of the first chunk of that name; empty if there is none."""
        return next((self.data[chunk.start : chunk.end] for chunk in self.chunks if chunk.name == name), b"")

    @property
    def is_joined(self) -> bool:
        """Whether another whole file follows."""
        return any(chunk.name in _BYTE_ORDERS for chunk in self.chunks)

    @property
    def is_cut_short(self) -> bool:
        return self._sound is not None and self._sound.end > len(self.data) and self._sound.size < _UNKNOWN_SIZE

    def finished(self) -> bytes:
        """The file as its recorder would have closed it: what follows the sound, and is nothing else, is sound."""
        sound = self._sound
        if sound is None or sound != self.chunks[-1]:
            return self.data
        ends_there = len(self.data) - sound.end < _CHUNK_HEADER or _TAG_OR_PADDING.match(self.data, sound.end)
        if ends_there and sound.end <= len(self.data):
            return self.data
        field = sound.size_field
        true_size = (len(self.data) - sound.start).to_bytes(field.stop - field.start, self._order)
        return b"".join([self.data[: field.start], true_size, memoryview(self.data)[field.stop :]])

    def _chunks(self) -> Iterator[Chunk]:
        chunk = self._chunk_at(_FIRST_CHUNK)
        while chunk is not None:
            yield chunk
            chunk = self._chunk_after(chunk)

    def _chunk_after(self, chunk: Chunk) -> Chunk | None:
        """An odd size is followed by a byte of padding, which some programs forget."""
        after_padding = self._chunk_at(chunk.end + chunk.size % 2)
        return self._chunk_at(chunk.end) if after_padding is None else after_padding

    def _chunk_at(self, place: int) -> Chunk | None:
        name = self.data[place : place + 4]
        start = place + _CHUNK_HEADER
        if start > len(self.data) or not _NAME.fullmatch(name):
            return None
        is_long = self.data.startswith(b"RF64") and name == b"data"
        field = _RF64_SIZE_FIELD if is_long else slice(place + 4, start)
        chunk = Chunk(name, start, int.from_bytes(self.data[field], self._order), field)
        # Samples can spell a name by chance, but hardly a size that fits as well.
        return chunk if name in _SOUND or name in _BYTE_ORDERS or chunk.end <= len(self.data) else None
