// A random order, drawn afresh for each trial.
// Shuffles: most-connected
