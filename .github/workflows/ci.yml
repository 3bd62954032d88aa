name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        session: [lint, types, tests, browser, workflows, wheel]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0 # The tests read released commits.
      - uses: ./.github/actions/nox
      - run: nox -s "$SESSION"
        env:
          SESSION: ${{ matrix.session }}

  portable:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - run: nox -s portable

  environments:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      jobs: ${{ steps.list.outputs.jobs }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - id: list
        run: |
          jobs=$(nox -s jobs)
          echo "jobs=$jobs" >> "$GITHUB_OUTPUT"

  # A job has one environment, since a standard runner has the disk for one build of torch.
  cases:
    needs: environments
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.environments.outputs.jobs) }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - run: nox -s matrix -- --env "$NAME" --shard "$SHARD"
        env:
          NAME: ${{ matrix.environment }}
          SHARD: ${{ matrix.shard }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: results-${{ strategy.job-index }}
          path: torchrepro-results

  # The one check to require in branch protection. It must run even if others did not: a skipped check counts as passed.
  summary:
    if: always()
    needs: [checks, portable, environments, cases]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: results-*
          merge-multiple: true
          path: torchrepro-results
      - run: |
          nox -s report -- torchrepro-results
          cat torchrepro-site/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Every job succeeded
        run: test "$RESULTS" = "success success success success"
        env:
          RESULTS: ${{ join(needs.*.result, ' ') }}
