package proc

import (
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The system calls are made directly, because go-landlock restricts every thread of the process.

const (
	fileWrites   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	folderWrites = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM
)

// devices may be written to but not removed. Disks are not among them.
var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts",
}

// handled returns the kinds of write that this kernel can restrict.
var handled = sync.OnceValues(func() (uint64, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, fmt.Errorf(
			"confining writes needs Landlock (Linux 5.13 or later, with landlock in the lsm= boot option): %w",
			errno,
		)
	}
	access := uint64(fileWrites | folderWrites)
	if version < 3 {
		access &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version < 2 {
		access &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	return access, nil
})

// scoped keeps signals among the confined processes, where the kernel can. One that lacks the fix for threads would
// also cut the confined thread off from the others of its own process.
func scoped() uint64 {
	const threadsFixed = 1 << 1
	version, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	errata, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_ERRATA)
	if errno != 0 || version < 6 || errata&threadsFixed == 0 {
		return 0
	}
	return unix.LANDLOCK_SCOPE_SIGNAL
}

// CanConfine returns nil where writes can be confined, and otherwise the reason.
func CanConfine() error {
	_, err := handled()
	return err
}

// confineThread lets the calling thread, and what it starts, write only to the given places and to harmless devices.
func confineThread(writable []string) error {
	access, err := handled()
	if err != nil {
		return err
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: access, Scoped: scoped()}
	rules, _, errno := unix.Syscall(
		unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0,
	)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(rules))
	for _, name := range devices {
		if err := allow(rules, name, access&fileWrites); err != nil {
			return err
		}
	}
	for _, name := range append([]string{"/dev/shm", "/dev/mqueue"}, writable...) {
		if err := allow(rules, name, access); err != nil {
			return err
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// allow adds a rule for a file or a folder. One that can't be reached needs none.
func allow(rules uintptr, name string, access uint64) error {
	fd, err := unix.Open(name, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= fileWrites
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(
		unix.SYS_LANDLOCK_ADD_RULE, rules, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0,
	)
	if errno != 0 {
		return fmt.Errorf("allowing writes to %s: %w", name, errno)
	}
	return nil
}
