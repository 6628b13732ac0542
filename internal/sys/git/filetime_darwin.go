package git

import (
	"time"

	"golang.org/x/sys/unix"
)

// birthTime is when a file was made, where the file system keeps that.
func birthTime(path string) (born time.Time, known bool) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return time.Unix(stat.Btim.Unix()), err == nil && stat.Btim.Sec > 0
}

// awaitFileClock has nothing to wait for, as files take their times from the exact clock.
func awaitFileClock(time.Time) {}
