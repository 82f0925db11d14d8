name: Long tests

on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Releases, lost nodes and fixed seeds
            command: npm run test:long
          - name: Histories
            command: npm run chaos -- histories --seeds="$((SEED * 200 + 1))-$((SEED * 200 + 200))"
          - name: Faults
            command: npm run chaos -- faults --seed="$SEED"
          - name: The model's search
            command: MODEL_SEED="$SEED" MODEL_RUNS=20000 npm run test:unit -- -t 'the model'
    env:
      # Each run has new seeds, and running it again repeats them.
      SEED: ${{ github.run_number }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - run: |
          export PATH="$RUNNER_TEMP/bin:$PATH"
          ${{ matrix.command }}
