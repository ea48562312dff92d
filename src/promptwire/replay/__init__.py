"""Sends a recorded request again, as it was and with one change, and compares the replies.

`arms` builds the two requests, `destination` decides where they and the key may go, `trial` sends them and counts.
"""
