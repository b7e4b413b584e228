version: 2
project_name: driftledger

# A folder of its own, since each run empties it and `make build` writes to dist/.
dist: dist/release

# The functions have one recipe, so a release holds the very zips that a clone would deploy.
before:
  hooks:
    - make build

builds:
  - main: ./cmd/driftledger
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/internal/cli/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: cli
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, NOTICE, README.md, CHANGELOG.md, docs]

  # Unpacked, this is the folder that the Terraform module takes as its artifacts.
  - id: functions
    meta: true
    name_template: "{{ .ProjectName }}_{{ .Version }}_functions"
    formats: [tar.gz]
    wrap_in_directory: functions-v{{ .Version }}
    files:
      - {src: "dist/*.zip", strip_parent: true}
      - LICENSE
      - NOTICE

checksum:
  name_template: checksums.txt

release:
  draft: true
  prerelease: auto
