version: "2"
linters:
  default: standard
  disable:
    - govet # go vet runs by itself
  enable:
    - errorlint
    - gochecknoglobals
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      # A bufio.Writer keeps its first error for Flush.
      exclude-functions:
        - (*bufio.Writer).WriteString
        - (*bufio.Writer).WriteByte
    misspell:
      ignore-rules: [mispredict]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A finding's type has the comment, and package phrase describes these methods once for all.
      - linters: [revive]
        text: exported method \w+\.(Sentence|Abridged|IsDoubt|Bearing) should have comment
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/ridgeline-go/ridgeline]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
