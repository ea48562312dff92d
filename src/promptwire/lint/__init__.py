"""Will this text reach the model when it should, at a fair cost? Answered from the files, before the agent runs.

`gather` reads a workspace into a `Project` of `Document`s. Each file in `rules/` holds one `Rule`, whose check turns
a project into `Hit`s. `report.lint` runs them and gives `Finding`s.
May import `why` and the packages below it. It writes nothing and runs nothing.
"""
