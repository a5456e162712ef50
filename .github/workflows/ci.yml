# Tests on three systems, and for a tag such as v0.3.0 a draft release. This workflow has not yet been run.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    # Debian's Chromium brings SwiftShader, and Ubuntu has it only as a snap.
    runs-on: ubuntu-latest
    container: rust:1.100-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "*"
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, backend: metal, ffmpeg: brew install ffmpeg }
          - { os: windows-latest, backend: dx12, ffmpeg: choco install ffmpeg --no-progress }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup default 1.100
      - run: ${{ matrix.ffmpeg }}
      - run: cargo test --locked --no-run
      - run: target/debug/gasbox check
      - run: cargo test --locked

  binaries:
    if: github.ref_type == 'tag'
    strategy:
      matrix:
        # An older Linux, so that its program runs on more of them.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.100
      - run: cargo install --locked --path . --root installed
      - run: mkdir dist && cp LICENSE README.md installed/bin && tar -czf "dist/gasbox-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C installed/bin .
      - uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --out dist --target-dir target/wheel
          manylinux: auto
          rust-toolchain: "1.100"
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.os }}", path: dist }

  page:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.100
      - run: scripts/web --build && tar -czf gasbox-page.tar.gz -C target/site .
      - uses: actions/upload-artifact@v4
        with: { name: page, path: gasbox-page.tar.gz }

  release:
    needs: [linux, native, binaries, page]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
