"""Retinal vessels, from a photograph or a mask to trees and measurements. A research tool."""

from grouping.retina.calibre import knudtson
from grouping.retina.disc import Disc
from grouping.retina.network import Method
from grouping.retina.pipeline import analyse
from grouping.retina.records import Retina

__all__ = ["Disc", "Method", "Retina", "analyse", "knudtson"]
