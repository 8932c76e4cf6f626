"""The measures of `vgroup vessels` from photographs alone, as a study would judge them.

DIR is laid out as for `benchmarks.vessels`. A set whose names are EYE_SHOT, with no labels, holds
repeat photographs. One with `landmarks.csv` has discs and foveae. DIR/open/HRF holds HRF's eyes.
"""

import csv
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import ttest_ind

from benchmarks.vessels import Eye, Figures, alone, command_of, sets_with
from grouping.core.arrays import places_in
from grouping.io import read_image
from grouping.retina import Retina, analyse
from training.pictures.chance import Chance
from training.retina.drawn import draw_eye, map_of

CALIBRES = ("crae_px", "crve_px", "avr")
ERRORS = ("crae_se_px", "crve_se_px", "avr_se")
MEASURES = (*CALIBRES, "tortuosity", "density")
UNTRAINED = ("01", "02", "03", "11", "12", "13")  # HRF's eyes that no network learned from


def _turned(photo: np.ndarray) -> np.ndarray:
    size = photo.shape[1::-1]
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 7, 1)
    return cv2.warpAffine(photo, turn, size, flags=cv2.INTER_CUBIC)


def _as_jpeg(photo: np.ndarray) -> np.ndarray:
    file = cv2.imencode(".jpg", photo[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return cv2.imdecode(file, cv2.IMREAD_COLOR_RGB)


CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mirrored": np.fliplr,
    "turned": _turned,
    "JPEG": _as_jpeg,
    "darker": lambda photo: photo // 2,
    "blurred": lambda photo: cv2.GaussianBlur(photo, (0, 0), len(photo) / 490),
    "hazy": lambda photo: (
        photo * 0.6
        + 0.4 * cv2.blur(photo, (len(photo) // 6,) * 2) * (photo.max(2, keepdims=True) > 25)
    ),
}


def values(retina: Retina, columns: tuple[str, ...] = MEASURES) -> np.ndarray:
    """NaN where blank. Tortuosity is taken as its excess over a straight line's."""
    row = np.array([retina.summary[column] for column in columns], float)
    return row - [column == "tortuosity" for column in columns]


def retest(data: Path) -> Figures:
    """The scatter between photographs of one eye, and that over the stated standard errors."""
    for name, eyes in sets_with(data, "images").items():
        shots = defaultdict(list)
        if [part.name for part in eyes[0].folder.iterdir()] == ["images"]:
            for eye in eyes:
                shots[eye.stem.partition("_")[0]].append(values(alone(eye), MEASURES + ERRORS))
        if shots:
            table = np.array(list(shots.values()))
            found, stated = table[..., : len(MEASURES)], table[..., len(MEASURES) :]
            scatter = found.std(1, ddof=1)
            yield (
                f"{name}, SD over mean",
                dict(zip(MEASURES, np.nanmean(scatter / found.mean(1), 0))),
            )
            squared = np.nanmean(scatter[:, :3] ** 2 / (stated**2).mean(1), axis=0)
            yield f"{name}, SD over the stated error", dict(zip(CALIBRES, np.sqrt(squared)))
            yield name, {"shots with an AVR": np.isfinite(found[..., 2]).mean()}


def changes(data: Path, count: int = 12) -> Figures:
    """The mean relative change under what changes no eye, on the set of the ablation."""
    name, eyes = next(iter((sets_with(data, "predicted") or sets_with(data, "av")).items()))
    plain = np.array([values(alone(eye)) for eye in eyes[-count:]])
    for change, changed in CHANGES.items():
        found = np.array([values(analyse(changed(eye.read("images")))) for eye in eyes[-count:]])
        yield f"{name}, {change}", dict(zip(MEASURES, np.nanmean(np.abs(found / plain - 1), 0)))


def agreement(data: Path) -> Figures:
    """Correlation with the same measures on the reference's arteries and veins, and median bias."""
    for name, eyes in sets_with(data, "av").items():
        found = np.array([values(alone(eye)) for eye in eyes])
        true = np.array([values(analyse(eye.read("images"), av=eye.read("av"))) for eye in eyes])
        both = np.isfinite(found + true).T
        pairs = {m: (a[k], b[k]) for m, a, b, k in zip(MEASURES, found.T, true.T, both) if k.any()}
        yield f"{name}, bias", {m: np.median(a / b - 1) for m, (a, b) in pairs.items()}
        yield (
            f"{name}, r",
            {m: np.corrcoef(a, b)[0, 1] for m, (a, b) in pairs.items() if len(a) > 4},
        )
        yield name, {"eyes": len(eyes), "with an AVR": np.isfinite(found[:, 2]).sum()}


def landmarks(data: Path) -> Figures:
    """The shares within 0.06 and 0.12 of the distance between disc and fovea."""
    for path in data.glob("retina/*/landmarks.csv"):
        columns, errors = ("disc_x", "disc_y", "fovea_x", "fovea_y"), []
        for row in csv.DictReader(path.read_text().splitlines()):
            true = np.array([row[column] for column in columns], float).view(complex)
            found = values(alone(Eye(path.parent, row["name"])), columns).view(complex)
            errors.append(np.abs(found - true) / abs(true[0] - true[1]))
        yield (
            path.parent.name,
            dict(zip(("disc", "fovea"), np.mean(np.less(errors, (0.06, 0.12)), 0))),
        )


def narrowing(data: Path, count: int = 24) -> Figures:
    """On drawn eyes: CRAE over the true one, its error, and what is seen of a fifth's narrowing."""
    ratios = defaultdict(list)
    for seed in range(count):
        eyes = [draw_eye(Chance([99, seed]), narrowing=factor, twigs=0.4)[0] for factor in (1, 0.8)]
        disc = np.abs(places_in(eyes[0].field.shape) - eyes[0].disc.z) < eyes[0].disc.radius
        true = values(analyse(av=map_of(eyes[0]), disc=disc))[0]
        for change in (None, "blurred", "darker", "JPEG"):
            photos = (CHANGES[change](eye.photo) if change else eye.photo for eye in eyes)
            wide, narrow = (values(analyse(photo))[0] for photo in photos)
            ratios[change or "as drawn"].append((wide / true, narrow / wide))
    for name, found in ratios.items():
        medians = dict(zip(("over the truth", "narrowed to"), np.nanmedian(found, 0)))
        errors = np.abs(np.array(found)[:, 0] - 1)
        yield name, medians | {"mean error": np.nanmean(errors), "blank": np.isnan(errors).mean()}


def glaucoma(data: Path) -> Figures:
    """Healthy against glaucomatous eyes of HRF, with Welch's test."""
    groups = [
        np.array(
            [
                values(analyse(read_image(p)))
                for n in UNTRAINED
                for p in data.glob(f"open/HRF/images/{n}_{kind}.*")
            ]
        )
        for kind in "hg"
    ]
    for column, healthy, ill in zip(CALIBRES, *(group.T for group in groups)):
        p = ttest_ind(healthy, ill, equal_var=False, nan_policy="omit").pvalue
        yield column, {"healthy": np.nanmean(healthy), "glaucoma": np.nanmean(ill), "p": p}


PARTS = {
    part.__name__: part for part in (retest, changes, agreement, landmarks, narrowing, glaucoma)
}

if __name__ == "__main__":
    command_of(PARTS, __doc__)()
