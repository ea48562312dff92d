"""The demo: a boat's agent that keeps using her old name, diagnosed and fixed with the real commands."""
