- id: promptwire-lint
  name: promptwire lint
  description: Find prompt text that will not reach the model.
  entry: promptwire lint
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: promptwire-deploy
  name: promptwire deploy
  description: Check the staged prompts, and add the git hooks that deploy whichever commit is checked out.
  entry: promptwire hook run
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
