"""Writes the demo's inputs: model.onnx, labels.txt, expected.txt a frame and a clip."""

import argparse
import json
import logging
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import classifiers
import numpy as np
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from PIL import Image
from safetensors.numpy import load_file

import onnx

REPOSITORY = "microsoft/resnet-50"
REVISION = "34c2154c194f829b11125337b98c8f5f9965ff19"
PHOTOGRAPH = Path(__file__).with_name("coffee.jpg")
MODEL_FILES = ("model.onnx", "labels.txt", "expected.txt")


def save_model(folder: Path, model: onnx.ModelProto, labels: Iterable[str], expected: str) -> None:
    folder.mkdir(exist_ok=True)
    onnx.save(model, folder / "model.onnx")
    (folder / "labels.txt").write_text("".join(f"{label}\n" for label in labels))
    (folder / "expected.txt").write_text(f"{expected}\n")


def download(name: str, folder: str) -> Path | None:
    try:
        # A download retries for half a minute before it gives up; this question fails at once.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, name, revision=REVISION))
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION, cache_dir=folder))
    except Exception as error:  # The hub and its HTTP client share no base class for failures.
        print(f"Hugging Face is out of reach ({type(error).__name__}).")
        return None


def fetch_resnet(folder: Path) -> bool:
    """Makes `folder` whole or not at all."""
    print(f"Downloading {REPOSITORY} (100 MB) into {folder}", flush=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        config_file = download("config.json", scratch)
        weights_file = config_file and download("model.safetensors", scratch)
        if not config_file or not weights_file:
            return False
        config = json.loads(config_file.read_text())
        names = config["id2label"]
        labels = [names[str(index)].split(",")[0] for index in range(len(names))]
        model = classifiers.resnet(load_file(weights_file), config["depths"])
        save_model(Path(scratch, "ready"), model, labels, "espresso")
        Path(scratch, "ready").rename(folder)
    return True


def choose_model(cache: Path) -> Path:
    cache.mkdir(parents=True, exist_ok=True)
    if (cache / "resnet-50").exists() or fetch_resnet(cache / "resnet-50"):
        return cache / "resnet-50"
    print("In place of ResNet-50, a small generated model names the photograph's main colour.")
    save_model(cache / "colours", classifiers.colour_namer(), classifiers.COLOURS, "brown")
    return cache / "colours"


def nv12(path: Path) -> bytes:
    with Image.open(path).resize((384, 256)) as image:
        luma, blue, red = image.convert("YCbCr").split()
    return luma.tobytes() + np.dstack([np.asarray(c.reduce(2)) for c in (blue, red)]).tobytes()


def write_clip(photograph: Path, path: Path) -> None:
    """Six frames in which the camera pans."""
    source = ["-loop", "1", "-i", str(photograph), "-frames:v", "6"]
    pan = ["-vf", "crop=560:400:8*n:0,scale=out_range=tv", "-pix_fmt", "yuv420p"]
    subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", "-y", *source, *pan, str(path)], check=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="where models are kept between runs")
    parser.add_argument("output", type=Path, help="the folder to write to")
    arguments = parser.parse_args()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    model = choose_model(arguments.cache).resolve()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name in MODEL_FILES:
        (arguments.output / name).unlink(missing_ok=True)
        (arguments.output / name).symlink_to(model / name)
    (arguments.output / "coffee.nv12").write_bytes(nv12(PHOTOGRAPH))
    write_clip(PHOTOGRAPH, arguments.output / "coffee.h264")


if __name__ == "__main__":
    main()
