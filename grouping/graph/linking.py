"""The second level of the default method: from fragments to the links that hold."""

import numpy as np

from grouping.graph.competition import compete
from grouping.graph.ends import describe_ends
from grouping.graph.links import propose_links
from grouping.graph.records import Fragments, Graph
from grouping.graph.tuning import Tuning
from grouping.kernels import KernelFunction, make_kernel
from grouping.spectral.walks import weigh_by_context


def link(
    fragments: Fragments, tuning: Tuning, kernel: str | KernelFunction = "fokker-planck"
) -> Graph:
    """Score links with the kernel, judge them by their context, and let them compete."""
    ends = describe_ends(fragments, tuning)
    links = propose_links(fragments, ends, tuned_kernel(kernel, tuning), tuning)
    links = weigh_by_context(links, ends, fragment_mass(fragments), tuning)
    return Graph(fragments, ends, links, *compete(links, len(ends.z)))


def fragment_mass(fragments: Fragments) -> np.ndarray:
    """The evidence in each fragment: its length in px, times its strength."""
    return fragments.runs.sum(fragments.points.arc * fragments.points.strength)


def tuned_kernel(kernel: str | KernelFunction, tuning: Tuning) -> KernelFunction:
    """The named kernel with the tuning's spread and blur; a function is used as it is."""
    if not isinstance(kernel, str):
        return kernel
    return make_kernel(
        kernel,
        spread=tuning.spread,
        position_blur=tuning.position_blur,
        angle_blur=tuning.angle_blur,
    )
