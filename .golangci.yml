version: "2"

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [mrw]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - usetesting
  settings:
    errcheck:
      # Closing what was only read, removing what is only litter, and printing
      # to the terminal leave nothing to be done about an error.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - os.Remove
        - os.RemoveAll
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|NewTimer|NewTicker)$
          msg: a pure package is told the time
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # The layout: each folder may import only the folders named here. Tests
      # may also start a private cluster.
      rules:
        wire:
          files: ["${base-path}/wire/**"]
          list-mode: lax
          allow: [mrw/wire, mrw/internal]
          deny: [{ pkg: mrw/, desc: wire imports only internal }]
        shuffle:
          files: ["${base-path}/shuffle/**"]
          list-mode: lax
          allow: [mrw/shuffle, mrw/wire, mrw/internal]
          deny: [{ pkg: mrw/, desc: shuffle imports only wire }]
        store:
          files: ["${base-path}/store/**"]
          list-mode: lax
          allow: [mrw/store, mrw/wire, mrw/internal]
          deny: [{ pkg: mrw/, desc: store imports only wire }]
        jobs:
          files: ["${base-path}/jobs/**", "!$test"]
          list-mode: lax
          allow: [mrw/jobs, mrw/shuffle, mrw/store, mrw/wire, mrw/internal]
          deny: [{ pkg: mrw/, desc: "jobs imports only shuffle, store and wire" }]
        compiled-in-jobs:
          files: ["${base-path}/jobs/{text,tera,tables,numeric,exercises,puzzles,sequences}/**", "!$test"]
          list-mode: lax
          allow: [mrw/jobs$, mrw/jobs/schema$]
          deny: [{ pkg: mrw/, desc: compiled-in jobs use only the public API }]
        exec:
          files: ["${base-path}/jobs/{exec,subprocess}/**"]
          list-mode: lax
          deny: [{ pkg: mrw/jobs/streaming, desc: what exec shares with streaming is in subprocess }]
        master:
          files: ["${base-path}/master/**"]
          list-mode: lax
          allow: [mrw/master, mrw/store, mrw/wire, mrw/internal]
          deny: [{ pkg: mrw/, desc: master imports only store and wire }]
        pure:
          files: ["${base-path}/master/*/**", "!${base-path}/master/dashboard/**", "!$test"]
          list-mode: strict
          allow: [cmp, fmt, github.com/dustin/go-humanize, github.com/google/btree, iter, maps, math$, math/rand/v2, errors, path$, regexp, slices, strings, time, mrw/master/namespace, mrw/wire]
        worker:
          files: ["${base-path}/worker/**"]
          list-mode: lax
          allow: [mrw/worker, mrw/jobs, mrw/shuffle, mrw/store, mrw/wire, mrw/internal]
          deny: [{ pkg: mrw/, desc: "worker imports only jobs, shuffle, store and wire" }]
        internal:
          files: ["${base-path}/internal/**"]
          list-mode: lax
          allow: [mrw/internal, mrw/wire$]
          deny: [{ pkg: mrw/, desc: internal imports only the messages of wire }]
        client:
          files: ["${base-path}/client/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: mrw/cmd, desc: client does not import cmd }, { pkg: mrw/bench, desc: client does not import bench }]
        client-itself:
          files: ["${base-path}/client/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: mrw/master, desc: only client/private imports master }]
        bench:
          files: ["${base-path}/bench/**", "!${base-path}/bench/everyday/**"] # which is a user's program
          list-mode: lax
          deny: [{ pkg: mrw/cmd, desc: bench does not import cmd }]
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^master/(advice|namespace|replication|scheduler)/
      - linters: [errcheck]
        text: "Error return value of `.*Close` is not checked"

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
  uniq-by-line: false
