"""Units from the spectrum of an affinity: walks, eigen-solvers, cuts and salience."""
