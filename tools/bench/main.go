// Command bench measures a release build of acpbot against its goals, beside acpx,
// with the scripted agent and the fake Bot API. It needs Linux, git, curl, and npm for acpx.
//
//	go run ./tools/bench [GROUP]...
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
)

// group is some rows that share a set-up.
type group struct {
	name    string
	measure func(*lab)
}

var groups = []group{
	{"binary", measureBinary}, {"turns", measureTurns}, {"chunks", measureChunks},
	{"phone", measurePhone}, {"scale", measureScale}, {"search", measureSearch}, {"sandbox", measureSandbox},
	{"workflow", measureWorkflow}, {"tui", measureTUI},
	{"editor", measureEditor}, {"large", measureLarge}, {"retention", measureRetention}, {"lists", measureLists}, {"year", measureYear},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, wanted []string) (err error) {
	defer func() { // check panics, so that every lab is cleared up on the way here
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()

	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no group %q: choose from %s", name, strings.Join(names, ", "))
		}
	}

	bin := must(os.MkdirTemp("", "acpbot-bench-"))
	defer os.RemoveAll(bin)
	build(ctx, bin)
	fmt.Printf("%s\n\n| Work | Measured | Goal | |\n|---|---|---|---|\n", hardware())
	for _, g := range groups {
		if len(wanted) == 0 || slices.Contains(wanted, g.name) {
			inLab(ctx, bin, g.measure)
		}
	}
	return nil
}

type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// row prints one result. With no goal, it is only for the record.
func row(work, goal string, met bool, format string, args ...any) {
	verdict := map[bool]string{true: "met", false: "**missed**"}[met]
	if goal == "" {
		verdict = ""
	}
	fmt.Println("|", strings.Join([]string{work, fmt.Sprintf(format, args...), goal, verdict}, " | "), "|")
}
