package acp

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"acpbot/internal/acp/profile"
	"acpbot/internal/acp/project"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/terminal"
	"acpbot/internal/sys/workspace"
)

const downloadTimeout = 10 * time.Minute

// npmPackage is an agent's pinned package in a folder of acpbot's. Started through
// npx, an agent would have the repository's node_modules/.bin first on its PATH.
type npmPackage struct {
	profile *profile.Profile
	// versions holds one folder, named for the version, once that is whole.
	versions string
}

func (c Catalog) packageOf(p *profile.Profile) npmPackage {
	return npmPackage{profile: p, versions: filepath.Join(c.Files, "packages", p.Program)}
}

func (p npmPackage) dir() string { return filepath.Join(p.versions, p.profile.PinnedVersion()) }

func (p npmPackage) program() string {
	return filepath.Join(p.dir(), "node_modules", ".bin", p.profile.Program)
}

func (p npmPackage) isInstalled() bool {
	_, err := os.Stat(p.program())
	return err == nil
}

// install downloads the package, in place of any other version and of what a killed install left.
func (p npmPackage) install(ctx context.Context, env []string, start terminal.Launcher) error {
	late := model.Errorf(model.CodeTimeout, "npm did not install %s within %s", p.profile.Package, downloadTimeout).
		Fix("check your network")
	ctx, cancel := context.WithTimeoutCause(ctx, downloadTimeout, late)
	defer cancel()

	if err := os.MkdirAll(filepath.Dir(p.versions), 0o700); err != nil {
		return err
	}
	lock, err := proc.Lock(ctx, p.versions+".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if p.isInstalled() { // by another session, meanwhile
		return nil
	}

	partial := filepath.Join(p.versions, "partial")
	if err := os.RemoveAll(p.versions); err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := workspace.Put(filepath.Join(partial, "package.json"), `{"private":true}`); err != nil {
		return err
	}
	if err := p.runNPM(ctx, partial, env, start); err != nil {
		return err
	}
	return os.Rename(partial, p.dir())
}

// runNPM works in dir, so that it reads the user's own .npmrc and no repository's.
func (p npmPackage) runNPM(ctx context.Context, dir string, env []string, start terminal.Launcher) error {
	npm, err := proc.LookPath("npm", dir, env)
	if err != nil {
		return err
	}
	if variable := p.profile.InstallHome; variable != "" {
		home := filepath.Join(dir, "home")
		defer os.RemoveAll(home)
		env = proc.SetEnv(env, variable+"="+home)
	}

	argv := []string{npm, "install", "--prefix", dir, "--global=false", "--no-audit", "--no-fund", p.profile.Package}
	exit, output, err := runToEnd(ctx, start, proc.Spec{Path: npm, Argv: argv, Dir: dir, Env: env})
	if err != nil {
		return err
	}
	if exit != (proc.Exit{}) {
		failure := model.Errorf(model.CodeAgent, "cannot install %s: npm %s", p.profile.Package, exit).
			Fix("check your network, or install it yourself: npm install -g %s", p.profile.Package)
		failure.Detail = output
		return failure
	}
	return nil
}

// setUp lets an agent make the files of its first start. It has no input and no project, so it does nothing else.
func (c Catalog) setUp(ctx context.Context, launch Launch) {
	if isSetUp := launch.Profile.IsSetUp; isSetUp == nil || isSetUp(launch.Spec.Env) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, launch.StepTimeout)
	defer cancel()

	spec := launch.Spec
	spec.Dir, spec.Env = c.Files, project.WithoutRepoPath(spec.Env, launch.Dir)
	_, _, _ = runToEnd(ctx, launch.Launcher, spec) // the start that follows says what is wrong
}

// runToEnd runs a program with no input, and returns the end of what it printed.
func runToEnd(ctx context.Context, start terminal.Launcher, spec proc.Spec) (exit proc.Exit, printed string, err error) {
	output, toOutput, err := os.Pipe()
	if err != nil {
		return exit, "", err
	}
	defer output.Close()

	spec.Stdout, spec.Stderr = toOutput, toOutput
	tree, err := start(spec)
	toOutput.Close()
	if err != nil {
		return exit, "", err
	}

	tail, read := terminal.NewTail(stderrKept), make(chan struct{})
	go func() {
		defer close(read)
		_, _ = io.Copy(tail, output)
	}()
	select {
	case <-tree.Done():
	case <-ctx.Done():
	}
	tree.Stop(stopGrace)
	_ = output.SetReadDeadline(time.Now().Add(exitWait))
	<-read

	if ctx.Err() != nil {
		return exit, "", context.Cause(ctx)
	}
	printed, _ = tail.Text()
	return tree.Exit(), strings.TrimSpace(printed), nil
}
