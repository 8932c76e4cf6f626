"""Draw the sample images again: python samples/draw.py"""

from pathlib import Path

import numpy as np
from PIL import Image

from grouping import stimuli


def samples() -> dict[str, np.ndarray]:
    displays = {
        "crossing": stimuli.tangle(width=5, contrast=0.9, noise=0, seed=4),
        "kanizsa": stimuli.kanizsa(outline=True, support=0.45),
        "ehrenstein": stimuli.ehrenstein(),
        "abutting-grating": stimuli.abutting_grating(),
        "gabor-path": stimuli.gabor_path(),
    }
    return {f"{name}.png": display.image for name, display in displays.items()}


if __name__ == "__main__":
    for name, image in samples().items():
        Image.fromarray(image).save(Path(__file__).with_name(name), optimize=True)
