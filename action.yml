name: Seedrack
description: Lint Connector templates and annotate each mistake, or publish a folder of them
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: lint; publish, which lints first; or install, to only put seedrack on the PATH
    default: lint
  paths:
    description: Files or folders to check, one a line. To publish, one folder
    default: .
  deny-warnings:
    description: Whether a warning fails the step
    default: "false"
  allow:
    description: Warnings to silence, separated by commas
    default: ""
  against:
    description: A file or hm:// URL of an earlier version, to show what its installers will be told
    default: ""
  sarif-file:
    description: Where to also write the findings as SARIF, for code scanning
    default: ""
  publish-path:
    description: Where in the space to publish, such as /connectors. The key is SEED_CLI_KEYFILE or SEED_CLI_MNEMONIC in the environment
    default: ""
  publish-allow:
    description: reauthorize, revive or both, separated by a comma
    default: ""
  prune:
    description: Whether to delete the published templates whose files are gone
    default: "false"
  space:
    description: The space to publish in, if the key is its delegate
    default: ""
  binary:
    description: The URL of a prebuilt seedrack, which needs sha256. The default is that of the release that this action's tag names
    default: ""
  sha256:
    description: The digest that the binary must have. The default is the one that its release gives
    default: ""

runs:
  using: composite
  steps:
    - name: Download the binary
      id: download
      shell: bash
      env:
        BINARY: ${{ inputs.binary }}
        SHA256: ${{ inputs.sha256 }}
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        ending=
        if [ "$RUNNER_OS" = Windows ]; then ending=.exe; fi
        url=${BINARY:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF/seedrack-$RUNNER_OS-$RUNNER_ARCH$ending}
        fetch() { curl --fail --silent --show-error --location --retry 3 "$@"; }
        if [ -n "$BINARY" ] && [ -z "$SHA256" ]; then echo "::error::binary needs its sha256"; exit 1; fi
        download=$RUNNER_TEMP/seedrack-download
        if ! fetch --output "$download" --url "$url"; then
          if [ -n "$SHA256" ]; then exit 1; fi
          echo "No release has a binary for this version and machine, so one is built."
          exit
        fi
        expected=${SHA256:-$(fetch --url "$url.sha256" | cut -c 1-64)}
        if [ "$(openssl dgst -sha256 -r < "$download" | cut -c 1-64)" != "$expected" ]; then
          echo "::error::the downloaded binary does not have the expected SHA-256"
          exit 1
        fi
        mkdir -p "$RUNNER_TEMP/seedrack/bin"
        install "$download" "$RUNNER_TEMP/seedrack/bin/seedrack$ending"
        echo "found=true" >> "$GITHUB_OUTPUT"

    - name: Identify this version of Seedrack
      id: source
      if: steps.download.outputs.found != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock build.rs src examples -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"

    - name: Restore the binary
      id: restore
      if: steps.download.outputs.found != 'true'
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/seedrack
        key: seedrack-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - name: Build the binary
      if: steps.download.outputs.found != 'true' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install 1.100 --profile minimal --no-self-update
        cargo +1.100 install --locked --no-default-features --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/seedrack"

    # Saved before linting, so that a failed check does not cost another build.
    - name: Save the binary
      if: steps.download.outputs.found != 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/seedrack
        key: ${{ steps.restore.outputs.cache-primary-key }}

    - name: Put it on the PATH
      shell: bash
      run: echo "$RUNNER_TEMP/seedrack/bin" >> "$GITHUB_PATH"

    - name: Lint
      if: inputs.command != 'install'
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        DENY_WARNINGS: ${{ inputs.deny-warnings }}
        ALLOW: ${{ inputs.allow }}
        AGAINST: ${{ inputs.against }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        lint=("$RUNNER_TEMP/seedrack/bin/seedrack" lint)
        if [ "$DENY_WARNINGS" = true ]; then lint+=(--deny-warnings); fi
        if [ -n "$ALLOW" ]; then lint+=("--allow=${ALLOW// /}"); fi
        if [ -n "$AGAINST" ]; then lint+=("--against=$AGAINST"); fi
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PATHS"
        if [ -n "$SARIF_FILE" ]; then
          "${lint[@]}" --format sarif -- "${paths[@]}" > "$SARIF_FILE" || [ $? -eq 1 ]
        fi
        "${lint[@]}" --format github -- "${paths[@]}"

    - name: Publish
      if: inputs.command == 'publish'
      shell: bash
      env:
        FOLDER: ${{ inputs.paths }}
        TARGET: ${{ inputs.publish-path }}
        ALLOW: ${{ inputs.publish-allow }}
        PRUNE: ${{ inputs.prune }}
        SPACE: ${{ inputs.space }}
      run: |
        publish=("$RUNNER_TEMP/seedrack/bin/seedrack" publish "--path=$TARGET")
        if [ "$PRUNE" = true ]; then publish+=(--prune); fi
        if [ -n "$ALLOW" ]; then publish+=("--allow=${ALLOW// /}"); fi
        if [ -n "$SPACE" ]; then publish+=("--space=$SPACE"); fi
        "${publish[@]}" -- "${FOLDER%$'\n'}"
