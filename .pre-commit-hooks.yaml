# These run the partex that is on PATH, so they need no network and no build.
- id: partex-check
  name: partex check
  description: Find the crashes that the staged Python files bring on themselves
  entry: partex check --force-exclude
  args: [--]
  language: system
  types: [python]
  # partex uses every core by itself.
  require_serial: true

- id: partex-diff
  name: partex diff
  description: Stop a commit that changes what the code does
  entry: partex diff --staged
  language: system
  pass_filenames: false
  # A commit that only deletes files has none to pass.
  always_run: true
  stages: [pre-commit]
