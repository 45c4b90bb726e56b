version: "2"
run:
  build-tags: [deploy]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - usestdlibvars
  exclusions:
    presets: [std-error-handling, common-false-positives]
