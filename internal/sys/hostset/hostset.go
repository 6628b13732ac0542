// Package hostset reads network addresses, and the patterns that choose among them,
// so that the config, policy and the sandbox's proxy all take one to mean the same.
package hostset

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"acpbot/internal/model"
)

// Localhost stands for every name of the machine's own loopback.
const Localhost = "localhost"

const maxHost = 253

// Address is a host, in lower-case ASCII, and a port.
type Address struct {
	Host string
	Port uint16
}

func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(int(a.Port))) }

// Canonical gives an address that has several spellings its usual one.
func (a Address) Canonical() Address {
	if slices.Contains([]string{"127.0.0.1", "::1", "0.0.0.0", "::"}, a.Host) {
		a.Host = Localhost
	}
	return a
}

// IsLocalhost reports whether the address is on the machine's own loopback.
func (a Address) IsLocalhost() bool { return a.Canonical().Host == Localhost }

// ParseAddress reads HOST:PORT.
func ParseAddress(text string) (Address, error) {
	pattern, err := ParsePattern(text)
	if err != nil || pattern.Subdomains || pattern.Port == 0 {
		return Address{}, model.Errorf(model.CodeUsage, "%q is not a host and a port", model.Head(text, maxHost)).
			Fix("write it as in example.com:443 or localhost:5432")
	}
	return pattern.Address, nil
}

// OfURL returns the address that an HTTP or WebSocket URL leads to.
func OfURL(text string) (Address, bool) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return Address{}, false
	}
	port, known := map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443"}[parsed.Scheme]
	if parsed.Port() != "" {
		port = parsed.Port()
	}
	address, err := ParseAddress(net.JoinHostPort(parsed.Hostname(), port))
	return address, known && err == nil
}

// Pattern is HOST or *.HOST, with or without :PORT. With a Port of zero it covers every port.
type Pattern struct {
	Address
	// Subdomains is set for *.HOST, which covers the names under the host and not the host itself.
	Subdomains bool
}

// ParsePattern reads a pattern as people type it.
func ParsePattern(text string) (Pattern, error) {
	bad := func(fault string) (Pattern, error) {
		return Pattern{}, model.Errorf(model.CodeUsage, "%q %s", model.Head(text, maxHost), fault).
			Fix(`write hosts such as "docs.example.com", "*.example.org:443" or "localhost:5432"`)
	}

	var p Pattern
	host := strings.TrimSpace(text)
	if strings.Contains(host, "/") {
		return bad("is not a host: it has a scheme or a path")
	}
	if name, port, err := net.SplitHostPort(host); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return bad("has no port from 1 to 65535 after its colon")
		}
		host, p.Port = name, uint16(number)
	}

	host, p.Subdomains = strings.CutPrefix(host, "*.")
	if ip, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil && !p.Subdomains && ip.Zone() == "" {
		p.Host = ip.Unmap().String()
		return p, nil
	}

	name, ok := asciiName(host)
	if again, stable := asciiName(name); !ok || !stable || again != name { // a rule is stored as its text, which must mean the same
		return bad("is not a host's name or address")
	}
	p.Host = name
	return p, nil
}

func asciiName(host string) (string, bool) {
	name, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false), idna.VerifyDNSLength(true)).
		ToASCII(strings.TrimSuffix(host, "."))
	return name, err == nil && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

func (p Pattern) String() string {
	text := p.Host
	if p.Port != 0 {
		text = p.Address.String()
	}
	if p.Subdomains {
		return "*." + text
	}
	return text
}

// Covers reports whether the pattern chooses an address.
func (p Pattern) Covers(a Address) bool {
	if p.Port != 0 && p.Port != a.Port {
		return false
	}
	if p.Subdomains {
		return strings.HasSuffix(a.Host, "."+p.Host)
	}
	return p.Canonical().Host == a.Canonical().Host
}

// Find returns the first of some patterns that covers an address, one without a "*" if there is one.
// A malformed pattern covers nothing.
func Find(patterns []string, a Address) (found Pattern, ok bool) {
	for _, text := range patterns {
		p, err := ParsePattern(text)
		if err == nil && p.Covers(a) && (!ok || found.Subdomains && !p.Subdomains) {
			found, ok = p, true
		}
	}
	return found, ok
}
