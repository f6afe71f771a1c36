name: Newest Home Assistant

on:
  schedule:
    # Home Assistant releases on Wednesdays, even when this repository does not change.
    - cron: "43 4 * * 4"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      # The script installs Python and ntfy with the runner's own conda.
      - run: PATH="$PATH:$CONDA/bin" .ci/newest
