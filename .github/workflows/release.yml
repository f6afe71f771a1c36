name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  tests:
    uses: ./.github/workflows/tests.yml

  release:
    needs: tests
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - name: Check the tag against the manifest
        run: |
          version=$(jq -r .version custom_components/caesar_proactive/manifest.json)
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but manifest.json says $version."
            exit 1
          fi
      - run: scripts/package
      - name: Attach the zip to the release
        env:
          GH_TOKEN: ${{ github.token }}
        # A tag that was made on the releases page has its release already.
        run: |
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" dist/caesar_proactive.zip --clobber
          else
            gh release create "$GITHUB_REF_NAME" dist/caesar_proactive.zip --verify-tag --generate-notes
          fi
