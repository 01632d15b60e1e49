# Copy to .github/workflows/ in a repository that holds spvhunt, or check spvhunt out in the first
# step. The run fails only when there is a new finding.
name: spvhunt nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each night goes on from the one before.
concurrency:
  group: spvhunt-nightly

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Build
        run: scripts/build default spvhunt

      - name: Restore the known findings
        uses: actions/cache/restore@v4
        with:
          path: nightly
          key: spvhunt-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: spvhunt-

      - name: Fuzz
        run: |
          rm -f nightly/summary.txt
          exec build/spvhunt fuzz --config deploy/nightly.toml --out nightly --max-disk 1G

      - name: Summarize
        if: always()
        # Indented, the drivers' messages stay text.
        run: if [ -e nightly/summary.txt ]; then sed 's/^/    /' nightly/summary.txt >>"$GITHUB_STEP_SUMMARY"; fi

      - name: Save the known findings
        if: always() && hashFiles('nightly/store.sqlite') != ''
        uses: actions/cache/save@v4
        with:
          path: nightly
          key: spvhunt-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Keep the page and the bug reports
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: nightly-${{ github.run_attempt }}
          path: nightly
          retention-days: 14
