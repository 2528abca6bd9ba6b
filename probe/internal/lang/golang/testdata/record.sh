#!/bin/sh
# Records what a real test binary prints, for the transcript's tests. Run it in this folder.
set -eu
go test -c -trimpath -o specimen.test specimen_test.go
record() { ./specimen.test -test.v=test2json -test.parallel=2 -test.run="$2" > "$1.txt" 2>&1 || true; }
record ordinary 'Pass|Fail|Skip|Rows|Parallel'
record panic 'Fail|Panic|Later'
record goroutine 'Fail|Goroutine|Later'
record fatal 'Fatal'
record crowd 'Crowd'
record nothing 'Absent'
rm specimen.test
