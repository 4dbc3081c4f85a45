- id: seedrack-lint
  name: Lint Connector templates
  description: Checks every template in the repository when a Markdown or YAML file changes
  language: script
  entry: .pre-commit-hook
  files: \.(md|markdown|ya?ml)$
  # A file that is named is always linted. Given a folder, Seedrack skips what is no template.
  pass_filenames: false
