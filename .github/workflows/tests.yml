name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      # The script installs Python and ntfy with the runner's own conda.
      - run: PATH="$PATH:$CONDA/bin" .ci/run
