package config

import (
	"fmt"
	"strings"
	"testing"
)

func second[T any](_ T, err error) error { return err }

func TestLimits(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	load := func(text string) error { return second(Load(write(t, "", text))) }
	loadMCP := func(text string) error { return second(ReadMCPFile(mcpFileWith(t, text))) }
	poll := func(seconds int) error { return load(fmt.Sprintf("[telegram]\npoll_timeout = '%ds'", seconds)) }
	for _, c := range []struct {
		limit   int
		refusal string
		try     func(n int) error
	}{
		{1 << 20, "larger than 1 MiB", func(n int) error { return load("#" + x(n-1)) }},
		{64 << 10, "larger than 64 KiB", func(n int) error { return loadMCP(fmt.Sprintf("%*s", n, `{"servers":{}}`)) }},
		{32, "more than 32 servers", func(n int) error {
			servers := make([]string, n)
			for i := range servers {
				servers[i] = fmt.Sprintf(`"s%d":{"command":"x"}`, i)
			}
			return loadMCP(`{"servers":{` + strings.Join(servers, ",") + "}}")
		}},
		{64, "cannot be an MCP server's name", func(n int) error { return CheckMCPName(x(n)) }},
		{32, "cannot be a machine's name", func(n int) error { return second(ParseHostName(x(n))) }},
		{1000, "not an API key", func(n int) error { return second(ParseSpeechKey(strings.NewReader(x(n)))) }},
		{36500, "expected a length of time", func(n int) error { return second(ParseDuration(fmt.Sprint(n, "d"))) }},
		{50, "between 1s and 50s", poll},
		{-1, "between 1s and 50s", func(n int) error { return poll(-n) }},
	} {
		if at, past := c.try(c.limit), c.try(c.limit+1); at != nil || !strings.Contains(fmt.Sprint(past), c.refusal) {
			t.Errorf("%q: at the limit: %v; past it: %v", c.refusal, at, past)
		}
	}
}
