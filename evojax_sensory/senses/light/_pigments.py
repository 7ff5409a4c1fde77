"""The absorbance of visual pigments, by the templates of Govardovskii and others (2000)."""

from typing import Literal, NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from ...errors import InputError
from ._spectra import Numbers, Wavelengths, as_array


class _Exponential(NamedTuple):
    """A term in the denominator of the alpha band: exp(slope · (edge − peak / λ))."""

    slope: ArrayLike
    edge: ArrayLike


class _Template(NamedTuple):
    """The alpha band is 1 / (the sum of three exponentials and a constant), and the beta band is a Gaussian."""

    alpha_terms: list[_Exponential]
    alpha_constant: float
    beta_height: float
    beta_peak_nm: Array
    beta_width_nm: Array


def pigment(
    peak: Numbers, wavelengths: Wavelengths, chromophore: Literal["A1", "A2"] | str = "A1"
) -> Float[Array, "*pigments nm"]:
    """The absorbance of a visual pigment: the alpha and beta bands of Govardovskii and others (2000).

    It is near 1 at `peak`, in which it is smooth. pavo divides the same curves by their sums.

    Example:
        >>> pigment(jnp.array([450.0, 550.0]), jnp.arange(300, 701)).argmax(-1).tolist()
        [150, 250]
    """
    if chromophore not in _TEMPLATES:
        raise InputError(f"The chromophore is 'A1' or 'A2', not {chromophore!r}.")
    peak_nm = as_array(peak)[..., None]
    nm = as_array(wavelengths)
    template = _TEMPLATES[chromophore](peak_nm)
    exponentials = [jnp.exp(term.slope * (term.edge - peak_nm / nm)) for term in template.alpha_terms]
    alpha = 1 / (template.alpha_constant + sum(exponentials))
    widths_from_beta_peak = (nm - template.beta_peak_nm) / template.beta_width_nm
    beta = template.beta_height * jnp.exp(-jnp.square(widths_from_beta_peak))
    return jnp.asarray(alpha + beta)


def _a1_template(peak: Float[Array, "*pigments 1"]) -> _Template:
    edge = 0.8795 + 0.0459 * jnp.exp(-jnp.square(peak - 300) / 11940)
    return _Template(
        alpha_terms=[_Exponential(69.7, edge), _Exponential(28.0, 0.922), _Exponential(-14.9, 1.104)],
        alpha_constant=0.674,
        beta_height=0.26,
        beta_peak_nm=189 + 0.315 * peak,
        beta_width_nm=-40.5 + 0.195 * peak,
    )


def _a2_template(peak: Float[Array, "*pigments 1"]) -> _Template:
    slope = 62.7 + 1.834 * jnp.exp((peak - 625) / 54.2)
    edge = 0.875 + 0.0268 * jnp.exp((peak - 665) / 40.7)
    return _Template(
        alpha_terms=[_Exponential(slope, edge), _Exponential(20.85, 0.9101), _Exponential(-10.37, 1.1123)],
        alpha_constant=0.5343,
        beta_height=0.37,
        beta_peak_nm=216.7 + 0.287 * peak,
        beta_width_nm=317 - 1.149 * peak + 0.00124 * peak**2,
    )


_TEMPLATES = {"A1": _a1_template, "A2": _a2_template}
