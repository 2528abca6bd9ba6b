# Switching off any of the six controls must turn a test red. `make prove` checks that it does.
guards:
  - name: baseline
    test: controls/controls_test.go::TestGuardThatWasAlreadyRedProvesNothing
    expect: decided proven
    defects:
      - edit: {file: controls/controls.go, find: "status(all(clean, passed))", replace: report.Held}

  - name: landed
    test: controls/controls_test.go::TestDefectThatDidNotLandAccusesNoGuard
    expect: decided blind
    defects:
      - edit: {file: controls/controls.go, find: "t.Written && t.Standing", replace: t.Written}
      - edit: {file: controls/controls.go, find: "t.Written && t.Standing", replace: t.Standing}

  - name: fresh
    test: controls/controls_test.go::TestCachedPassAccusesNoGuard
    expect: decided blind
    defects:
      - edit: {file: controls/controls.go, find: "r.Fresh == report.Broken", replace: "false"}

  - name: own-code
    test: controls/controls_test.go::TestForeignCodeAccusesNoGuard
    expect: decided blind
    defects:
      - edit: {file: controls/controls.go, find: t.Trace.Foreign, replace: "false"}
      - edit: {file: controls/controls.go, find: "cmp.Or(t.Trace.Loaded, report.Unchecked)", replace: report.Held}

  - name: reached
    test: controls/controls_test.go::TestLineIsUnreachedOnlyInTheCopysOwnCode
    expect: 'decided blind \(survived\)'
    defects:
      - edit: {file: controls/controls.go, find: "cmp.Or(t.Trace.Ran, report.Unchecked)", replace: report.Held}

  - name: restored
    test: controls/controls_test.go::TestGuardThatStaysRedProvesNothing
    expect: decided proven
    defects:
      - edit: {file: controls/controls.go, find: "status(passed(*t.Restored) && !some(t.Between, notPassed))", replace: report.Held}

  # No generated defect reaches these two, since other programs read the code that they guard.
  - name: layout
    test: cmd/guardprobe/layout_test.go::TestImportsFlowOneWay
    expect: must not import
    defects:
      - create: {file: controls/upward.go, text: "package controls\n\nimport _ \"github.com/guardprobe/guardprobe/inject\"\n"}

  - name: dead-worker
    test: probe/internal/lang/js/watch/server_test.go::TestAMessageToAKilledWorkerRaisesNoError
    expect: ERR_IPC_CHANNEL_CLOSED
    defects:
      - edit: {file: probe/internal/lang/js/watch/scripts/warm.cjs, find: '["disconnect", "exit"]', replace: "[]"}
