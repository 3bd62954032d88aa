name: Publish

# Keeps the results of the calling run, and publishes the dashboard.
on:
  workflow_call:

permissions: {}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: results-history
    permissions:
      contents: write # The branch of past runs.
    outputs:
      # Not worked out again in `deploy`, which can be re-run alone, as a later attempt.
      artifact: ${{ steps.artifact.outputs.name }}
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
          gh auth setup-git
          nox -s history -- torchrepro-results
        env:
          GH_TOKEN: ${{ github.token }}
      - run: nox -s report -- ci/results ci/laws torchrepro-history
      # A re-run keeps the artifacts of earlier attempts, and deploy-pages refuses two of one name.
      - id: artifact
        run: echo "name=github-pages-$GITHUB_RUN_ATTEMPT" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          name: ${{ steps.artifact.outputs.name }}
          path: torchrepro-site

  deploy:
    # A failure skips every later job in its chain, unless that job has a status check of its own.
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    environment: github-pages
    permissions:
      pages: write # The dashboard.
      id-token: write # Pages asks for it.
    steps:
      - uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
        with:
          artifact_name: ${{ needs.build.outputs.artifact }}
