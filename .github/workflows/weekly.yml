name: Weekly

on:
  schedule:
    - cron: "23 5 * * 0"
  workflow_dispatch:

permissions: {}

env:
  # A standard runner promises 14 GB.
  TORCHREPRO_CACHE_LIMIT: 12GB

jobs:
  corpus:
    strategy:
      fail-fast: false
      matrix:
        include:
          - session: boundaries
          - session: audit
          - session: thorough
          - session: mutants
          - session: changed_since
          - session: confirm_index
          - session: upgrades
            option: changes
          - session: upgrades
            option: rounding
          - session: runs
          - session: matrix
            option: --env=own
    runs-on: ubuntu-latest
    timeout-minutes: 360
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - run: nox -s "$SESSION" -- ${OPTION:+"$OPTION"}
        env:
          SESSION: ${{ matrix.session }}
          OPTION: ${{ matrix.option }}

  # The outcomes were recorded on Linux on x86-64, so a surprise here is news, and blocks no pull request.
  platforms:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, ubuntu-24.04-arm]
        shard: [1/3, 2/3, 3/3]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 180
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - run: nox -s matrix -- --env latest --laws sample --shard "$SHARD"
        env:
          SHARD: ${{ matrix.shard }}
      - if: ${{ !cancelled() && matrix.shard == '1/3' }}
        run: nox -s recording
