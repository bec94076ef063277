name: Wheels

on:
  push:
    tags: ["v*"]
  pull_request:
    paths:
      - .github/workflows/wheels.yml
      - chain/revm_binding/**
      - MANIFEST.in
      - pyproject.toml
      - setup.py
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sdist:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v6
        with:
          name: sdist
          path: dist/*.tar.gz

  wheel:
    needs: sdist
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: sdist

      # From the sdist, which shows that it is complete. setup.py fetches Rust where there is none.
      - name: Build the wheel
        env:
          CIBW_BUILD: cp311-*
          CIBW_SKIP: "*-musllinux_*"
          CIBW_ARCHS: auto64
          # cibuildwheel would claim an older one on Intel than Rust supports.
          MACOSX_DEPLOYMENT_TARGET: "11.0"
        run: pipx run cibuildwheel==4.4.0 --output-dir dist ./*.tar.gz

      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.11
            3.14
      - name: Import it on the oldest and the newest Python
        run: |
          pip install uv
          for version in 3.11 3.14; do
            uv venv --no-python-downloads --python "$version" --clear
            uv pip install --no-deps dist/*-cp311-abi3-*.whl
            uv run --no-project python -c "from referee.chain._revm import Evm; Evm('Osaka', 1, 1, 1)"
          done

      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl
