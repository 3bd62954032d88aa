name: torchrepro compare
description: Show what a pull request's change of pins does to your training, and mark the lines that it breaks.
inputs:
  pins:
    description: The file of pins, such as requirements.txt or uv.lock.
    required: true
  command:
    description: The training command, which bash runs.
    required: true
  base:
    description: The commit whose pins are the old side.
    default: ${{ github.event.pull_request.base.sha }}
  options:
    description: More options of `torchrepro compare`, such as --bisect or --steps 50.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11"
        update-environment: false
    - name: Install torchrepro
      shell: bash
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/torchrepro"
        "$RUNNER_TEMP/torchrepro/bin/pip" install --quiet "$GITHUB_ACTION_PATH/../../.."
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
    - name: Compare
      shell: bash
      run: |
        : "${BASE:?Outside a pull request, name a commit in the input base.}"
        git cat-file -e "$BASE^{commit}" 2> /dev/null || { git fetch --depth=1 origin "$BASE" && BASE=FETCH_HEAD; }
        read -ra more <<< "$OPTIONS"
        # A standard runner promises 14 GB of disk.
        export TORCHREPRO_CACHE_LIMIT="${TORCHREPRO_CACHE_LIMIT:-12GB}"
        # The scan marks the lines that will break, and its report follows the other. The comparison decides the job.
        scan=$(mktemp)
        trap 'cat "$scan" >> "$GITHUB_STEP_SUMMARY"' EXIT
        "$RUNNER_TEMP/torchrepro/bin/torchrepro" upgrade --old "$BASE:./$PINS" --new "$PINS" --annotations \
          --markdown "$scan" || true
        "$RUNNER_TEMP/torchrepro/bin/torchrepro" compare --old "$BASE:./$PINS" --new "$PINS" "${more[@]}" \
          --markdown "$GITHUB_STEP_SUMMARY" -- bash -eo pipefail -c "$COMMAND"
      env:
        BASE: ${{ inputs.base }}
        PINS: ${{ inputs.pins }}
        OPTIONS: ${{ inputs.options }}
        COMMAND: ${{ inputs.command }}
