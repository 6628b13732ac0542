package registry

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/workspace"
)

const (
	installTimeout = 10 * time.Minute
	maxArchive     = 1 << 30
)

// Installer puts one agent into a folder of its own.
type Installer struct {
	Dir string
	// Env is for npm and uv, and Output gets what they print.
	Env    []string
	Output io.Writer
}

// Install carries out a plan, and has keep record the agent's command. If either fails, the folder is removed.
// An agent that is already in the folder is kept as it is.
func (in Installer) Install(ctx context.Context, plan Plan, keep func(command []string) error) (err error) {
	if err := os.MkdirAll(filepath.Dir(in.Dir), 0o700); err != nil {
		return err
	}
	lock, err := proc.Lock(ctx, in.Dir+".lock")
	if err != nil {
		return err
	}
	defer lock.Close()

	// Python's programs hold their own paths, so the folder cannot be filled elsewhere and moved. This file says that it is whole.
	receipt := filepath.Join(in.Dir, "installed")
	if program, err := os.ReadFile(receipt); err == nil && workspace.Exists(string(program)) {
		return keep(append([]string{string(program)}, plan.Args...))
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(in.Dir)
		}
	}()

	program, err := in.fill(ctx, plan)
	if err == nil {
		err = workspace.Put(receipt, program)
	}
	if err != nil {
		return err
	}
	return keep(append([]string{program}, plan.Args...))
}

// Folder names the folder for a plan, which no other download shares.
func (p Plan) Folder() string {
	digest := sha256.Sum256([]byte(p.From + "\n" + p.SHA256 + "\n" + p.program))
	return filepath.Base(p.program) + "-" + p.Version + "-" + hex.EncodeToString(digest[:6])
}

func (in Installer) fill(ctx context.Context, plan Plan) (program string, err error) {
	if err := os.RemoveAll(in.Dir); err != nil { // what a killed install left
		return "", err
	}
	if err := os.Mkdir(in.Dir, 0o700); err != nil {
		return "", err
	}

	switch plan.Source {
	case Binary:
		program, err = in.fromArchive(ctx, plan)
	case NPM:
		program, err = in.fromNPM(ctx, plan)
	case Python:
		program, err = in.fromPython(ctx, plan)
	}
	if err != nil {
		return "", err
	}
	if _, err := exec.LookPath(program); err != nil {
		return "", model.Errorf(model.CodeFailed, "%s does not have the program %s", plan.From, filepath.Base(program))
	}
	return program, nil
}

func (in Installer) fromArchive(ctx context.Context, plan Plan) (program string, err error) {
	archive, err := os.Create(filepath.Join(in.Dir, "download"))
	if err != nil {
		return "", err
	}
	defer os.Remove(archive.Name())
	defer archive.Close()

	digest := sha256.New()
	source := download{what: "the archive", address: plan.From, limit: maxArchive, timeout: installTimeout}
	if err := source.copyTo(ctx, io.MultiWriter(archive, digest)); err != nil {
		return "", err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); plan.SHA256 != "" && got != plan.SHA256 {
		return "", model.Errorf(model.CodeFailed, "%s has the checksum %s, and the registry says %s", plan.From, got, plan.SHA256).
			Fix("nothing was installed; try again, and if it stays so, tell the agent's makers")
	}

	files := filepath.Join(in.Dir, "files")
	if err := unpack(ctx, archive, files, plan.program); err != nil {
		return "", model.Errorf(model.CodeFailed, "cannot unpack %s: %v", plan.From, err)
	}
	return filepath.Join(files, plan.program), nil
}

func (in Installer) fromNPM(ctx context.Context, plan Plan) (program string, err error) {
	if err := workspace.Put(filepath.Join(in.Dir, "package.json"), `{"private":true}`); err != nil {
		return "", err
	}
	err = in.run(ctx, in.Env, "npm", "install", "--prefix", in.Dir, "--global=false", "--no-audit", "--no-fund", "--save-exact", plan.From)
	if err != nil {
		return "", err
	}

	// Like npx, take the program that has the package's name, unless it has only one other.
	modules, name := filepath.Join(in.Dir, "node_modules"), path.Base(plan.program)
	manifest, _ := os.ReadFile(filepath.Join(modules, plan.program, "package.json")) // without it, the program is missing too
	programs := gjson.GetBytes(manifest, "bin").Map()
	if _, named := programs[name]; !named && len(programs) > 0 {
		targets := gjson.GetBytes(manifest, "bin.@values").Array()
		if !slices.ContainsFunc(targets, func(target gjson.Result) bool { return target.Str != targets[0].Str }) {
			name = path.Base(gjson.GetBytes(manifest, "bin.@keys.0").Str)
		}
	}
	return filepath.Join(modules, ".bin", name), nil
}

func (in Installer) fromPython(ctx context.Context, plan Plan) (program string, err error) {
	programs := filepath.Join(in.Dir, "bin")
	env := proc.SetEnv(proc.SetEnv(in.Env, "UV_TOOL_DIR="+filepath.Join(in.Dir, "tools")), "UV_TOOL_BIN_DIR="+programs)
	return filepath.Join(programs, plan.program), in.run(ctx, env, "uv", "tool", "install", plan.From)
}

// run works in the agent's folder, so that the installer reads the user's own settings and no repository's.
func (in Installer) run(ctx context.Context, env []string, installer string, args ...string) error {
	program, err := proc.LookPath(installer, in.Dir, env)
	if err != nil {
		return model.Errorf(model.CodeFailed, "this agent is installed with %s, which is not on PATH", installer).
			Fix("install %s, and try again", installer)
	}
	late := model.Errorf(model.CodeTimeout, "%s did not finish within %s", installer, installTimeout).Fix("check your network")
	ctx, cancel := context.WithTimeoutCause(ctx, installTimeout, late)
	defer cancel()

	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = in.Dir, env, in.Output, in.Output
	err = cmd.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		return model.Errorf(model.CodeFailed, "%s could not install %s: %v", installer, args[len(args)-1], err).
			Fix("its reason is above; it needs a network")
	}
	return nil
}
