"""Names that the options accept. Free of imports, so that the command line can list them."""

FEATURES = (
    "auto",
    "mask",
    "lines",
    "dark-lines",
    "bright-lines",
    "edges",
    "patches",
    "gabor",
    "gradients",
)
KERNELS = ("fokker-planck", "sub-riemannian", "isotropic", "gabor")
METHODS = ("two-level", "eigenvectors", "clustering")
MOST_UNITS = 200  # that a flat method can be asked for: each needs an eigenvector
LATERALS = ("none", "recurrent", "kernel")
LATERAL = "recurrent"  # the default; the variants score alike
EPOCHS = 40  # of training, at most
STACKS = ("depth", "channels", "frames")
LONGEST = 1e12  # reach or pixel size; no unit of length needs more, and squares stay finite
