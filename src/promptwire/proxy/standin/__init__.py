"""The stand-in model of `--offline`: what it says to each request. How that is spelt on the wire is `wire`'s."""
