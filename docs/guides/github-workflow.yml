# Fails a pull request that makes a row of configs/ci.json slower, less accurate or larger.
# Copy this to .github/workflows/gate.yml. docs/guides/gate-ci.md says how to gate your own index instead.
name: Regression gate

on: pull_request

permissions:
  contents: read

concurrency:
  group: gate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          path: candidate
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: baseline
          persist-credentials: false

      - name: Build both
        run: |
          baseline/scripts/build
          candidate/scripts/build

      # The config comes from the base branch, so that both programs know every row. Status 3
      # (undecided) fails the job, because a candidate that hangs also gives it.
      - name: Measure both
        run: |
          status=0
          candidate/build/anngrid gate baseline/configs/ci.json \
            --baseline-program baseline/build/anngrid --budget 180 \
            --format markdown --out samples > gate.md || status=$?
          tee -a "$GITHUB_STEP_SUMMARY" < gate.md
          if [ "$status" = 3 ]; then
            echo "::error::The gate could not decide in its budget; see the summary, or run the job again"
          fi
          exit "$status"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate-samples
          path: samples
          if-no-files-found: ignore
