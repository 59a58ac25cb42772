name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/berth/tools
          key: tools-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('hack/tools.sh') }}
      - run: .ci/run
