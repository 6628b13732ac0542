package git

import (
	"context"
	"slices"
)

// Files names, from dir, the files under it that are tracked, and the new ones that are not ignored.
func Files(ctx context.Context, dir string) ([]string, error) {
	if _, err := Root(ctx, dir); err != nil {
		return nil, err
	}
	names, err := runner{dir: dir}.list(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	slices.Sort(names)
	return slices.Compact(names), err // a file with a conflict is listed once for each side
}
