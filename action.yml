name: Seedrack lint
description: Check Connector templates, and annotate each mistake where it is
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: lint, or install to only put seedrack on the PATH
    default: lint
  paths:
    description: Files or folders to check, one a line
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

runs:
  using: composite
  steps:
    - name: Identify this version of Seedrack
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock build.rs src examples -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"

    - name: Restore the binary
      id: restore
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/seedrack
        key: seedrack-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - name: Build the binary
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install 1.100 --profile minimal --no-self-update
        cargo +1.100 install --locked --no-default-features --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/seedrack"

    # Saved before linting, so that a failed check does not cost another build.
    - name: Save the binary
      if: steps.restore.outputs.cache-hit != 'true'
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
