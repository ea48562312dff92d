"""What changes a user's files or runs their commands: init, deploy, pull, the git hook, promote and test.

Each starts from the `Plan` of `promptwire.plan`, and every write goes through `writing`.
May import everything but `cli`, `viewer` and `integrations`.
"""
