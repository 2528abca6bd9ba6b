// Package scratch takes snapshots of a repository, keeps copies of them in a cache, and runs processes in those copies.
// It only reads the checkout.
//
// # What a copy holds
//
// Each copy has a stable path in the cache, so build caches stay warm. It is reset by content: files that are right
// are not touched, and files that are written get the current time.
//
//   - Tracked and untracked files and submodules are real files of mode 644 or 755. A submodule whose recorded commit
//     was never fetched has the checkout's files.
//   - Ignored files are copied, also into an old revision, unless they are large and not named in [Repo.Keep].
//     Tool caches such as __pycache__, and linked work trees, are left out.
//   - A virtual environment is a link. A node_modules at any depth is a real folder of links, in which workspace
//     packages point into the copy.
//   - A link into the checkout points into the copy, and a relative one that leaves the repository still resolves.
//   - The copy has a .git of its own, with the same history, tags, index and filters, no hooks, no login in a remote's
//     URL and nowhere to push. It borrows the checkout's objects. A defect is part of HEAD, as in CI, through a replace
//     ref that leaves the commit's id as it is. If a guard asks git for changes, the untracked files that it made under
//     a defect go with that defect.
//
// If a file is edited during a run, the snapshot keeps the earlier content. Where it no longer has that, typically for
// an uncommitted file over 1 MB, the error names the file. A copy that is removed while in use is an error too.
//
// # Processes
//
// A process gets no GIT_* variable that points git elsewhere, and a private TMPDIR that each reset empties. Paths into
// the checkout point into the copy, except HOME, GOROOT, Go's and the user's cache folders, and search paths into a
// folder that was left out.
//
// A command's process group ends with it. A child that left the group ends too if it holds the output open, or if the
// run was stopped or took over 250 ms, and otherwise when the copy is closed. A /bin/sh watchdog ends them all if this
// process is killed. The memory of a run is the resident memory of all its processes, polled from 40 ms on. The first
// and last 32 KB of its output are kept.
//
// # The sandbox
//
// With a sandbox, every process that is started in a copy gets one of its own: tests, builds, compilers, listings and
// parsers. That needs Linux, user namespaces and a bwrap on PATH outside the checkout. Inside, a process has this:
//
//   - Variables: PATH, the locale, TZ, CI, a guard's own, and those that choose a toolchain or change a build, such as
//     GOFLAGS, VIRTUAL_ENV and JAVA_HOME. Go's may come from "go env -w". A value with a login in a URL is dropped.
//   - A loopback of its own, and only its own processes, with no capabilities and no inherited open file. All end with
//     the command, so a server that a build starts is gone before the test. From bubblewrap 0.8 on, it cannot make
//     user namespaces.
//   - Writable: the copy, its temporary folder, the runners' folder beside it, and a Go build cache that only this
//     checkout's sandboxed runs use. That cache starts empty and lasts until [Clean]. An empty home folder, /tmp,
//     /var/tmp and /dev/shm go with the command. --allow-write does not widen this.
//   - Read-only, of the system: /usr without its etc folders, /bin, /lib, the Nix and Guix stores, and of /etc the
//     loader's settings, user and host names, time zone, certificates and fonts.
//   - Read-only, as toolchains: each folder on PATH, PYTHONPATH, NODE_PATH and LD_LIBRARY_PATH, the installations
//     behind go, python, node, bun, cargo, java, mvn and their kin, and the tools that guardprobe installed.
//   - Read-only, as dependencies: Go's module cache, Cargo's registry, Maven's repository, the checkout's virtual
//     environments and node_modules, and the packages that their links and .pth files lead to. Cargo's and Maven's
//     settings are there if they show no sign of a credential.
//   - Read-only too: git's objects, and the other copies of the same run.
//
// All else is absent, including the checkout and a signing key, wherever that lies. A key whose content git has stored
// is refused. The subject does not choose what it sees: a link among its files, a replace directive that leaves the
// repository and an interpreter that only the guard file names all lead nowhere. This package changes the copy from
// outside in a way that no link can redirect, and after each command it removes the links and named pipes that could
// send its own reads and writes elsewhere.
//
// # Limits
//
//   - Where git cannot commit a defect, as before the first commit, it stays an uncommitted edit that git diff sees.
//   - Old revisions are converted with the checkout's .gitattributes. In a partial clone, or with Git LFS, git fetches
//     what they need.
//   - git add in a copy can renew the modification time of an object that the checkout already has.
//   - A child that leaves its group, clears its environment, closes its output and outlives its parent is not found.
//   - Landlock does not restrict changes of mode or time.
//   - In the sandbox, an installed package that imports a workspace package finds none.
package scratch
