# A GitHub workflow for a repository that keeps its HelmCharts in clusters/production.
name: HelmCharts

on:
  pull_request:
    paths: [clusters/production/**]

permissions:
  contents: read

env:
  # Where you have published the plugin's npm package.
  PLUGIN: https://example.com/helm-controller-0.1.0.tgz
  MANIFESTS: clusters/production

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Outside the checkout, whose .npmrc is the pull request's.
      - run: npm install --global "$PLUGIN"
        working-directory: ${{ runner.temp }}
      - run: kubectl helmchart lint -f "$MANIFESTS"

  diff:
    needs: lint
    # GitHub gives a fork's pull request no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    # Give this environment required reviewers, and keep the secret KUBECONFIG in it and nowhere else.
    # The job then starts only once a maintainer has read the pull request and approved the run.
    environment: cluster-preview
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # The checkout is a merge, whose first parent is the branch that the pull request goes into.
          fetch-depth: 2
      - run: git worktree add "$RUNNER_TEMP/base" HEAD^1
      - uses: azure/setup-helm@v4
        with:
          version: v4.2.0
      - run: npm install --global "$PLUGIN"
        working-directory: ${{ runner.temp }}
      - name: Plan
        env:
          CLUSTER: ${{ secrets.KUBECONFIG }}
        run: |
          printf '%s' "$CLUSTER" > "$RUNNER_TEMP/kubeconfig"
          # Exit code 1 only means that something would change.
          kubectl helmchart diff -f "$MANIFESTS" --base "$RUNNER_TEMP/base/$MANIFESTS" -o markdown \
            --kubeconfig "$RUNNER_TEMP/kubeconfig" > "$RUNNER_TEMP/comment.md" || [ $? = 1 ]
          [ -s "$RUNNER_TEMP/comment.md" ]
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          [ -s "$RUNNER_TEMP/comment.md" ] || exit 0
          gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md" --edit-last --create-if-none
