"""Telling the columns that give the spread about a mean spectrum from spectra."""

from collections.abc import Mapping

from ...tables import AVERAGES, SPREADS, Heading, words_in


def spreads_among(headings: Mapping[str, Heading]) -> set[str]:
    """The labels of such columns: sd beside mean, or petal_sd beside petal. Without its mean, SD may be a site."""
    words = {label: _words(heading) for label, heading in headings.items()}
    spreads = {label for label in words if set(words[label]) & set(SPREADS)}
    averaged = {_subject(words[label]) for label in words if label not in spreads}
    return {label for label in spreads if _subject(words[label]) in averaged}


def _words(heading: Heading) -> list[str]:
    if heading.stem in SPREADS:  # which may be two words
        return [heading.stem]
    return words_in(heading.name)


def _subject(words: list[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in (*SPREADS, *AVERAGES, "percent"))
