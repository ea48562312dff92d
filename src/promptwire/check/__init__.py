"""What runs a user's command in a scratch copy: `test` and the demo.

May import `deploy` and the packages below it.
"""
