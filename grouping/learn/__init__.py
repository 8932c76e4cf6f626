"""A lift that is learned from labelled images, with or without lateral connections.

Importing this package does not load PyTorch; training and running a model do.
"""

from grouping.learn.model import Epoch, Model
from grouping.learn.training import train

__all__ = ["Epoch", "Model", "train"]
