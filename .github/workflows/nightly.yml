name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

env:
  # A standard runner promises 14 GB.
  TORCHREPRO_CACHE_LIMIT: 12GB

jobs:
  releases:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - run: nox -s nightly
      - if: ${{ !cancelled() }}
        run: cat torchrepro-results/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: results-nightly
          path: torchrepro-results

  # Catches a regression before it ships. Development branches break often, so it blocks nothing.
  upstream:
    continue-on-error: true
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - run: nox -s upstream
      - if: ${{ !cancelled() }}
        run: cat torchrepro-results/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: results-upstream
          path: torchrepro-results

  # It reads the wheels of new releases, and runs nothing of them. Merging the branch ships the extended index.
  index:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # The branch api-index.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - run: nox -s index
      - run: |
          git diff --quiet ci/api && exit
          git -c user.name=torchrepro -c user.email=torchrepro@example.invalid commit -m "Extend the API index" ci/api
          gh auth setup-git
          git push --force origin HEAD:refs/heads/api-index
        env:
          GH_TOKEN: ${{ github.token }}

  # Apart from the first two jobs, which run other people's newest code and get no right to write.
  issue:
    if: ${{ !cancelled() }}
    needs: releases
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: write # The tracking issue.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/nox
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: results-nightly
          merge-multiple: true
          path: torchrepro-results
      - run: nox -s tracking_issue -- torchrepro-results/report.md "$RESULT"
        env:
          GH_TOKEN: ${{ github.token }}
          RESULT: ${{ needs.releases.result }}

  publish:
    if: ${{ !cancelled() }}
    needs: [releases, upstream]
    uses: ./.github/workflows/publish.yml
    permissions:
      contents: write # The branch of past runs.
      pages: write # The dashboard.
      id-token: write # Pages asks for it.
