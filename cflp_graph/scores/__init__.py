"""The scores. Each module here that defines a `Score` is found by `registry`."""
