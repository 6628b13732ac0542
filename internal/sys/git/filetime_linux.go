package git

import (
	"time"

	"golang.org/x/sys/unix"
)

// birthTime is when a file was made, where the file system keeps that.
func birthTime(path string) (born time.Time, known bool) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)), err == nil && stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec > 0
}

// awaitFileClock returns once a file that is written gets a time after a moment. Files take theirs from a clock that lags by up to a tick.
func awaitFileClock(moment time.Time) {
	for now := (unix.Timespec{}); time.Since(moment) < clockTick; time.Sleep(200 * time.Microsecond) {
		if unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) == nil && time.Unix(now.Unix()).After(moment) {
			return
		}
	}
}
