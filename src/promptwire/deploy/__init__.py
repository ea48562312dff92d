"""What changes a user's files: init, deploy, pull, the git hook and promote.

Each starts from the `Plan` of `promptwire.plan`, and every write, rename and delete goes through `writing`.
May import everything but `check`, `cli`, `viewer` and `integrations`.
"""
