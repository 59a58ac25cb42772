version: "2"

linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, ginkgolinter, misspell, nolintlint, revive, unconvert]

  settings:
    # cli -> {controllers -> hub, reader -> emulator} -> fleet -> execute -> plan
    #   -> {resolve -> {installns, render -> relocate}, guard -> work, look -> work} -> stored -> {origin, addon -> manifest}
    depguard:
      rules:
        manifest:
          list-mode: lax
          files: ["**/pkg/manifest/**", "**/internal/objectsize/**", "**/internal/lease/**", "**/internal/origin/**", "**/internal/textrule/**", "**/internal/yamlnode/**", "**/internal/redact/**", "**/internal/valuepath/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/objectsize
            - github.com/berth-addon/berth/internal/valuepath
            - github.com/berth-addon/berth/internal/yamlnode
          deny: &the-rest
            - pkg: github.com/berth-addon/berth/
              desc: imports point one way, as .golangci.yml lists them
        patch:
          list-mode: lax
          files: ["**/internal/patch/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/internal/yamlnode
            - sigs.k8s.io/kustomize/api/filters/patchstrategicmerge
            - sigs.k8s.io/kustomize/api/types
          deny:
            - {pkg: github.com/berth-addon/berth/, desc: imports point one way}
            - {pkg: sigs.k8s.io/kustomize/api/, desc: the rest of kustomize reads files and runs plugins}
        addon:
          list-mode: lax
          files: ["**/pkg/addon/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/patch
            - github.com/berth-addon/berth/internal/textrule
            - github.com/berth-addon/berth/pkg/manifest
          deny: *the-rest
        stored:
          list-mode: lax
          files: ["**/internal/stored/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/origin
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/manifest
          deny: *the-rest
        resolve:
          list-mode: lax
          files: ["**/internal/resolve/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/redact
            - github.com/berth-addon/berth/internal/origin
            - github.com/berth-addon/berth/internal/stored
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/apis
            - github.com/berth-addon/berth/pkg/installns
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/render
          deny: *the-rest
        apis:
          list-mode: lax
          files: ["**/pkg/apis/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/pkg/addon
          deny: *the-rest
        revision:
          list-mode: lax
          files: ["**/internal/revision/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/resolve
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/apis
            - github.com/berth-addon/berth/pkg/source
          deny: *the-rest
        execute:
          list-mode: lax
          files: ["**/internal/execute/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/stored
            - github.com/berth-addon/berth/pkg/plan
            - github.com/berth-addon/berth/pkg/work
          deny: *the-rest
        steps:
          list-mode: lax
          files: ["**/pkg/installns/**", "**/pkg/relocate/**", "**/pkg/work/**", "**/internal/generated/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/origin
            - github.com/berth-addon/berth/internal/stored
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/manifest
          deny: *the-rest
        guard:
          list-mode: lax
          files: ["**/pkg/guard/**", "**/internal/look/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/stored
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/work
          deny: *the-rest
        neighbour:
          list-mode: lax
          files: ["**/internal/neighbour/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/pkg/guard
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/plan
            - github.com/berth-addon/berth/pkg/work
          deny: *the-rest
        render-and-source:
          list-mode: lax
          files: ["**/pkg/render/**", "**/pkg/source/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/objectsize
            - github.com/berth-addon/berth/internal/valuepath
            - github.com/berth-addon/berth/internal/steady
            - github.com/berth-addon/berth/internal/generated
            - github.com/berth-addon/berth/internal/stored
            - github.com/berth-addon/berth/internal/patch
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/apis
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/relocate
          deny: *the-rest
        plan:
          list-mode: lax
          files: ["**/pkg/plan/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/valuepath
            - github.com/berth-addon/berth/internal/look
            - github.com/berth-addon/berth/internal/steady
            - github.com/berth-addon/berth/internal/redact
            - github.com/berth-addon/berth/internal/origin
            - github.com/berth-addon/berth/internal/resolve
            - github.com/berth-addon/berth/internal/stored
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/guard
            - github.com/berth-addon/berth/pkg/installns
            - github.com/berth-addon/berth/pkg/relocate
            - github.com/berth-addon/berth/pkg/render
            - github.com/berth-addon/berth/pkg/work
          deny: *the-rest
        fleet:
          list-mode: lax
          files: ["**/pkg/fleet/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/sandbox
            - github.com/berth-addon/berth/internal/redact
            - github.com/berth-addon/berth/internal/execute
            - github.com/berth-addon/berth/internal/look
            - github.com/berth-addon/berth/internal/placement
            - github.com/berth-addon/berth/internal/revision
            - github.com/berth-addon/berth/pkg/apis/v1alpha1
            - github.com/berth-addon/berth/internal/resolve
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/guard
            - github.com/berth-addon/berth/pkg/installns
            - github.com/berth-addon/berth/pkg/plan
            - github.com/berth-addon/berth/pkg/work
          deny: *the-rest
        check:
          list-mode: lax
          files: ["**/pkg/check/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/relocate
            - github.com/berth-addon/berth/pkg/render
            - github.com/berth-addon/berth/pkg/work
          deny: *the-rest
        convert:
          list-mode: lax
          files: ["**/internal/convert/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/render
          deny: *the-rest
        registration:
          list-mode: lax
          files: ["**/internal/registration/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/plan
            - github.com/berth-addon/berth/pkg/work
          deny: *the-rest
        sandbox:
          list-mode: lax
          files: ["**/internal/sandbox/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/internal/objectsize
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/check
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/render
          deny: *the-rest
        sweep:
          list-mode: lax
          files: ["**/pkg/sweep/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/guard
          deny: *the-rest
        volsync:
          list-mode: lax
          files: ["**/pkg/volsync/**", "!$test"]
          allow:
            - github.com/berth-addon/berth/manifests
            - github.com/berth-addon/berth/pkg/addon
            - github.com/berth-addon/berth/pkg/manifest
            - github.com/berth-addon/berth/pkg/render
            - github.com/berth-addon/berth/pkg/source
          deny: *the-rest
        hub:
          list-mode: lax
          files: ["**/pkg/hub/**", "**/internal/emulator/**", "**/internal/hubapi/**", "**/internal/reader/**", "!$test"]
          deny:
            - {pkg: github.com/berth-addon/berth/controllers, desc: imports point one way}
            - {pkg: github.com/berth-addon/berth/pkg/cli, desc: imports point one way}
            - {pkg: github.com/berth-addon/berth/pkg/volsync, desc: only cli knows VolSync}
        controllers:
          list-mode: lax
          files: ["**/controllers/**", "**/pkg/manager/**", "**/internal/goaddon/**", "!$test"]
          deny:
            - {pkg: github.com/berth-addon/berth/pkg/cli, desc: imports point one way}
            - {pkg: github.com/berth-addon/berth/pkg/volsync, desc: only cli knows VolSync}
        pure:
          list-mode: lax
          files:
            - "**/internal/convert/**"
            - "**/internal/enrol/**"
            - "**/internal/placement/**"
            - "**/internal/generated/**"
            - "**/internal/look/**"
            - "**/internal/neighbour/**"
            - "**/internal/redact/**"
            - "**/internal/origin/**"
            - "**/internal/patch/**"
            - "**/internal/resolve/**"
            - "**/internal/steady/**"
            - "**/internal/stored/**"
            - "**/pkg/addon/**"
            - "**/pkg/check/**"
            - "**/pkg/fleet/**"
            - "**/pkg/guard/**"
            - "**/pkg/installns/**"
            - "**/pkg/manifest/**"
            - "**/pkg/plan/**"
            - "**/pkg/relocate/**"
            - "**/pkg/render/**"
            - "**/pkg/volsync/**"
            - "**/pkg/work/**"
            - "!$test"
          allow: [k8s.io/client-go/kubernetes/scheme, k8s.io/client-go/util/jsonpath]
          deny:
            - {pkg: context, desc: a pure package has no context}
            - {pkg: os, desc: a pure package has no I/O}
            - {pkg: net/http, desc: a pure package has no I/O}
            - {pkg: k8s.io/client-go, desc: a pure package has no client}
            - {pkg: open-cluster-management.io/api/client, desc: a pure package has no client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: a pure package has no client}
            - {pkg: k8s.io/utils/clock, desc: a pure package has no clock}
            - {pkg: log, desc: a pure package has no logger}
            - {pkg: github.com/go-logr, desc: a pure package has no logger}
            - {pkg: k8s.io/klog, desc: a pure package has no logger}

    forbidigo:
      forbid:
        - pattern: ^(time\.(Now|Since|Until|Sleep)|metav1\.Now)$
          msg: a pure package takes the time as an argument

    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(pkg/(addon|check|fleet|guard|installns|manifest|plan|relocate|render|volsync|work)|internal/(execute|generated|look|redact|origin|patch|resolve|steady|stored))/
      - linters: [forbidigo]
        path: _test\.go$
      # Ginkgo and Gomega are made to be imported with a dot.
      - linters: [revive, staticcheck]
        text: dot.imports
        source: github\.com/onsi/

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
