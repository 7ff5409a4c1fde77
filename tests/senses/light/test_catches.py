"""The reference values are those that the R package pavo publishes in its own tests."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from scipy import constants

from evojax_sensory import InputError, Notice, senses

NM = np.arange(300, 701)


@pytest.fixture(scope="module")
def spectra(field_data):
    return lambda name: senses.read_spectra(field_data / "spectra" / f"{name}.csv")


@pytest.fixture(scope="module")
def catches(spectra):
    def of(samples, receptors, **others):
        return senses.catch_table(spectra(samples) / 100, spectra("sensitivities").filter(regex=receptors), **others)

    return of


def distances(catches, densities):
    one, other = map(list, zip(*itertools.combinations(catches.index, 2), strict=True))
    found = senses.colour_distance(catches.loc[one], catches.loc[other], senses.receptor_noise(densities))
    return pd.Series(np.asarray(found, float), [one, other])


def test_flowers_colour_distances_are_pavos(catches, field_data):
    assert round(distances(catches("flowers", r"^avg\.uv\."), [1, 2, 2, 4]).mean(), 4) == 11.7606
    published = pd.read_csv(field_data / "spectra/reference_flower_jnd.csv", index_col=[0, 1])
    for eye, densities in {"apis": [1, 1, 1], "bluetit": [1, 2, 2, 4]}.items():
        found = distances(catches("flowers", rf"^{eye}\."), densities)
        np.testing.assert_allclose(found[published.index], published[f"dS_{eye}"], atol=2e-5)


def test_finches_colour_and_brightness_distances_are_pavos(catches):
    parts = np.exp(np.log(catches("sicalis", r"^apis\.")).groupby(lambda name: name[-1]).mean())
    assert distances(parts, [1, 2, 3]).round(4).tolist() == [4.5760, 1.1340, 5.6378]
    pairs = itertools.combinations(parts["apis.l"], 2)
    assert [round(float(senses.brightness_distance(*pair)), 4) for pair in pairs] == [8.2510, 0.0124, 8.2387]


def test_catches_through_ocular_media_and_in_bright_light_are_pavos(catches, spectra):
    through = {"transmittance": spectra("ocular_transmission")["bluetit"]}
    cones = catches("flowers", r"^bluetit\.", **through)
    double = catches("flowers", r"^ch\.dc", **through)
    assert round(np.c_[cones.div(cones.sum(axis=1), axis=0), double].mean(), 4) == 0.2832
    bright = catches("flowers", r"^apis\.", illuminant=pd.Series(1e4, NM)).to_numpy()
    logs = np.log(bright)
    relative = logs / logs.sum(1, keepdims=True)
    luminance = np.log(bright[:, 1:].sum(1))
    assert round(np.c_[relative, luminance].mean(), 4) == 2.3597


def test_pigments_are_pavos_and_smooth_in_their_peak(spectra):
    curves = np.asarray(senses.pigment([357, 411, 477, 569], NM), float)
    np.testing.assert_allclose(curves / curves.sum(1, keepdims=True), spectra("reference_govardovskii").T, atol=5e-8)
    slope = jax.grad(lambda peak: senses.pigment(peak, NM)[250])(500.0)
    assert slope == pytest.approx(np.diff(senses.pigment([499.5, 500.5], NM)[:, 250])[0], rel=1e-3)


def test_an_a2_pigment_peaks_where_asked_and_is_broader_than_a1():
    narrow, broad = (np.asarray(senses.pigment(560, NM, kind)) for kind in ("A1", "A2"))
    assert (NM[broad.argmax()], broad.max()) == pytest.approx((560, 1), rel=0.01)
    assert 1.1 < (broad > 0.5).sum() / (narrow > 0.5).sum() < 1.3


def test_a_catch_is_a_sum_with_full_weight_at_the_ends_on_any_grid_and_compiles():
    nm = np.array([400.0, 402, 406, 412])
    r, s, light, t = np.random.default_rng(0).uniform(size=(4, 4))
    expected = (r * s * light * t) @ [2, 3, 5, 6]
    assert jax.jit(senses.quantum_catch)(r, s, nm, light, t) == pytest.approx(expected, rel=1e-6)
    assert senses.quantum_catch(*(x[::-1] for x in (r, s, nm, light, t))) == pytest.approx(expected, rel=1e-6)
    with pytest.raises(InputError, match="catch_table"):
        senses.quantum_catch(np.ones((3, 4)), np.ones((2, 4)), nm)


def test_spectra_are_matched_by_wavelength_and_never_extended_unasked():
    coarse = pd.DataFrame({"ramp": np.arange(390, 701, 2) / 1000}, pd.Index(range(390, 701, 2), name="nm"))
    table = senses.catch_table(coarse, pd.DataFrame({"flat": 1.0}, NM), low_nm=390)
    assert table.loc["ramp", "flat"] == pytest.approx(np.arange(390, 701).sum() / 1000)
    assert senses.quantum_catch(coarse["ramp"], 1, NM[90:]) == pytest.approx(table.loc["ramp", "flat"])
    with pytest.raises(InputError, match="ramp covers 390 to 700 nm, but 300 to 700 nm is needed"):
        senses.quantum_catch(coarse["ramp"], 1, NM)
    assert senses.resample(coarse, NM, extend=True).loc[300, "ramp"] == 0.39
    with pytest.raises(InputError, match="no reading between 448 and 552 nm"):
        senses.resample(coarse.drop(range(450, 551, 2)), NM[90:])


def test_no_light_is_refused_by_name_and_stays_finite_when_compiled():
    flat = pd.DataFrame({"flat": 1.0}, NM)
    with pytest.warns(Notice, match="negative readings of noisy"):
        catches = senses.catch_table(pd.DataFrame({"noisy": np.r_[-0.02, 0, [0.3] * 399]}, NM), flat)
    assert catches.iloc[0, 0] == pytest.approx(119.7)
    with pytest.raises(InputError, match="soot is black"):
        senses.catch_table(pd.DataFrame({"soot": 0.0}, NM), flat)
    with pytest.raises(InputError, match="catch at soot"):
        senses.colour_distance(pd.DataFrame([[1, 0]], ["soot"]), np.ones(2), np.ones(2))
    assert jnp.isfinite(jax.jit(senses.colour_distance)(jnp.array([1.0, 0]), jnp.ones(2), jnp.ones(2)))
    assert jnp.isfinite(jax.grad(senses.colour_distance)(jnp.ones(2), jnp.ones(2), jnp.ones(2))).all()


def test_photon_noise_is_that_of_poisson_counts_and_watts_become_micromoles():
    counts = np.random.default_rng(0).poisson(400, 100_000)
    assert senses.with_photon_noise(0.0, 400) == pytest.approx(np.log(counts).std(), rel=0.01)
    moles = 500e-9 / (constants.h * constants.c * constants.N_A)
    assert senses.photon_flux(np.array([2.0]), np.array([500])) == pytest.approx(2e6 * moles, rel=1e-6)


def test_depth_filters_the_light_and_only_the_veil_lets_grey_turbidity_lower_contrast():
    def contrast(medium, veiled):
        light = medium.direct(np.array([[0.1], [0.4]]), 1.0, NM) + veiled * medium.veil(1.0, NM)
        return float(np.diff(np.log(senses.quantum_catch(light, senses.pigment(500, NM), NM)))[0])

    assert contrast(senses.TurbidWater(), False) == pytest.approx(np.log(4), rel=1e-4)
    assert contrast(senses.TurbidWater(depth_m=9, distance_m=0), True) == pytest.approx(np.log(4), rel=1e-4)
    assert contrast(senses.TurbidWater(), True) < 0.5 * contrast(senses.ClearWater(), True)
    assert senses.Air(turbidity=0.5).transmittance(NM, 2)[250] == pytest.approx(np.exp(-1), rel=1e-4)
    clear, tannin = (
        NM[medium.light_at_depth(1.0, NM).argmax()] for medium in (senses.ClearWater(), senses.TanninWater())
    )
    assert clear < 500 < 560 < tannin
