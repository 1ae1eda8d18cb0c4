version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, intrange, misspell, nolintlint, revive, unconvert, usetesting, wastedassign]
  settings:
    staticcheck:
      # De Morgan's law (QF1001) does not hold for comparisons with NaN.
      checks: [all, -QF1001, -ST1000, -ST1003, -ST1020, -ST1021, -ST1022]
    misspell:
      ignore-rules: [neighbors]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
