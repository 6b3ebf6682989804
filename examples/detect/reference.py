"""Writes two pictures with text, and what OpenCV and ONNX Runtime make of each."""

import argparse
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from PIL import Image, ImageDraw, ImageFont, ImageOps

SIDE, BORDER = 640, 114
PHOTOGRAPH = Path(__file__).parents[1] / "coffee.jpg"
SIZES = {"landscape": (900, 600), "portrait": (600, 840)}
LINES = {
    "FRESH COFFEE": (0.06, 0.05),
    "Espresso 2.40": (0.45, 0.72),
    "Open from 7 to 19": (0.08, 0.87),
}


def poster(size: tuple[int, int]) -> Image.Image:
    with Image.open(PHOTOGRAPH) as photograph:
        image = ImageOps.fit(photograph, size)
    font = ImageFont.load_default(46)
    for line, (x, y) in LINES.items():
        ImageDraw.Draw(image).text(
            (x * size[0], y * size[1]), line, "white", font, stroke_width=3, stroke_fill="black"
        )
    return image


def letterboxed(bgr: Any) -> tuple[Any, float, Any]:
    """The model's input, the scale, and the corner of the picture in it."""
    scale = SIDE / max(bgr.shape[:2])
    height, width = (round(side * scale) for side in bgr.shape[:2])
    top, left = (SIDE - height) // 2, (SIDE - width) // 2
    canvas = np.full((SIDE, SIDE, 3), BORDER, np.float32)
    canvas[top : top + height, left : left + width] = cv2.resize(bgr, (width, height))
    return (canvas / 127.5 - 1).transpose(2, 0, 1)[None].copy(), scale, np.array([left, top])


def boxes_in(scores: Any) -> Any:
    """Left, top, right and bottom. The detector marks a shrunk region, which is grown again."""
    statistics = cv2.connectedComponentsWithStats((scores > 0.3).astype(np.uint8), connectivity=4)[
        2
    ]
    x, y, w, h, _ = statistics[1:][statistics[1:, 4] >= 30].T
    margin = 0.75 * w * h / (w + h)
    return np.stack([x - margin, y - margin, x + w + margin, y + h + margin], 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    session = onnxruntime.InferenceSession(arguments.model)
    for name, size in SIZES.items():
        stem = arguments.folder / name
        poster(size).save(f"{stem}.jpg", quality=92)
        tensor, scale, corner = letterboxed(cv2.imread(f"{stem}.jpg"))
        (scores,) = session.run(None, {"x": tensor})
        np.save(f"{stem}-input.npy", tensor)
        np.save(f"{stem}-scores.npy", scores)
        np.savetxt(f"{stem}.txt", (boxes_in(scores[0, 0]) - np.tile(corner, 2)) / scale, "%.1f")


if __name__ == "__main__":
    main()
