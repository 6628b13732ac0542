package hostset

import (
	"strings"
	"testing"
)

// A rule is stored as its text, and a card shows an address as its text. So each must read back as itself, and cover no more than it says.
func FuzzPatterns(f *testing.F) {
	for _, seed := range [][2]string{
		{"Example.COM.", "example.com:443"}, {"*.example.org:443", "a.b.example.org:443"}, {"*.example.org", "evilexample.org:1"},
		{"[::1]:80", "localhost:80"}, {"::ffff:127.0.0.1", "0.0.0.0:1"}, {"bücher.example", "xn--bcher-kva.example:80"}, {"a\u3002b", "a.b..:1"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, typed, target string) {
		pattern, err := ParsePattern(typed)
		if err != nil {
			return
		}
		if again, err := ParsePattern(pattern.String()); again != pattern || strings.Trim(pattern.Host, "abcdefghijklmnopqrstuvwxyz0123456789-_.:") != "" {
			t.Fatalf("%q is %#v, whose text is %#v: %v", typed, pattern, again, err)
		}

		address, err := ParseAddress(target)
		if err != nil {
			return
		}
		if exact, err := ParsePattern(address.String()); err != nil || !exact.Covers(address) || exact.Address != address {
			t.Fatalf("%q is %#v, whose text is %#v: %v", target, address, exact, err)
		}
		isNamed := pattern.Host == address.Host || pattern.IsLocalhost() && address.IsLocalhost()
		if pattern.Subdomains {
			isNamed = strings.HasSuffix(address.Host, "."+pattern.Host) && !strings.Contains(address.Host, ":")
		}
		if pattern.Covers(address) != (isNamed && (pattern.Port == 0 || pattern.Port == address.Port)) {
			t.Fatalf("%v and %v: %t", pattern, address, pattern.Covers(address))
		}
	})
}
