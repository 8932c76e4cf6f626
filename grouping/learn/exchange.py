"""Between PyTorch, which trains the network, and ONNX, in which it is kept and run."""

import io
import warnings

import onnx
import torch

from grouping.learn.networks import Detector
from grouping.lift.network import STRIDE, Network


def exported(detector: Detector) -> Network:
    """The detector for pictures of any size. Its weights keep their names."""
    file = io.BytesIO()
    example = torch.zeros(1, detector.cells.feed.in_channels, 2 * STRIDE, 2 * STRIDE)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the newer exporter takes seconds, and this is each epoch
        torch.onnx.export(
            detector,
            (example,),
            file,  # type: ignore[arg-type]
            input_names=["contrast"],
            dynamic_axes={"contrast": {2: "rows", 3: "columns"}},
            opset_version=17,
            do_constant_folding=False,
            dynamo=False,
        )
    return Network(file.getvalue())


def detector_of(network: Network, lateral: str) -> Detector:
    """With the weights of a `network`, and `lateral` connections that it may not have had."""
    stored = onnx.load_from_string(network.onnx).graph.initializer
    weights = {one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in stored}
    with torch.random.fork_rng(devices=[]):  # the caller's random numbers are left alone
        detector = Detector(lateral)
    detector.load_state_dict(detector.state_dict() | weights)
    return detector
