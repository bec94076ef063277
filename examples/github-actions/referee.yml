# Copy this file to .github/workflows/, then:
#   1. Run `referee init GAME --contracts .` at the root of your repository, and commit referee.toml.
#   2. Set the repository variable REFEREE_REPOSITORY to the OWNER/NAME that holds Referee's source,
#      and REFEREE_REF to a commit of it. If it is private, add a secret REFEREE_TOKEN that reads it.
name: Referee

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions: {}

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      # Both are for the SARIF upload. Only a private repository needs the second.
      security-events: write
      actions: read
    steps:
      # Without a name, the next step would fetch this repository, and pip would run its code.
      - name: Require Referee's source
        if: vars.REFEREE_REPOSITORY == '' || vars.REFEREE_REF == ''
        run: |
          echo "::error::Set the repository variables REFEREE_REPOSITORY and REFEREE_REF."
          exit 2

      - name: Fetch Referee
        id: source
        uses: actions/checkout@v6
        with:
          repository: ${{ vars.REFEREE_REPOSITORY }}
          ref: ${{ vars.REFEREE_REF }}
          token: ${{ secrets.REFEREE_TOKEN || github.token }}
          path: referee-source
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: referee-source/constraints.txt

      # Referee is not on PyPI. Its source is removed so that its contracts are not taken for yours.
      # pip builds the fast engine with the runner's Rust.
      - name: Install Referee
        run: |
          pip install --constraint referee-source/constraints.txt ./referee-source
          rm -rf referee-source

      - name: Fetch the contracts
        uses: actions/checkout@v6
        with:
          submodules: recursive
          persist-credentials: false

      - name: Install the contracts' npm libraries
        if: hashFiles('package-lock.json') != ''
        run: npm ci --ignore-scripts

      - name: Restore solc and the Solidity libraries
        id: toolchain
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/referee-cache/packages
          key: referee-${{ runner.os }}-${{ steps.source.outputs.commit }}-${{ hashFiles('foundry.toml', 'hardhat.config.*') }}

      # Any status but 0 fails the job, so an incomplete run is no pass.
      - name: Check the contracts
        id: check
        env:
          REFEREE_CACHE: ${{ runner.temp }}/referee-cache
        run: referee check --config referee.toml --out referee-report

      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('referee-report/report.md') != '' }}
        run: cat referee-report/report.md >> "$GITHUB_STEP_SUMMARY"

      - name: Upload the report
        if: ${{ !cancelled() && hashFiles('referee-report/report.json') != '' }}
        uses: actions/upload-artifact@v6
        with:
          name: referee-report
          path: referee-report

      # Remove this step and its two permissions if the repository has no code scanning.
      - name: Upload the findings to code scanning
        if: ${{ !cancelled() && hashFiles('referee-report/report.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: referee-report/report.sarif
          category: referee

      # A step of its own, because actions/cache saves nothing when the job fails.
      - name: Save solc and the Solidity libraries
        if: ${{ !cancelled() && hashFiles('referee-report/report.json') != '' && steps.toolchain.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/referee-cache/packages
          key: ${{ steps.toolchain.outputs.cache-primary-key }}
