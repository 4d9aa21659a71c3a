"""A case as a list of features, and as text: `buffer bytes=4096; kernel grid=1 block=32 ...; math pipe=ffma ...`.

Buffers come first and are numbered from 0. Each `kernel` is followed by the steps of its loop, any of which can be
removed or changed. The kernels are launched in turn, as many times over as `program rounds=` says.
"""

from typing import Any

# The key `kind` says what a feature is, and the others are its settings.
Feature = dict[str, Any]


def to_text(features: list[Feature]) -> str:
    def words(feature: Feature) -> list[str]:
        return [feature["kind"], *(f"{key}={value}" for key, value in feature.items() if key != "kind")]

    return "; ".join(" ".join(words(feature)) for feature in features)


def from_text(text: str) -> list[Feature]:
    features: list[Feature] = []
    for kind, *words in filter(None, (part.split() for part in text.split(";"))):
        features.append({"kind": kind})
        for key, _, value in (word.partition("=") for word in words):
            features[-1][key] = int(value) if value.isdigit() else value
    return features


def kernels_of(features: list[Feature]) -> list[tuple[Feature, list[Feature]]]:
    """Each kernel with its steps."""
    kernels: list[tuple[Feature, list[Feature]]] = []
    for feature in features:
        if feature["kind"] == "kernel":
            kernels.append((feature, []))
        elif feature["kind"] not in ("buffer", "program"):
            kernels[-1][1].append(feature)
    return kernels
