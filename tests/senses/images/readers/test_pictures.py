import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, ImageOps

from evojax_sensory import InputError
from evojax_sensory.senses import read_image, read_luminance
from evojax_sensory.senses.images import image_files
from evojax_sensory.senses.images._encoding import linear_light

RANDOM = np.random.default_rng(0)
DEEP = RANDOM.integers(0, 65_536, (20, 30), np.uint16)
GREY = RANDOM.integers(0, 256, (20, 30), np.uint8)
PALETTE = np.tile(np.linspace(0, 65_535, 256).round().astype(np.uint16), (3, 1))
PRIMARIES = np.uint8(255 * np.eye(3)[None])
SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def in_colour(grey):
    return np.dstack([grey] * 3)


def save_png(path, pixels, **chunks):
    """With 16 bits a value, which Pillow cannot write in colour."""
    height, width, channels = np.atleast_3d(pixels).shape
    header = struct.pack(">IIBBBBB", width, height, 16, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    data = b"\x89PNG\r\n\x1a\n"
    for name, content in {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}.items():
        body = name.encode() + content
        data += struct.pack(">I", len(content)) + body + struct.pack(">I", zlib.crc32(body))
    path.write_bytes(data)


def save_with_thumbnail(path):
    tifffile.imwrite(path, DEEP)
    tifffile.imwrite(path, GREY[::4, ::4], subfiletype=1, append=True)


@pytest.fixture
def path(tmp_path):
    """With a suffix that is mostly wrong."""
    return tmp_path / "forêt <1>.png"


DEEP_FORMS = {
    "grey PNG": lambda path: save_png(path, DEEP),
    "colour PNG": lambda path: save_png(path, in_colour(DEEP)),
    "opaque RGBA PNG": lambda path: save_png(path, np.dstack([in_colour(DEEP), np.full_like(DEEP, 65_535)])),
    "PPM": lambda path: path.write_bytes(b"P6 30 20 65535\n" + in_colour(DEEP).astype(">u2").tobytes()),
    "LZW TIFF": lambda path: Image.fromarray(DEEP).save(path, "TIFF", compression="tiff_lzw"),
    "colour TIFF": lambda path: tifffile.imwrite(path, in_colour(DEEP), byteorder=">", compression="zlib"),
    "planar TIFF": lambda path: tifffile.imwrite(path, np.stack([DEEP] * 3), photometric="rgb", planarconfig=2),
    "float TIFF": lambda path: tifffile.imwrite(path, np.float32(in_colour(DEEP) / 65_535), photometric="rgb"),
    "WhiteIsZero": lambda path: tifffile.imwrite(path, 65_535 - DEEP, photometric="miniswhite"),
    "tiled WhiteIsZero": lambda path: tifffile.imwrite(path, 65_535 - DEEP, photometric="miniswhite", tile=(16, 16)),
    "float WhiteIsZero": lambda path: tifffile.imwrite(path, np.float32(1 - DEEP / 65_535), photometric="miniswhite"),
    "TIFF with a thumbnail": save_with_thumbnail,
}


@pytest.mark.parametrize("form", DEEP_FORMS)
def test_all_sixteen_bits_are_read_and_their_gamma_is_asked_for(path, form):
    DEEP_FORMS[form](path)
    np.testing.assert_allclose(read_image(path), DEEP / 65_535, atol=1e-6)
    np.testing.assert_allclose(read_luminance(path, linear=True).light, DEEP / 65_535, atol=1e-6)
    with pytest.raises(InputError, match=r"linear=true.*linear=false"):
        read_luminance(path)


PLAIN_FORMS = {
    "BMP": lambda path: Image.fromarray(GREY).save(path, "BMP"),
    "GIF": lambda path: Image.fromarray(GREY).save(path, "GIF"),
    "PGM": lambda path: Image.fromarray(GREY).save(path, "PPM"),
    "WebP": lambda path: Image.fromarray(in_colour(GREY)).save(path, "WEBP", lossless=True),
    "palette PNG": lambda path: Image.fromarray(GREY).convert("P").save(path),
    "palette TIFF": lambda path: tifffile.imwrite(path, GREY, photometric="palette", colormap=PALETTE),
    "WhiteIsZero": lambda path: tifffile.imwrite(path, 255 - GREY, photometric="miniswhite"),
    "tiled WhiteIsZero": lambda path: tifffile.imwrite(path, 255 - GREY, photometric="miniswhite", tile=(16, 16)),
    "sRGB profile": lambda path: Image.fromarray(in_colour(GREY)).save(path, icc_profile=SRGB_PROFILE),
    "deep, marked sRGB": lambda path: save_png(path, 257 * np.uint16(GREY), sRGB=b"\0"),
    "deep, with sRGB's gamma": lambda path: save_png(path, 257 * np.uint16(GREY), gAMA=struct.pack(">I", 45_455)),
}


@pytest.mark.parametrize("form", PLAIN_FORMS)
def test_an_ordinary_picture_is_srgb_however_it_is_saved(path, form):
    PLAIN_FORMS[form](path)
    np.testing.assert_allclose(read_image(path), GREY / 255, atol=1e-4)
    np.testing.assert_allclose(read_luminance(path).light, linear_light(GREY / 255), atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"icc_profile": SRGB_PROFILE}])
def test_colours_weigh_what_they_do_in_luminance(path, options):
    Image.fromarray(np.hstack([PRIMARIES, PRIMARIES // 255 * 128])).save(path, **options)
    weights = np.array([0.2126, 0.7152, 0.0722])
    expected = [[*weights, *0.21586 * weights]]  # sRGB's level 128
    np.testing.assert_allclose(read_luminance(path).light, expected, atol=3e-4)
    np.testing.assert_allclose(linear_light(read_image(path)), expected, atol=3e-4)


@pytest.mark.parametrize("gamma", [1.0, 1.8])
def test_the_gamma_that_a_png_declares_is_undone(path, gamma):
    save_png(path, in_colour(DEEP), gAMA=struct.pack(">I", round(100_000 / gamma)))
    np.testing.assert_allclose(read_luminance(path).light, (DEEP / 65_535) ** gamma, atol=1e-5)


def fixed(*numbers):
    return b"".join(struct.pack(">i", round(65_536 * number)) for number in numbers)


def profile(space, **tags):
    table, contents = struct.pack(">I", len(tags)), b""
    for name, content in tags.items():
        table += struct.pack(">4sII", name.encode(), 132 + 12 * len(tags) + len(contents), len(content))
        contents += content + bytes(-len(content) % 4)
    header = struct.pack(">I", 128 + len(table + contents)) + SRGB_PROFILE[4:16] + space + SRGB_PROFILE[20:128]
    return header + table + contents


CURVES = {
    "linear": b"curv" + bytes(8),
    "gamma": b"curv" + struct.pack(">4xIH", 1, 461),
    "table": b"curv" + struct.pack(">4xI4H", 4, 0, 5000, 30_000, 65_535),
    "type 0": b"para" + struct.pack(">4xH2x", 0) + fixed(2.6),
    "type 1": b"para" + struct.pack(">4xH2x", 1) + fixed(2, 1.25, -0.25),
    "type 2": b"para" + struct.pack(">4xH2x", 2) + fixed(2, 0.8, 0.1, 0.1),
    "type 3": b"para" + struct.pack(">4xH2x", 3) + fixed(2.222, 0.91, 0.09, 0.222, 0.081),
    "type 4": b"para" + struct.pack(">4xH2x", 4) + fixed(2, 0.9, 0, 0.18, 0.2, 0.05, 0.046),
}
DISPLAY_P3 = {"rXYZ": (0.5151, 0.2412, -0.001), "gXYZ": (0.292, 0.6922, 0.0419), "bXYZ": (0.1571, 0.0666, 0.7841)}


def p3_profile(curve):
    primaries = {name: b"XYZ " + bytes(4) + fixed(*xyz) for name, xyz in DISPLAY_P3.items()}
    return profile(b"RGB ", **primaries, rTRC=curve, gTRC=curve, bTRC=curve)


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("is_colour", [False, True])
def test_a_profile_gives_the_greys_that_little_cms_does(path, curve, is_colour):
    icc = p3_profile(CURVES[curve]) if is_colour else profile(b"GRAY", kTRC=CURVES[curve])
    pixels = in_colour(GREY) if is_colour else GREY
    tifffile.imwrite(path, 257 * np.uint16(pixels), iccprofile=icc)
    (icc_path := path.with_suffix(".icc")).write_bytes(icc)
    shown = ImageCms.profileToProfile(
        Image.fromarray(pixels),
        str(icc_path),
        ImageCms.createProfile("sRGB"),
        renderingIntent=ImageCms.Intent.RELATIVE_COLORIMETRIC,
        outputMode="RGB",
        flags=ImageCms.Flags.NOOPTIMIZE,
    )
    np.testing.assert_allclose(255 * read_image(path), np.asarray(shown)[..., 1], atol=0.6)


def test_wider_gamuts_have_their_published_weights(path):
    Image.fromarray(PRIMARIES).save(path, icc_profile=p3_profile(CURVES["type 0"]))
    np.testing.assert_allclose(read_luminance(path).light, [[0.2290, 0.6917, 0.0793]], atol=3e-4)
    adobe = Image.Exif()
    adobe[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 65_535, ExifTags.IFD.Interop: {1: "R03"}}
    Image.new("RGB", (8, 8), "red").save(path, "JPEG", quality=100, exif=adobe)
    np.testing.assert_allclose(read_luminance(path).light, 0.2974, atol=0.004)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("container", ["PNG", "JPEG", "TIFF", "WEBP"])
def test_a_picture_is_turned_as_its_camera_says(path, orientation, container):
    picture = Image.fromarray(GREY)
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    options = {"JPEG": {"quality": 100}, "WEBP": {"lossless": True}}.get(container, {})
    picture.save(path, container, exif=picture.getexif(), **options)
    np.testing.assert_allclose(255 * read_image(path), ImageOps.exif_transpose(picture), atol=2)


@pytest.mark.parametrize("form", ["PNG", "WEBP", "TIFF", "premultiplied"])
@pytest.mark.parametrize(("ink", "ground"), [(204, 0), (51, 1)])
def test_a_transparent_ground_sets_off_what_is_drawn(path, form, ink, ground):
    opacity = np.array([[0, 1 / 3, 1]])
    if form == "premultiplied":
        pixels = np.dstack([in_colour(ink * opacity), 255 * opacity]).round().astype(np.uint8)
        tifffile.imwrite(path, pixels, photometric="rgb", extrasamples=["assocalpha"])
    else:
        pixels = np.dstack([np.full((1, 3, 3), ink), 255 * opacity]).round().astype(np.uint8)
        Image.fromarray(pixels).save(path, form, lossless=True)
    np.testing.assert_allclose(read_image(path), opacity * ink / 255 + (1 - opacity) * ground, atol=1e-5)
    with pytest.raises(InputError, match="transparent"):
        read_luminance(path)


@pytest.mark.parametrize("container", ["JPEG", "TIFF"])
def test_inks_give_greys_but_no_light(path, container):
    Image.fromarray(in_colour(GREY)).convert("CMYK").save(
        path, container, **{"JPEG": {"quality": 100}}.get(container, {})
    )
    np.testing.assert_allclose(255 * read_image(path), GREY, atol=2)
    with pytest.raises(InputError, match="CMYK"):
        read_luminance(path)


def test_a_profile_that_cannot_be_used_is_not_taken_for_srgb(path):
    tifffile.imwrite(path, GREY, iccprofile=profile(b"GRAY", A2B0=bytes(32)))
    with pytest.raises(InputError, match="profile that cannot be used"):
        read_luminance(path)
    np.testing.assert_allclose(read_luminance(path, linear=False).light, linear_light(GREY / 255), atol=1e-6)


@pytest.mark.parametrize("container", ["PNG", "JPEG", "TIFF", "GIF", "BMP", "PPM", "WEBP"])
def test_a_picture_that_was_cut_short_is_refused(path, container):
    Image.fromarray(np.tile(GREY, (3, 3))).save(path, container)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match="give a whole"):
        read_image(path)


def test_stray_bytes_in_a_jpeg_do_no_harm_and_hide_none(path):
    Image.fromarray(GREY).save(path, "JPEG", quality=100)
    padded = path.read_bytes().replace(b"\xff\xda", b"\0\0\0\xff\xda", 1)
    path.write_bytes(padded)
    np.testing.assert_allclose(255 * read_image(path), GREY, atol=2)
    path.write_bytes(padded[:-300])
    with pytest.raises(InputError, match="give a whole"):
        read_image(path)


@pytest.mark.parametrize("container", ["TIFF", "GIF", "WEBP", "PNG"])
def test_later_pages_are_not_dropped(path, container):
    Image.fromarray(GREY).save(path, container, save_all=True, append_images=[Image.fromarray(255 - GREY)])
    with pytest.raises(InputError, match="several pages"):
        read_image(path)


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (in_colour(GREY), {"photometric": "minisblack", "planarconfig": "contig"}, "3 channels"),
        (np.dstack([GREY] * 4), {"photometric": "rgb", "extrasamples": ["unspecified"]}, "4 channels"),
        (np.float32(GREY), {}, "not from 0 to 1"),
        (np.full((2, 2), np.nan, np.float32), {}, "not from 0 to 1"),
        (np.int16(GREY), {}, "signed or 32-bit"),
        (DEEP, {"photometric": "cfa"}, "raw data"),
    ],
)
def test_a_tiff_that_is_no_ordinary_picture_is_refused(path, pixels, options, cause):
    tifffile.imwrite(path, pixels, **options)
    with pytest.raises(InputError, match=cause):
        read_image(path)


def test_a_raw_file_is_not_read_as_its_thumbnail(tmp_path):
    tifffile.imwrite(tmp_path / "moth.NEF", in_colour(GREY))
    with pytest.raises(InputError, match="raw data"):
        read_image(tmp_path / "moth.NEF")


def test_a_picture_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr("evojax_sensory.senses.images.readers._decoding.MOST_PIXELS", GREY.size - 1)
    Image.fromarray(GREY).save(path)
    with pytest.raises(InputError, match="limit of 599 pixels"):
        read_image(path)


def test_a_folder_does_not_pass_over_pictures_that_it_cannot_read(tmp_path):
    for name in ("a.JPG", "a.NEF", "notes.txt"):
        (tmp_path / name).touch()
    assert image_files(tmp_path) == [tmp_path / "a.JPG"]
    for number in range(50):
        (tmp_path / f"{number:02}.HEIC").touch()
    with pytest.raises(InputError, match=r"02\.HEIC and 47 more\. Convert"):
        image_files(tmp_path)
