package registry

import (
	"cmp"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"acpbot/internal/model"
)

// Source is how an agent is installed.
type Source string

// The sources, in the order of preference.
const (
	Binary Source = "binary"
	NPM    Source = "npm"
	Python Source = "uv"
)

// Plan is exactly what an install would fetch and run.
type Plan struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	Source  Source `json:"source"`
	// From is the archive's address, or the package with its exact version.
	From   string            `json:"from"`
	SHA256 string            `json:"sha256,omitempty"`
	Args   []string          `json:"args,omitempty"`
	Env    map[string]string `json:"env,omitempty"`
	// program is its path in the archive, or the package's name.
	program string
}

const (
	versionPattern  = `^\d+\.\d+\.\d+[\w.+-]{0,64}$`
	npmNamePattern  = `^(@[a-z0-9][\w.-]*/)?[a-zA-Z0-9][\w.-]*$`
	pythonPattern   = `^([a-zA-Z0-9][\w.-]*)(\[[\w,.-]+\])?(?:(?:==|@)(.*))?$`
	checksumPattern = `^([0-9a-f]{64})?$`
	variablePattern = `^[A-Za-z_]\w*$`
)

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

// Platform is the registry's name for this kind of machine.
func Platform() string {
	return runtime.GOOS + "-" + strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH)
}

// Plan chooses how to install the agent on this machine. An archive with no checksum is the last resort.
func (e Entry) Plan() (Plan, error) {
	plan := Plan{ID: e.ID, Version: e.Version}
	archive, hasArchive := e.Distribution.Binary[Platform()]
	var flaw string
	switch npm, python := e.Distribution.NPM, e.Distribution.Python; {
	case hasArchive && (archive.SHA256 != "" || npm == nil && python == nil):
		flaw = plan.useArchive(archive)
	case npm != nil:
		flaw = plan.useNPM(*npm)
	case python != nil:
		flaw = plan.usePython(*python)
	default:
		return Plan{}, model.Errorf(model.CodeNotFound, "the registry has no build of %s for %s", e.ID, Platform())
	}

	if !matches(versionPattern, plan.Version) {
		flaw = "its version is not an exact one"
	}
	for name := range plan.Env {
		if !matches(variablePattern, name) {
			flaw = "one of its variables has no valid name"
		}
	}
	if flaw != "" {
		return Plan{}, model.Errorf(model.CodeFailed, "the registry's entry for %s cannot be used: %s", e.ID, flaw).
			Fix("install the agent yourself, and give its command under [agents.NAME] in the config file")
	}
	return plan, nil
}

func (p *Plan) useArchive(t target) (flaw string) {
	p.Source, p.From, p.SHA256, p.Args, p.Env = Binary, t.Archive, strings.ToLower(t.SHA256), t.Args, t.Env
	p.program = filepath.Clean(t.Program)
	switch {
	case checkAddress(p.From) != nil:
		return "its archive has no https address"
	case !matches(checksumPattern, p.SHA256):
		return "its checksum is not a SHA-256"
	case !filepath.IsLocal(p.program) || p.program == ".":
		return "its program is not inside its archive"
	}
	return ""
}

func (p *Plan) useNPM(t target) (flaw string) {
	name, version := splitNPM(t.Package)
	p.pin(version)
	p.Source, p.From, p.program, p.Args, p.Env = NPM, name+"@"+p.Version, name, t.Args, t.Env
	if !matches(npmNamePattern, name) {
		return "its package is not the name of one"
	}
	return ""
}

func (p *Plan) usePython(t target) (flaw string) {
	parts := regexp.MustCompile(pythonPattern).FindStringSubmatch(t.Package)
	if parts == nil {
		return "its package is not the name of one"
	}
	p.pin(parts[3])
	p.Source, p.From, p.program, p.Args, p.Env = Python, parts[1]+parts[2]+"=="+p.Version, parts[1], t.Args, t.Env
	return ""
}

// pin takes the package's own version if that is exact. For a tag or a range, the entry's stays.
func (p *Plan) pin(version string) {
	if matches(versionPattern, version) {
		p.Version = version
	}
}

// splitNPM takes NAME@VERSION apart. The version may be missing, and the name may begin with @.
func splitNPM(spec string) (name, version string) {
	at := cmp.Or(max(strings.LastIndexByte(spec, '@'), 0), len(spec))
	return spec[:at], strings.TrimPrefix(spec[at:], "@")
}
