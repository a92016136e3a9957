name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: bash .ci/run
      - name: Collect the zip, whose version must be the tag's
        run: mkdir release && cp "guard-cli/target/sqlguard-${GITHUB_REF_NAME#v}.zip" release/
      - name: Make the software bill of materials
        run: |
          mvn -B -Dquick -Dmaven.test.skip=true package cyclonedx:makeBom -pl guard-cli -am
          cp guard-cli/target/bom.json "release/sqlguard-${GITHUB_REF_NAME#v}.cdx.json"
      - name: Build and try the image
        run: |
          image=sqlguard:${GITHUB_REF_NAME#v}
          docker build -t "$image" .
          docker run --rm --network none "$image" demo
          docker save "$image" | gzip > "release/sqlguard-${GITHUB_REF_NAME#v}-image.tar.gz"
      - run: sha256sum sqlguard-* > SHA256SUMS
        working-directory: release
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: release

  # A job of its own, so that nothing which the build downloads runs beside a token that can write.
  draft:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
