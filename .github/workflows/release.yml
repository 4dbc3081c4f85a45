name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
env:
  GH_REPO: ${{ github.repository }}
defaults:
  run:
    shell: bash

jobs:
  draft:
    runs-on: ubuntu-latest
    steps:
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}

  build:
    needs: draft
    strategy:
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out wheels
          manylinux: "2_28"
          rust-toolchain: "1.100"
      # The action looks for these names.
      - name: Take the binary from the wheel, try it and upload both
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          python -m zipfile -e wheels/*.whl wheel
          binary=seedrack-$RUNNER_OS-$RUNNER_ARCH
          if [ "$RUNNER_OS" = Windows ]; then binary+=.exe; fi
          cp wheel/*.data/scripts/seedrack* "$binary"
          chmod +x "$binary"
          "./$binary" lint examples
          openssl dgst -sha256 -r "$binary" > "$binary.sha256"
          gh release upload "$GITHUB_REF_NAME" wheels/*.whl "$binary" "$binary.sha256"

  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - run: gh release edit "$GITHUB_REF_NAME" --draft=false
        env:
          GH_TOKEN: ${{ github.token }}
